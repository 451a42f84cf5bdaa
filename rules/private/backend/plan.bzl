"""Names a backend's files. Buck2's macros load this file too, so it uses nothing of Bazel's.

A build system must know every output's name before the YAML is read, so these names must match the generator's.
"""

load("//rules/private:checks.bzl", "check_identifier", "check_type", "has_only", "is_plain_list")
load("//rules/private:shards.bzl", "check_shard_count", "shard_names_if_split")

# The attribute `options` takes these flags of `torchgen-lib lazy`. A switch takes a bool, and the others take a string.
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

def plan_backend(attrs, *, is_lazy, check_kernels = True):
    """Checks a macro's attributes, and names the files that they generate.

    Args:
      attrs: The attributes of a backend's macro.
      is_lazy: Whether the macro is that of a lazy backend.
      check_kernels: Whether to look for every kernel in the C++ files.

    Returns:
      A struct with these fields:
        step: The generator's step.
        arguments: Its flags, except those that name input files.
        headers: The names of the headers.
        sources: The names of the sources.
        include_prefix: The folder by which the headers are included. It is empty or ends in a slash.
        paths: The path in the package of every file, by its name.
        check_kernels, is_lazy: The arguments of these names.
    """
    check_identifier("name", attrs.name, "the shared library")
    check_identifier("backend", attrs.backend, "the generated files")
    check_shard_count(attrs.shards)
    check_type("`skip_unknown`", attrs.skip_unknown, like = True)
    check_type("`check_kernels`", check_kernels, like = True)
    include_prefix = _include_prefix(attrs.include_prefix)

    step = "backend-files backend"
    headers = [attrs.backend + "NativeFunctions.h"]
    stems = ["Register" + key for key in _dispatch_keys(attrs)]
    arguments = _flags({
        "include_prefix": include_prefix,
        "per_operator_headers": True,
        "shards": str(attrs.shards),
        "skip_unknown": attrs.skip_unknown,
    })
    if is_lazy:
        step = "backend-files lazy"
        headers += ["LazyIr.h", "LazyNonNativeIr.h"]
        stems.append(attrs.backend + "NativeFunctions")
        arguments += _lazy_flags(attrs)

    sources = []
    for stem in stems:
        sources += [shard + ".cpp" for shard in shard_names_if_split(stem, attrs.shards)]
    header_paths = {file: "%s/include/%s%s" % (attrs.name, include_prefix, file) for file in headers}
    source_paths = {file: "%s/src/%s" % (attrs.name, file) for file in sources}
    return struct(
        arguments = arguments,
        check_kernels = check_kernels,
        headers = headers,
        include_prefix = include_prefix,
        is_lazy = is_lazy,
        paths = header_paths | source_paths,
        sources = sources,
        step = step,
    )

def input_flags(*, yaml, overlays, impl_paths, subclasses, shape_files, shape_inference_hdr):
    """Tells the generator which files to read.

    Args:
      yaml: The path of the backend's YAML file.
      overlays: The paths of its overlays.
      impl_paths: The paths of the C++ files that must define every kernel.
      subclasses: The path of the Python file with subclasses, or None.
      shape_files: The paths of the headers with the shape functions.
      shape_inference_hdr: How the first of those is included, or None for the generator's default.

    Returns:
      The flags.
    """
    flags = _flags({"shape_inference_hdr": shape_inference_hdr, "source_yaml": yaml, "subclasses": subclasses})
    flags += ["--impl-path=" + path for path in impl_paths]
    flags += ["--overlay=" + path for path in overlays]
    flags += ["--shape-inference-file=" + path for path in shape_files]
    return flags

def _dispatch_keys(attrs):
    """Returns every key that gets a registration source, each once."""
    if not is_plain_list(attrs.dispatch_keys):
        fail("`dispatch_keys` names the outputs, so it must be a plain list, not %r" % (attrs.dispatch_keys,))
    keys = [attrs.backend, "Autograd" + attrs.backend]
    for key in attrs.dispatch_keys:
        check_identifier("dispatch_keys", key, "a generated file")
        if key not in keys:
            keys.append(key)
    return keys

def _lazy_flags(attrs):
    """Checks the attributes that only a lazy backend has, and returns the generator's flags for them."""
    names = {"backend_name": attrs.backend_name, "node_base": attrs.node_base, "node_base_hdr": attrs.node_base_hdr}
    for attribute, value in names.items():
        check_type("`%s`" % attribute, value, like = "")
    check_identifier("backend_name", attrs.backend_name, "a C++ function")
    check_type("`gen_ts_lowerings`", attrs.gen_ts_lowerings, like = True)
    check_type("`options`", attrs.options, like = {})
    for key, value in attrs.options.items():
        if key in _LAZY_SWITCHES:
            check_type("%s in `options`" % key, value, like = True)
        elif key in _LAZY_NAMES:
            check_type("%s in `options`" % key, value, like = "")
        else:
            fail("`options` has %r. It takes %s" % (key, ", ".join(sorted(_LAZY_SWITCHES + _LAZY_NAMES))))
    return _flags(names | {"gen_ts_lowerings": attrs.gen_ts_lowerings} | attrs.options)

def _flags(settings):
    """Returns `--name` for each True and `--name=value` for each string. None and False give no flag."""
    flags = []
    for name, value in settings.items():
        flag = "--" + name.replace("_", "-")
        if value == True:
            flags.append(flag)
        elif value not in [None, False]:
            # The flag and its value are one word, so that the value may begin with a dash.
            flags.append(flag + "=" + value)
    return flags

def _include_prefix(value):
    """Checks the attribute `include_prefix`, and returns it with a slash at the end unless it is empty."""
    check_type("`include_prefix`", value, like = "")
    if not value:
        return ""
    path = value.removesuffix("/")
    for folder in path.split("/"):
        if not folder.strip(".") or not has_only(folder, "_-+."):
            fail("`include_prefix` is %r, but it must be a relative path of letters, digits and `_-+.`, without `..`" % value)
    return path + "/"
