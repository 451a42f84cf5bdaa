"""Generates ATen's sources and headers."""

load("//rules/buck/private:attributes.bzl", "named_files", "read_attributes")
load("//rules/buck/private:generator.bzl", "words", "write_from_slices", "write_plan")
load("//rules/buck/private:settings.bzl", "torch")
load("//rules/buck/private/aten_autograd:sources.bzl", "autograd_sources")
load("//rules/buck/private/aten_bindings:sources.bzl", "generate_bindings")
load("//rules/buck/private/aten_shims:sources.bzl", "generate_shims")
load("//rules/private/aten:attributes.bzl", "ATEN_SOURCES", "check_add_ons")
load("//rules/private/aten:plan.bzl", "plan_aten")
load("//rules/private/aten_shims:plan.bzl", "plan_shims")

def aten_sources(*, name, **kwargs):
    """Generates ATen's files. `:NAME` is a directory, with the sources in `src` and an include root in each `include/*`."""
    _aten_sources(read_attributes(ATEN_SOURCES, name, kwargs))

def _aten_sources(attrs):
    name = attrs.name
    plan = plan_aten(attrs)
    files = generate_aten(name, attrs, plan)
    headers = {"include/" + slice: files.header_sets[slice] for slice in plan.public_headers}
    sources = {"src/" + source.file: files.sources[source.slice] for source in plan.sources}
    native.filegroup(name = name + "_headers", srcs = headers, **attrs.common)
    native.filegroup(name = name, srcs = sources | headers, **attrs.common)
    autograd_sources(name, attrs, files)
    if attrs.python_bindings:
        native.filegroup(name = name + "_bindings", srcs = generate_bindings(name, attrs, files).by_path, **attrs.common)
    if attrs.aoti_shims:
        shims = generate_shims(name, attrs, plan_shims(attrs, plan), files)
        native.filegroup(name = name + "_shims", srcs = shims.by_path, **attrs.common)

def generate_aten(name, attrs, plan):
    """Declares the steps that write every file of the plan.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      plan: The result of `plan_aten`.

    Returns:
      A struct with these fields:
        sources: The label of each source, by slice.
        header_sets: The label of each header set, by slice.
        inputs: The label of each input of the plan step, by its path for the command.
        flags: The flags of the plan step, as shell text.
    """
    check_add_ons(attrs)
    templates = attrs.templates or torch("templates")
    aot_ops = _aot_ops(attrs)
    inputs = {
        "native_functions.yaml": attrs.native_functions or torch("native_functions"),
        "tags.yaml": attrs.tags_yaml or torch("tags_yaml"),
        "templates": templates,
    }
    if aot_ops:
        inputs |= aot_ops
    flags = _plan_flags(attrs, plan, aot_ops)
    slices = write_plan(
        name = name + "/plan",
        slices = plan.slices,
        srcs = inputs,
        selection = attrs.selection,
        arguments = "plan " + flags,
        **attrs.private
    )

    file_names = {source.slice: source.file for source in plan.sources} | plan.listings
    sources = {}
    for batch, members in plan.source_batches.items():
        sources |= write_from_slices(
            name = "%s/generate/%s" % (name, batch),
            step = "source",
            slices = slices,
            outs = {slice: file_names[slice] for slice in members},
            templates = templates,
            **attrs.private
        )
    for slice, file in plan.listings.items():
        native.export_file(name = name + "/" + file, src = sources[slice], out = file, **attrs.common)

    header_sets = {}
    for batch, members in plan.header_batches.items():
        header_sets |= write_from_slices(
            name = "%s/generate_headers/%s" % (name, batch),
            step = "headers",
            slices = slices,
            outs = {slice: slice for slice in members},
            templates = templates,
            **attrs.private
        )
    return struct(flags = flags, header_sets = header_sets, inputs = inputs, sources = sources)

def _aot_ops(attrs):
    """Returns the `aot.py` files by their paths for the command, or None if the step is to get no flag for them."""
    files = attrs.native_aot_ops
    if files == None and not attrs.native_functions:
        files = [torch("native_aot_ops")]
    if files == None:
        return None
    return {"native_aot_ops/" + path: file for path, file in named_files("native_aot_ops", files).items()}

def _plan_flags(attrs, plan, aot_ops):
    """Returns the flags of the plan step, as shell text."""
    arguments = []
    if aot_ops != None:
        arguments += ["--native-aot-ops", words(list(aot_ops))]
    arguments.append("--native-functions native_functions.yaml --tags tags.yaml --templates templates")

    flags = list(plan.arguments)
    if attrs.force_schema_registration:
        flags.append("--force-schema-registration")
    if attrs.skip_dispatcher_op_registration:
        flags.append("--skip-dispatcher-op-registration")
    return " ".join(arguments + [words(flags)])
