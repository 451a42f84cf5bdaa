"""Declares the attributes of an operator library's macros, for Bazel and for Buck2."""

load("//rules/private:attributes.bzl", "optional", "required", "signature")
load("//rules/private:flags.bzl", "DROPPABLE_COPTS", "NVCC_OPTS", "UFUNC_COPTS", "UFUNC_NVCC_OPTS")

_GENERATING = {
    "name": required("The name of the target. Without `module`, it names the Python module too, and must be an identifier."),
    "module": optional(None, "The Python module's name, such as `mypackage._ops`. The default is `name`."),
    "namespace": required("The operators' namespace, in PyTorch and in C++."),
    "ops": required(
        """The YAML files that declare the operators. `foo.yaml` gives the headers `foo.h` and `foo_native.h`. You can
        also list a rule that generates one YAML file: `:foo` gives the same headers.""",
    ),
    "derivatives": optional(None, "The YAML file with the derivatives, or a list of such files.", configurable = True),
    "hdrs": optional(
        [],
        """Headers with the kernels that are named as `::ns::function`, the ufuncs' functions, and the functions that formulas
        call. Every source and every dependent may include them.""",
        configurable = True,
    ),
    "shards": optional(
        1,
        """The number of shards into which each generated source is split. Shards compile separately, but each one parses
        torch's headers again.""",
    ),
    "stable_abi": optional(
        None,
        """The oldest torch that the library runs on, such as `"2.11"`. The kernels then use [the stable ABI](#the-stable-abi).
        By default the library runs only on the minor version that it is built against.""",
    ),
}

_COMPILING = {
    "srcs": optional([], "C++ files with the kernels, and headers that only they include.", configurable = True),
    "cuda_srcs": optional(
        [],
        "Files with the CUDA kernels, and headers that only they include. nvcc compiles the `.cu` files.",
        configurable = True,
    ),
    "glue_srcs": optional(
        [],
        "With `stable_abi`, the C++ files that use ATen, such as batch rules. They are compiled into each glue library.",
        configurable = True,
    ),
    "glue_torches": optional(
        None,
        """With `stable_abi`, the torches that get a glue library: for each, the package with its `headers` and `libraries`.
        The default is the torch of the build, and `[]` gives no glue.""",
    ),
    "deps": optional(
        [],
        "The C++ libraries and other operator libraries that your code uses. You need not list PyTorch.",
        configurable = True,
    ),
    "cuda_deps": optional([], "Further libraries for the CUDA kernels.", configurable = True),
    "copts": optional(
        [],
        "Options for the C++ compiler, one argument in each string. They come after [ours](#compiling), and so override them.",
        configurable = True,
    ),
    "nvcc_opts": optional([], "Options for nvcc, one argument in each string, such as `--use_fast_math`.", configurable = True),
    "linkopts": optional([], "Options for linking the shared libraries, as in `cc_binary`.", configurable = True),
}

TORCH_OP_SOURCES = signature("torch_op_sources", _GENERATING)

TORCH_OP_LIBRARY = signature("torch_op_library", _GENERATING | _COMPILING)

# The reference puts these in place of `${NAME}` in the macros' docstrings.
DOC_VALUES = {
    "DROPPABLE_COPTS": " ".join(DROPPABLE_COPTS),
    "NVCC_OPTS": " ".join(NVCC_OPTS),
    "UFUNC_COPTS": " ".join(UFUNC_COPTS),
    "UFUNC_NVCC_OPTS": " ".join(UFUNC_NVCC_OPTS),
}
