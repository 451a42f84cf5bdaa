"""Generates the declarations and registrations of an out-of-tree backend, and the nodes and kernels of a lazy one."""

load("//rules/buck/private:attributes.bzl", "check_common", "for_inner_targets", "named_files")
load("//rules/buck/private:generator.bzl", "words", "write_backend")
load("//rules/buck/private:settings.bzl", "torch")
load("//rules/private/backend:plan.bzl", "input_flags", "lazy_flags", "plan_backend")
load("//rules/private/library:plan.bzl", "as_list", "check_header", "is_compiled")

_WHEEL_SHAPES = ".aten/shape_inference.h"

def torch_backend_sources(
        *,
        name,
        yaml,
        backend,
        overlays = [],
        dispatch_keys = [],
        shards = 1,
        include_prefix = "",
        skip_unknown = False,
        srcs = [],
        **kwargs):
    # buildifier: disable=function-docstring-args
    """As under Bazel. `:<name>` is a directory of every file."""
    check_common("torch_backend_sources", kwargs)
    plan = plan_backend(
        name = name,
        backend = backend,
        dispatch_keys = dispatch_keys,
        shards = shards,
        include_prefix = include_prefix,
        skip_unknown = skip_unknown,
    )
    files = generate_backend(name = name, plan = plan, yaml = yaml, overlays = overlays, srcs = srcs, common = kwargs)
    _directory(name, plan, files, kwargs)

def torch_lazy_sources(
        *,
        name,
        yaml,
        backend,
        overlays = [],
        dispatch_keys = [],
        shards = 1,
        include_prefix = "",
        skip_unknown = False,
        srcs = [],
        subclasses = None,
        shape_inference = None,
        backend_name = "TorchScript",
        gen_ts_lowerings = False,
        node_base = "Node",
        node_base_hdr = "",
        options = {},
        **kwargs):
    # buildifier: disable=function-docstring-args
    """As under Bazel. `:<name>` is a directory of every file."""
    check_common("torch_lazy_sources", kwargs)
    plan = plan_backend(
        name = name,
        backend = backend,
        dispatch_keys = dispatch_keys,
        shards = shards,
        include_prefix = include_prefix,
        skip_unknown = skip_unknown,
        lazy = lazy_flags(
            backend_name = backend_name,
            gen_ts_lowerings = gen_ts_lowerings,
            node_base = node_base,
            node_base_hdr = node_base_hdr,
            options = options,
        ),
    )
    inputs = {"overlays": overlays, "shape_inference": shape_inference, "srcs": srcs, "subclasses": subclasses, "yaml": yaml}
    _directory(name, plan, generate_backend(name = name, plan = plan, common = kwargs, **inputs), kwargs)

def _directory(name, plan, files, common):
    native.filegroup(name = name, srcs = {path.removeprefix(name + "/"): files[file] for file, path in plan.paths.items()}, **common)

def generate_backend(*, name, plan, yaml, overlays, srcs, common, hdrs = [], subclasses = None, shape_inference = None):
    """Declares the generation of everything in `plan`.

    Args:
      name: The prefix of the targets.
      plan: From `plan_backend`.
      yaml: As for `torch_backend_sources`.
      overlays: As for `torch_backend_sources`.
      srcs: As for `torch_backend_sources`.
      common: The common attributes.
      hdrs: As for `torch_backend_library`.
      subclasses: As for `torch_lazy_sources`.
      shape_inference: As for `torch_lazy_sources`.

    Returns:
      The label of each generated file, by its name.
    """
    yaml = _one_file("yaml", yaml or fail("`yaml` must name a file"))
    subclasses = _one_file("subclasses", subclasses)
    own_shapes = _one_file("shape_inference", shape_inference)
    shapes = own_shapes | ({_WHEEL_SHAPES: torch("shape_inference")} if plan.is_lazy else {})
    overlays = named_files("overlays", as_list(overlays))
    srcs, hdrs = named_files("srcs", srcs), named_files("hdrs", hdrs)
    for spelling in hdrs:
        check_header(spelling, [plan.include_prefix + file for file in plan.headers], "the backend")
    for file in srcs:
        is_compiled("srcs", file, has_cuda_srcs = False)

    checked = srcs | hdrs if srcs and plan.check_kernels else {}
    flags = input_flags(
        yaml = _name(yaml),
        overlays = overlays,
        impl_paths = checked,
        subclasses = _name(subclasses),
        shape_files = shapes,
        shape_inference_hdr = _name(own_shapes),
    )
    aten = {".aten/native/native_functions.yaml": torch("native_functions"), ".aten/native/tags.yaml": torch("tags_yaml")}
    return write_backend(
        name = name + "/generate",
        step = plan.step,
        srcs = yaml | overlays | checked | subclasses | shapes | aten,
        arguments = words(flags + ["--aten=.aten"] + plan.arguments),
        files = plan.paths,
        **for_inner_targets(common)
    )

def _one_file(attribute, source):
    files = named_files(attribute, as_list(source))
    if len(files) > 1:
        fail("`%s` must be one file, not %r" % (attribute, source))
    return files

def _name(files):
    return list(files)[0] if files else None
