"""Declares the attributes of ATen's macros, for Bazel and for Buck2."""

load("//rules/private:attributes.bzl", "optional", "required", "signature")
load("//rules/private/aten_autograd:plan.bzl", "DEFAULT_AUTOGRAD_SHARDS")
load("//rules/private/aten_shims:plan.bzl", "DEFAULT_SHIM_SHARDS")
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
        """A list of the `aot.py` files in `torch/_native/ops`, which declare `NativeAotStubs`. If you leave
        `native_functions` unset, the default is the torch wheel's files. From torch 2.15, you must set this if your own
        `native_functions` has CUDA kernels. Write `[]` if there are no such files.""",
        configurable = True,
    ),
    "dispatch_keys": optional(
        None,
        """The dispatch keys to generate. The default is every key except those that end in `MPS`, `MTIA` or `XPU`. You may
        leave those out of your own list too, and their kernels are then ignored. You must list every other key that the
        YAML uses.""",
    ),
    "shards": optional({}, 'The shard counts that differ from [the defaults](#shards), such as `{"CPU": 4}`.'),
    "ufuncs": optional(["add"], "The operators that have a `ufunc_inner_loop` in the YAML. List all of them, and no others."),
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
    "python_bindings": optional(
        False,
        "Whether to declare `:<name>_bindings`, [the Python bindings](bindings.md). They read `derivatives` too.",
    ),
    "deprecated": optional(None, "`deprecated.yaml`, for the bindings. The default is the torch wheel's.", configurable = True),
    "aoti_shims": optional(False, "Whether to declare the targets of AOTInductor's C shims."),
    "aoti_fallback_ops": optional(
        None,
        "`fallback_ops.py`, which lists the operators that get a shim. The default is the torch wheel's.",
        configurable = True,
    ),
    "aoti_headers": optional(
        None,
        """A list of the checked-in `c_shim_*.h`. The shims are a stable ABI, so the build fails if they would differ from
        these headers. The default is the torch wheel's. Write `[]` for no check.""",
        configurable = True,
    ),
    "aoti_shards": optional({}, "The shard counts of the shims that differ from [the defaults](#shards)."),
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
    "python_headers": optional(
        None,
        """A library that offers `<Python.h>` to the bindings, such as `@rules_python//python/cc:current_py_cc_headers`.
        The default has the headers of the Python that runs the generator. Buck2 has no default.""",
        configurable = True,
    ),
    "deps": optional([], "Further libraries, for every compile and link.", configurable = True),
    "copts": optional(
        [],
        "Options for the C++ compiler, one argument in each string. They come after `-std=c++20`.",
        configurable = True,
    ),
    "nvcc_opts": optional([], "Options for nvcc, one argument in each string, such as `-arch=sm_90`.", configurable = True),
}

ATEN_SOURCES = signature("aten_sources", _GENERATING)

ATEN_LIBRARY = signature("aten_library", _GENERATING | _COMPILING)

# Each of these attributes has no effect without the one that it maps to.
_NEEDS = {
    "aoti_fallback_ops": "aoti_shims",
    "aoti_headers": "aoti_shims",
    "aoti_shards": "aoti_shims",
    "deprecated": "python_bindings",
    "python_headers": "python_bindings",
}

def check_add_ons(attrs):
    """Fails if an attribute of the bindings or the shims is set, and they are not turned on.

    Args:
      attrs: The attributes of `aten_sources` or `aten_library`.
    """
    for attribute, switch in _NEEDS.items():
        if type(getattr(attrs, switch)) != type(True):
            fail("`%s` must be True or False, not %r" % (switch, getattr(attrs, switch)))
        if getattr(attrs, attribute, None) and not getattr(attrs, switch):
            fail("`%s` needs `%s = True`" % (attribute, switch))

def _rows_of_shards(counts):
    return "\n".join(["| `%s` | %d |" % (name, count) for name, count in counts.items() if count > 1])

def _item_of_source(source):
    return "- `%s_<i>.cpp`" % source.name if source.shards else "- `%s.cpp`" % source.name

# The reference puts these in place of `${NAME}` in the macros' docstrings.
DOC_VALUES = {
    "DEFAULT_AUTOGRAD_SHARDS": _rows_of_shards(DEFAULT_AUTOGRAD_SHARDS),
    "DEFAULT_SHARDS": _rows_of_shards(default_shards(DEFAULT_DISPATCH_KEYS)),
    "DEFAULT_SHIM_SHARDS": _rows_of_shards(DEFAULT_SHIM_SHARDS),
    "SOURCES": "\n".join([_item_of_source(source) for source in SOURCES]),
}
