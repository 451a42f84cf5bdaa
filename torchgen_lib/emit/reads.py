"""The fields of `NativeFunction` that the shared emitters read, for an output to name in its `reads`."""

CPP_TYPES = frozenset(("use_const_ref_for_mutable_tensors", "structured", "structured_delegate"))
"""The fields that decide the C++ types in an operator's signature."""

DIRECT_API = CPP_TYPES | {"cpp_no_default_args"}
"""The fields read to write a function that calls one key's kernel directly, such as `at::cpu::add`."""

API = DIRECT_API | {"variants", "manual_cpp_binding"}
"""The fields read to write an operator's C++ function and its Tensor method."""

KERNELS = CPP_TYPES | {"precomputed", "structured_inherits"}
"""The fields read to declare a kernel or a meta function."""

WRAPPERS = KERNELS | DIRECT_API | {"device_check", "device_guard"}
"""The fields read to write a kernel's wrapper and its direct functions."""

DESCRIPTIONS = frozenset(("results", "checks"))
"""The fields read to check a library's inputs and results, and to write the kernels that they describe."""

UFUNCS = KERNELS | {"ufunc_inner_loop"}
"""The fields read to write a ufunc's loops."""
