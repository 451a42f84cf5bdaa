"""Generates an operator library's sources, headers and Python module."""

load("//rules/buck/private:attributes.bzl", "named_files", "read_attributes")
load("//rules/buck/private:generator.bzl", "output_directory", "words", "write_from_slices", "write_plan")
load("//rules/buck/private:settings.bzl", "torch")
load("//rules/private:attributes.bzl", "as_list")
load("//rules/private:checks.bzl", "check_header")
load("//rules/private/library:attributes.bzl", "TORCH_OP_SOURCES")
load("//rules/private/library:plan.bzl", "plan_op_library")

def torch_op_sources(*, name, **kwargs):
    """Generates the files of `torch_op_library`. `:NAME` is a directory of them all."""
    attrs = read_attributes(TORCH_OP_SOURCES, name, kwargs)
    plan = plan_op_library(attrs)
    output_directory(name, attrs, plan.paths, generate_ops(name, attrs, plan))

def generate_ops(name, attrs, plan):
    """Declares the steps that write every file of the plan.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      plan: The result of `plan_op_library`.

    Returns:
      The label of each generated file, by its name.
    """
    ops = named_files("ops", attrs.ops)
    derivatives = named_files("derivatives", as_list(attrs.derivatives))
    hdrs = named_files("hdrs", attrs.hdrs)

    arguments = ["plan-library", "--tags", ".tags.yaml"] + plan.arguments
    for stem, path in zip(plan.stems, ops):
        arguments += ["--ops", stem, path]
    for path in derivatives:
        arguments += ["--derivatives", path]
    for path in hdrs:
        check_header(path, plan.headers, "a file of `ops`")
        arguments += ["--header", path, path]
    slices = write_plan(
        name = name + "/plan",
        slices = plan.paths,
        srcs = ops | derivatives | hdrs | {".tags.yaml": torch("tags_yaml")},
        arguments = words(arguments),
        **attrs.private
    )

    files = {}
    for batch, members in plan.batches.items():
        files |= write_from_slices(
            name = "%s/generate/%s" % (name, batch),
            step = "source",
            slices = slices,
            outs = {file: file for file in members},
            **attrs.private
        )
    return files
