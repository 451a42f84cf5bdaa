"""Declares the attributes of ATen's macros, for Bazel and for Buck2."""

load("//rules/private:attributes.bzl", "optional", "required", "signature")
load("//rules/private/aten_autograd:plan.bzl", "DEFAULT_AUTOGRAD_SHARDS")
load(":plan.bzl", "DEFAULT_DISPATCH_KEYS", "SOURCES", "default_shards")

_GENERATING = {
    "name": required("The target's name, and the directory of the outputs."),
    "native_functions": optional(
        None,
        "`native_functions.yaml`, which may be a generated file. The default is the torch wheel's.",
        configurable = True,
    ),
    "tags_yaml": optional(None, "`tags.yaml`. The default is the torch wheel's.", configurable = True),
    "templates": optional(
        None,
        "One target with the files of ATen's `templates` directory. The default is the torch wheel's.",
        configurable = True,
    ),
    "native_aot_ops": optional(
        None,
        """A list of the `aot.py` files in `torch/_native/ops`, which declare `NativeAotStubs`. With the wheel's
        `native_functions`, the default is the wheel's files. From torch 2.15, you must give it if you give your own
        `native_functions` with CUDA kernels; `[]` says that there are no such files.""",
        configurable = True,
    ),
    "dispatch_keys": optional(
        None,
        """The keys to generate. The default is every key except the opt-in keys, which end in `MPS`, `MTIA` or `XPU`. The
        entries of an opt-in key that you do not list are ignored. Every other key that the YAML uses must be listed.""",
    ),
    "shards": optional({}, 'The shard counts that differ from [the defaults](#shards), such as `{"CPU": 4}`.'),
    "ufuncs": optional(["add"], "Exactly those operators of the YAML that have a `ufunc_inner_loop`."),
    "selection": optional(
        None,
        "A [`torch_op_selection`](#torch_op_selection) of the operators to register. By default, all are registered.",
        configurable = True,
    ),
    "force_schema_registration": optional(
        False,
        "Whether to register the schemas of unselected operators too.",
        configurable = True,
    ),
    "skip_dispatcher_op_registration": optional(
        False,
        "Whether to leave out the registration of kernels with the dispatcher.",
        configurable = True,
    ),
    "static_dispatch_backends": optional(
        [],
        "Dispatch keys, such as `CPU`, whose kernels the entry points call directly, without the dispatcher.",
    ),
    "derivatives": optional(
        None,
        "`derivatives.yaml`, for [autograd](autograd.md). The default is the torch wheel's.",
        configurable = True,
    ),
    "autograd_templates": optional(
        None,
        "One target with the files of autograd's `templates` directory. The default is the torch wheel's.",
        configurable = True,
    ),
    "autograd_shards": optional({}, "The shard counts of autograd's sources that differ from [the defaults](#shards)."),
}

_COMPILING = {
    "ufunc_deps": optional(
        [],
        """Libraries that offer each ufunc's `<ATen/native/ufunc/NAME.h>`, which the wheel lacks. Only the ufuncs' kernels
        are compiled against them.""",
        configurable = True,
    ),
    "torch_headers": optional(
        None,
        "A library of PyTorch's hand-written headers, without any that torchgen wrote. The default is the torch wheel's.",
        configurable = True,
    ),
    "deps": optional([], "Further libraries, for every compile and link.", configurable = True),
    "copts": optional([], "Options for the C++ compiler, one word each. They come after `-std=c++20`.", configurable = True),
    "nvcc_opts": optional([], "Options for nvcc, one word each, such as `-arch=sm_90`.", configurable = True),
}

ATEN_SOURCES = signature("aten_sources", _GENERATING)

ATEN_LIBRARY = signature("aten_library", _GENERATING | _COMPILING)

def _rows_of_shards(counts):
    return "\n".join(["| `%s` | %d |" % (name, count) for name, count in counts.items() if count > 1])

def _item_of_source(source):
    return "- `%s_<i>.cpp`" % source.name if source.shards else "- `%s.cpp`" % source.name

# The reference puts these in place of `${NAME}` in the macros' docstrings.
DOC_VALUES = {
    "DEFAULT_AUTOGRAD_SHARDS": _rows_of_shards(DEFAULT_AUTOGRAD_SHARDS),
    "DEFAULT_SHARDS": _rows_of_shards(default_shards(DEFAULT_DISPATCH_KEYS)),
    "SOURCES": "\n".join([_item_of_source(source) for source in SOURCES]),
}
