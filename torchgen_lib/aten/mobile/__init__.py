"""The files of a mobile build: the unboxing of lightweight dispatch, and `selected_mobile_ops.h`."""
