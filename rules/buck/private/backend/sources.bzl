"""Generates the declarations and registrations of an out-of-tree backend, and the nodes and kernels of a lazy one."""

load("//rules/buck/private:attributes.bzl", "named_files", "read_attributes")
load("//rules/buck/private:generator.bzl", "output_directory", "words", "write_backend")
load("//rules/buck/private:settings.bzl", "aten_yaml_files", "torch")
load("//rules/private:attributes.bzl", "as_list")
load("//rules/private:checks.bzl", "check_header", "is_compiled")
load("//rules/private/backend:attributes.bzl", "TORCH_BACKEND_SOURCES", "TORCH_LAZY_SOURCES")
load("//rules/private/backend:plan.bzl", "input_flags", "plan_backend")

def torch_backend_sources(*, name, **kwargs):
    """Generates the files of `torch_backend_library`. `:NAME` is a directory of them all."""
    _backend_sources(read_attributes(TORCH_BACKEND_SOURCES, name, kwargs), is_lazy = False)

def torch_lazy_sources(*, name, **kwargs):
    """Generates the files of `torch_lazy_library`. `:NAME` is a directory of them all."""
    _backend_sources(read_attributes(TORCH_LAZY_SOURCES, name, kwargs), is_lazy = True)

def _backend_sources(attrs, *, is_lazy):
    name = attrs.name
    plan = plan_backend(attrs, is_lazy = is_lazy)
    output_directory(name, attrs, plan.paths, generate_backend(name, attrs, plan))

def generate_backend(name, attrs, plan, hdrs = {}):
    """Declares the step that writes every file of the plan.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      plan: The result of `plan_backend`.
      hdrs: The macro's `hdrs` by name, if it has that attribute.

    Returns:
      The label of each generated file, by its name.
    """
    if not attrs.yaml:
        fail("`yaml` must name a file")
    yaml = _at_most_one_file("yaml", attrs.yaml)
    overlays = named_files("overlays", as_list(attrs.overlays))
    srcs = named_files("srcs", attrs.srcs)
    for spelling in hdrs:
        check_header(spelling, [plan.include_prefix + file for file in plan.headers], "the backend")
    for file in srcs:
        is_compiled("srcs", file, has_cuda_srcs = False)

    kernel_files = {}
    if srcs and plan.check_kernels:
        # A kernel may be defined in a header.
        kernel_files = srcs | hdrs

    subclasses = {}
    own_shapes = {}
    shape_files = {}
    if plan.is_lazy:
        subclasses = _at_most_one_file("subclasses", attrs.subclasses)
        own_shapes = _at_most_one_file("shape_inference", attrs.shape_inference)
        shape_files = own_shapes | {".aten/shape_inference.h": torch("shape_inference")}

    flags = input_flags(
        yaml = _name_or_none(yaml),
        overlays = overlays,
        impl_paths = kernel_files,
        subclasses = _name_or_none(subclasses),
        shape_files = shape_files,
        shape_inference_hdr = _name_or_none(own_shapes),
    )
    return write_backend(
        name = name + "/generate",
        step = plan.step,
        srcs = yaml | overlays | kernel_files | subclasses | shape_files | aten_yaml_files(),
        arguments = words(flags + ["--aten=.aten"] + plan.arguments),
        files = plan.paths,
        **attrs.private
    )

def _at_most_one_file(attribute, source):
    """Returns the `named_files` of an attribute that takes one file or None."""
    files = named_files(attribute, as_list(source))
    if len(files) > 1:
        fail("`%s` must be one file, not %r" % (attribute, source))
    return files

def _name_or_none(files):
    return list(files)[0] if files else None
