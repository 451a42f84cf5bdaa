"""Generates the sources and headers of the Python bindings."""

load("//rules/private/aten:add_on.bzl", "generate_add_on")
load(":plan.bzl", "BINDINGS_PLAN")

_WHEEL_DEPRECATED = Label("//third_party/torch:deprecated")

def generate_bindings(name, attrs, aten, autograd):
    """Declares the steps that write every file.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      aten: The result of `generate_aten`.
      autograd: The result of `generate_autograd`.

    Returns:
      The result of `generate_add_on`.
    """
    prefix = name + "/bindings"
    native.alias(name = prefix + "/deprecated", actual = attrs.deprecated or _WHEEL_DEPRECATED, **attrs.private)
    return generate_add_on(
        name = prefix,
        attrs = attrs,
        plan = BINDINGS_PLAN,
        aten = aten,
        step = "bindings --autograd-templates $(AUTOGRAD_TEMPLATES)",
        inputs = {"--deprecated": prefix + "/deprecated", "--derivatives": autograd.derivatives},
        variables = [autograd.templates],
    )
