"""Generates the declarations, unboxing wrappers and registration of ExecuTorch kernels."""

load("//rules/buck/private:attributes.bzl", "read_attributes")
load("//rules/buck/private:generator.bzl", "words", "write_directory")
load("//rules/buck/private:settings.bzl", "aten_yaml_files")
load("//rules/private/executorch:attributes.bzl", "EXECUTORCH_KERNEL_SOURCES")
load("//rules/private/executorch:plan.bzl", "plan_executorch")

def executorch_kernel_sources(*, name, **kwargs):
    """Generates the files of `executorch_kernel_library`. `:NAME` is a directory of them all."""
    attrs = read_attributes(EXECUTORCH_KERNEL_SOURCES, name, kwargs)
    files = generate_executorch(name, attrs, plan_executorch(attrs))
    native.filegroup(name = name, srcs = files, **attrs.common)

def generate_executorch(name, attrs, plan):
    """Declares the step that writes every file of the plan.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      plan: The result of `plan_executorch`.

    Returns:
      The label of each generated file, by its name.
    """

    # A file of the package keeps its path, since an error names its file. A target's output is named after its flag.
    paths = {}
    for flag, label in plan.inputs.items():
        paths[label] = flag.removeprefix("--") if ":" in label else label
    srcs = {path: label for label, path in paths.items()}
    flags = [flag + "=" + paths[label] for flag, label in plan.inputs.items()]
    if plan.reads_aten:
        srcs |= aten_yaml_files()
        flags.append("--aten=.aten")
    return write_directory(
        name = name + "/generate",
        srcs = srcs,
        selection = attrs.selection,
        arguments = "executorch " + words(flags + plan.arguments),
        outs = {file: file for file in plan.files},
        **attrs.private
    )
