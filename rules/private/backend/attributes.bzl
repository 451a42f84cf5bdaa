"""Declares the attributes of the macros for out-of-tree and lazy backends, for Bazel and for Buck2."""

load("//rules/private:attributes.bzl", "optional", "required", "signature")

_GENERATING = {
    "name": required("The target's name. It must be an identifier."),
    "yaml": required("The backend's YAML file. It may be an overlay.", configurable = True),
    "backend": required(
        "The backend's dispatch key, as in the YAML. The rule needs it to name its files before the YAML is read.",
    ),
    "overlays": optional([], "[Overlays](backends.md#overlays) with more of the backend's kernels.", configurable = True),
    "dispatch_keys": optional([], "The keys that the overlays use, besides `backend` and its autograd key."),
    "shards": optional(1, "The number of shards into which each generated source is split."),
    "include_prefix": optional(
        "",
        'The path before the name of a generated header in `#include` lines. With `a/b`, write `"a/b/XLANativeFunctions.h"`.',
    ),
    "skip_unknown": optional(False, "Whether an operator that this torch lacks is left out, with a warning."),
    "srcs": optional(
        [],
        """C++ files with the kernels. They are not compiled. If you give any, a kernel that none of them defines is an
        error at its entry in the YAML.""",
        configurable = True,
    ),
}

_COMPILING = {
    "srcs": optional([], "C++ files with the kernels, and headers that only they include.", configurable = True),
    "check_kernels": optional(
        True,
        """Whether a kernel that neither `srcs` nor `hdrs` defines is an error at its entry in the YAML. Nothing is checked
        if `srcs` is empty. Turn it off if kernels come from `deps` or from C++ macros; the link still finds a missing
        kernel.""",
    ),
    "hdrs": optional(
        [],
        """Headers that every source and every dependent may include, by their paths in the package or in the workspace.
        List the YAML's `extra_headers` here, or in a library of `deps`.""",
        configurable = True,
    ),
    "deps": optional([], "The C++ libraries that your kernels use. You need not list PyTorch.", configurable = True),
    "copts": optional(
        [],
        "Options for the C++ compiler, one argument in each string. They come after [ours](#compiling), and so override them.",
        configurable = True,
    ),
    "linkopts": optional([], "Options for linking the shared library, as in `cc_binary`.", configurable = True),
}

_LAZY = {
    "subclasses": optional(
        None,
        "A Python file with [subclasses](lazy.md#subclasses) of the generators.",
        configurable = True,
    ),
    "shape_inference": optional(
        None,
        """A header that declares shape functions. It replaces PyTorch's header, so include that from it if you need
        PyTorch's functions too. List it in `hdrs` or in a library of `deps` as well. The generated code includes it by its
        path in this package. A header of another package is included by its path in its repository.""",
        configurable = True,
    ),
    "backend_name": optional("TorchScript", "The `NAME` in `Register<NAME><key>NativeFunctions`, which registers the kernels."),
    "gen_ts_lowerings": optional(False, "Whether the nodes lower to TorchScript, and can be reused."),
    "node_base": optional("Node", "The nodes' parent class."),
    "node_base_hdr": optional("", "The header of `node_base`, spelt as it is included."),
    "options": optional(
        {},
        """The other [flags](lazy.md#flags) of `torchgen-lib lazy`, by their names with underscores:
        `{"tensor_class": "my::Tensor", "no_lazy_shape": True}`. `--build-in-tree` is not offered.""",
    ),
}

TORCH_BACKEND_SOURCES = signature("torch_backend_sources", _GENERATING)

TORCH_BACKEND_LIBRARY = signature("torch_backend_library", _GENERATING | _COMPILING)

TORCH_LAZY_SOURCES = signature("torch_lazy_sources", _GENERATING | _LAZY)

TORCH_LAZY_LIBRARY = signature("torch_lazy_library", _GENERATING | _COMPILING | _LAZY)
