"""Generates the sources and headers of ATen's autograd."""

load("//rules/buck/private:settings.bzl", "torch")
load("//rules/buck/private/aten:add_on.bzl", "generate_add_on")
load("//rules/private/aten_autograd:plan.bzl", "plan_autograd")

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
    native.filegroup(name = name + "_autograd", srcs = generate_autograd(name, attrs, aten).by_path, **attrs.common)

def generate_autograd(name, attrs, aten):
    """Declares the steps that write every file, and returns the result of `generate_add_on`. `aten` is that of `generate_aten`."""
    return generate_add_on(
        name = name + "/autograd",
        attrs = attrs,
        plan = plan_autograd(attrs),
        aten = aten,
        step = "autograd " + AUTOGRAD_FLAGS,
        inputs = autograd_inputs(attrs),
    )
