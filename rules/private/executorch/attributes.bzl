"""Declares the attributes of ExecuTorch's macros, for Bazel and for Buck2."""

load("//rules/private:attributes.bzl", "optional", "required", "signature")

_GENERATING = {
    "name": required("The target's name. It must be an identifier."),
    "functions_yaml": optional(None, "The YAML file that lists the operators and their kernels."),
    "fallback_yaml": optional(None, "A second such file, for the operators that `functions_yaml` lacks."),
    "custom_ops_yaml": optional(
        None,
        """The YAML file of custom operators, which are registered with PyTorch too. If it is the only YAML file, generating
        does not fetch torch.""",
    ),
    "selection": optional(
        None,
        "A [`torch_op_selection`](#torch_op_selection) of the operators to register. By default, all are registered.",
        configurable = True,
    ),
    "dtypes": optional(
        [],
        'The [dtypes to keep](executorch.md#selection), such as `["Float", "Long"]`. By default, all are kept.',
    ),
    "shards": optional(1, "The number of registration sources."),
    "registration_function": optional(
        None,
        """A name for a function that registers the kernels. If you give one, nothing is registered at start-up, and
        `RegisterKernels.h` declares `torch::executor::NAME()` for you to call.""",
    ),
    "aten_mode": optional(
        False,
        """Whether to use [ATen mode](executorch.md#aten-mode), in which kernels take ATen's types. A library in this mode
        and its dependents get `-DUSE_ATEN_LIB` and PyTorch.""",
    ),
    "exception_boundary": optional(False, "Whether an exception from a kernel becomes `Error::Internal`."),
}

_COMPILING = {
    "srcs": optional(
        [],
        """C++ files with the kernels, and headers that only they include. If the kernels do not include
        `NativeFunctions.h`, add `-Wno-missing-declarations` to `copts`.""",
        configurable = True,
    ),
    "hdrs": optional([], "Headers that every source and every dependent may include.", configurable = True),
    "deps": optional(
        [],
        "The C++ libraries and other kernel libraries that this one uses. They may define some of its kernels.",
        configurable = True,
    ),
    "runtime": optional(
        None,
        """A library with ExecuTorch's headers and runtime, such as your build for a device. The default is the ExecuTorch
        wheel's. In ATen mode it is only the wheel's headers, since the wheel has no runtime for that mode.""",
    ),
    "export_srcs": optional(
        [],
        "C++ files with the custom operators' kernels for PyTorch, as `CustomOpsNativeFunctions.h` declares them.",
        configurable = True,
    ),
    "export_deps": optional(
        [],
        """C++ libraries that `export_srcs` use, or that define those kernels. If this and `export_srcs` are both empty, the
        kernels for PyTorch only raise `NotImplementedError`.""",
        configurable = True,
    ),
    "copts": optional(
        [],
        "Options for the C++ compiler, one argument in each string. They come after [ours](#compiling), and so override them.",
        configurable = True,
    ),
    "linkopts": optional([], "Options for linking the library's dependents, as in `cc_library`.", configurable = True),
}

EXECUTORCH_KERNEL_SOURCES = signature("executorch_kernel_sources", _GENERATING)

EXECUTORCH_KERNEL_LIBRARY = signature("executorch_kernel_library", _GENERATING | _COMPILING)

EXECUTORCH_SELECTION_TEST = signature("executorch_selection_test", {
    "name": required("The test's name."),
    "selection": required(
        "A [`torch_op_selection`](#torch_op_selection) of the operators that the program calls.",
        configurable = True,
    ),
    "deps": required("The program's kernel libraries, generated or prebuilt. They bring the runtime.", configurable = True),
    "registration_functions": optional([], "The `registration_function` of each library that has one."),
    "copts": optional(
        [],
        "Options for the C++ compiler. They come after `-std=c++17`. ATen mode needs `-std=c++20`.",
        configurable = True,
    ),
})
