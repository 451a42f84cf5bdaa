"""A backend's files. Plain Starlark: nothing here is particular to Bazel.

A build system must know every output's name before the YAML is read, so this mirrors the generator's planner.
"""

load("//rules/private/library:plan.bzl", "check_identifier", "check_shards")

# The flags of `torchgen-lib lazy` that have no attribute of their own.
_LAZY_SWITCHES = ["create_from_first_tensor", "gen_forced_fallback_code", "no_lazy_shape"]
_LAZY_NAMES = [
    "backend_namespace",
    "create_aten_from_ltc_tensor",
    "create_tensor",
    "get_device_fn",
    "get_tensor_or_wrap_number",
    "get_tensorlist",
    "lazy_tensor_ptr",
    "lazy_value_class",
    "metrics_counter",
    "shape_inference_hdr",
    "tensor_class",
    "tensor_class_hdr",
    "try_get_tensor",
    "tuple_aten_from_ltc_tensors",
]

def plan_backend(*, name, backend, dispatch_keys, shards, include_prefix, skip_unknown, check_kernels = True, lazy = None):
    """Checks a macro's attributes, and names what they generate.

    Args:
      name: The directory of the outputs.
      backend: The backend's dispatch key.
      dispatch_keys: The further keys of its overlays.
      shards: The number of shards of each source.
      include_prefix: The path by which the headers are included.
      skip_unknown: Whether to leave out the operators that this torch lacks.
      check_kernels: Whether to look for every kernel in the C++ files.
      lazy: From `lazy_flags`, for a lazy backend.

    Returns:
      A struct of the generator's `step` and its `arguments`; the `headers` and the `sources`; the `include_prefix`, which
      is empty or ends in a slash; `paths`, where each file goes in the package; `check_kernels`; and `is_lazy`.
    """
    check_identifier("name", name, "the shared library")
    check_identifier("backend", backend, "the generated files")
    check_shards(shards)
    _check_type("`skip_unknown`", skip_unknown, True)
    _check_type("`check_kernels`", check_kernels, True)
    if type(dispatch_keys) not in [type([]), type(())]:
        fail("`dispatch_keys` names the outputs, so it must be a plain list, not %r" % (dispatch_keys,))
    for key in dispatch_keys:
        check_identifier("dispatch_keys", key, "a generated file")
    prefix = _include_prefix(include_prefix)
    is_lazy = lazy != None

    keys = {key: None for key in [backend, "Autograd" + backend] + list(dispatch_keys)}
    stems = ["Register" + key for key in keys] + ([backend + "NativeFunctions"] if is_lazy else [])
    ends = [".cpp"] if shards == 1 else ["_%d.cpp" % index for index in range(shards)]
    sources = [stem + end for stem in stems for end in ends]
    headers = [backend + "NativeFunctions.h"] + (["LazyIr.h", "LazyNonNativeIr.h"] if is_lazy else [])
    paths = {file: "%s/include/%s%s" % (name, prefix, file) for file in headers}
    settings = {"include_prefix": prefix, "per_operator_headers": True, "shards": str(shards), "skip_unknown": skip_unknown}
    return struct(
        arguments = _flags(settings) + (lazy or []),
        check_kernels = check_kernels,
        headers = headers,
        include_prefix = prefix,
        is_lazy = is_lazy,
        paths = paths | {file: "%s/src/%s" % (name, file) for file in sources},
        sources = sources,
        step = "backend-files " + ("lazy" if is_lazy else "backend"),
    )

def lazy_flags(*, backend_name, gen_ts_lowerings, node_base, node_base_hdr, options):
    """Checks the attributes that only a lazy backend has.

    Args:
      backend_name: As for `torch_lazy_sources`.
      gen_ts_lowerings: As for `torch_lazy_sources`.
      node_base: As for `torch_lazy_sources`.
      node_base_hdr: As for `torch_lazy_sources`.
      options: As for `torch_lazy_sources`.

    Returns:
      The generator's flags for them.
    """
    names = {"backend_name": backend_name, "node_base": node_base, "node_base_hdr": node_base_hdr}
    for attribute, value in names.items():
        _check_type("`%s`" % attribute, value, "")
    check_identifier("backend_name", backend_name, "a C++ function")
    _check_type("`gen_ts_lowerings`", gen_ts_lowerings, True)
    _check_type("`options`", options, {})
    for key, value in options.items():
        if key not in _LAZY_SWITCHES + _LAZY_NAMES:
            fail("`options` has %r. It takes %s" % (key, ", ".join(sorted(_LAZY_SWITCHES + _LAZY_NAMES))))
        _check_type("%s in `options`" % key, value, True if key in _LAZY_SWITCHES else "")
    return _flags(names | {"gen_ts_lowerings": gen_ts_lowerings} | options)

def input_flags(*, yaml, overlays, impl_paths, subclasses, shape_files, shape_inference_hdr):
    """Tells the generator what to read.

    Args:
      yaml: The path of the backend's file.
      overlays: Those of its overlays.
      impl_paths: Those of the C++ files that must define every kernel.
      subclasses: That of the Python file, or None.
      shape_files: Those of the headers with the shape functions.
      shape_inference_hdr: How the first is included, or None for the generator's default.

    Returns:
      The flags.
    """
    single = {"shape_inference_hdr": shape_inference_hdr, "source_yaml": yaml, "subclasses": subclasses}
    repeated = {"--impl-path=": impl_paths, "--overlay=": overlays, "--shape-inference-file=": shape_files}
    return _flags(single) + [flag + path for flag, paths in repeated.items() for path in paths]

def _flags(settings):
    # One word each, so that a value may begin with a dash.
    return [
        "--" + name.replace("_", "-") + ("" if value == True else "=" + value)
        for name, value in settings.items()
        if value not in [None, False]
    ]

def _include_prefix(value):
    _check_type("`include_prefix`", value, "")
    parts = value.removesuffix("/").split("/") if value else []
    for part in parts:
        if not part.strip(".") or not all([each.isalnum() or each in "_-+." for each in part.elems()]):
            fail("`include_prefix` is %r, but it must be a relative path of letters, digits and `_-+.`, without `..`" % value)
    return "".join([part + "/" for part in parts])

def _check_type(what, value, example):
    if type(value) != type(example):
        fail("%s must be a plain %s, not %r" % (what, type(example), value))
