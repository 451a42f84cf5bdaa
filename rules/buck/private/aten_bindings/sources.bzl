"""Generates the sources and headers of the Python bindings."""

load("//rules/buck/private:settings.bzl", "torch")
load("//rules/buck/private/aten:add_on.bzl", "generate_add_on")
load("//rules/buck/private/aten_autograd:sources.bzl", "AUTOGRAD_FLAGS", "autograd_inputs")
load("//rules/private/aten_bindings:plan.bzl", "BINDINGS_PLAN")

def generate_bindings(name, attrs, aten):
    """Declares the steps that write every file, and returns the result of `generate_add_on`. `aten` is that of `generate_aten`."""
    return generate_add_on(
        name = name + "/bindings",
        attrs = attrs,
        plan = BINDINGS_PLAN,
        aten = aten,
        step = "bindings --deprecated deprecated.yaml " + AUTOGRAD_FLAGS,
        inputs = autograd_inputs(attrs) | {"deprecated.yaml": attrs.deprecated or torch("deprecated")},
    )
