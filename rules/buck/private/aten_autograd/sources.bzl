"""Generates the sources and headers of ATen's autograd."""

load("//rules/buck/private:generator.bzl", "words", "write_directory")
load("//rules/buck/private:settings.bzl", "torch")
load("//rules/private/aten_autograd:plan.bzl", "plan_autograd")

_ATEN_FLAGS = "--native-functions native_functions.yaml --tags tags.yaml --templates templates"

# These flags pass `autograd_inputs` to a step.
AUTOGRAD_FLAGS = "--derivatives derivatives.yaml --autograd-templates autograd_templates"

def autograd_inputs(attrs):
    """Returns the labels of the inputs that autograd reads besides ATen's, by their paths for a command."""
    return {
        "autograd_templates": attrs.autograd_templates or torch("autograd_templates"),
        "derivatives.yaml": attrs.derivatives or torch("derivatives"),
    }

def autograd_sources(name, attrs, aten):
    """Declares the target `:NAME_autograd` of `aten_sources`. `aten` is the result of `generate_aten`."""
    files = generate_autograd(name, attrs, plan_autograd(attrs), aten)
    native.filegroup(name = name + "_autograd", srcs = files.by_path, **attrs.common)

def generate_autograd(name, attrs, plan, aten):
    """Declares one step that writes every file.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      plan: The result of `plan_autograd`.
      aten: The result of `generate_aten`.

    Returns:
      A struct with these fields:
        sources: The label of each source, by its name.
        roots: The label of each header's include root, by the header's name.
        by_path: All of these labels, by their paths in the step's output.
    """
    source_paths = {source: "src/%s.cpp" % source for source in plan.sources}
    root_paths = {header: "include/" + header for header in plan.headers}
    labels = write_directory(
        name = name + "/autograd",
        srcs = aten.inputs | autograd_inputs(attrs),
        arguments = " ".join(["autograd", _ATEN_FLAGS, AUTOGRAD_FLAGS, words(plan.arguments)]),
        outs = {path: path for path in list(source_paths.values()) + list(root_paths.values())},
        **attrs.private
    )
    return struct(
        by_path = labels,
        roots = {header: labels[path] for header, path in root_paths.items()},
        sources = {source: labels[path] for source, path in source_paths.items()},
    )
