"""Schemas as C++: the types, the signature in each calling convention, and calls from one convention to another."""
