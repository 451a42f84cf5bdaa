"""Generates the sources and headers of ATen's autograd."""

load("//rules/private:generation.bzl", "templates_directory")
load("//rules/private/aten:add_on.bzl", "generate_add_on")
load(":plan.bzl", "plan_autograd")

_WHEEL_DERIVATIVES = Label("//third_party/torch:derivatives")
_WHEEL_TEMPLATES = Label("//third_party/torch:autograd_templates")

def tagged_manual(attrs):
    """Returns the macro's attributes with the tag `manual` among the common ones, which keeps a target out of `//...`.

    Every autograd target has it, since a user's own operators need not fit the wheel's derivatives.
    """
    fields = {field: getattr(attrs, field) for field in dir(attrs) if field not in ["to_json", "to_proto"]}
    return struct(**(fields | {"common": _with_manual(attrs.common), "private": _with_manual(attrs.private)}))

def _with_manual(common):
    other_tags = [tag for tag in common.get("tags") or [] if tag != "manual"]
    return common | {"tags": other_tags + ["manual"]}

def autograd_sources(name, attrs, aten):
    """Declares the target `:NAME_autograd` of `aten_sources`.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      aten: The result of `generate_aten`.

    Returns:
      The result of `generate_autograd`.
    """
    attrs = tagged_manual(attrs)
    autograd = generate_autograd(name, attrs, aten)
    native.filegroup(name = name + "_autograd", srcs = autograd.files.all, **attrs.common)
    return autograd

def generate_autograd(name, attrs, aten):
    """Declares the steps that write every file.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The result of `tagged_manual`.
      aten: The result of `generate_aten`.

    Returns:
      A struct with the result of `generate_add_on` as `files`, and the labels of the inputs `derivatives` and `templates`.
    """
    prefix = name + "/autograd"
    derivatives = prefix + "/derivatives"
    templates = prefix + "/templates"
    native.alias(name = derivatives, actual = attrs.derivatives or _WHEEL_DERIVATIVES, **attrs.private)
    templates_directory(
        name = templates,
        src = attrs.autograd_templates or _WHEEL_TEMPLATES,
        variable = "AUTOGRAD_TEMPLATES",
        **attrs.private
    )
    files = generate_add_on(
        name = prefix,
        attrs = attrs,
        plan = plan_autograd(attrs),
        aten = aten,
        step = "autograd --autograd-templates $(AUTOGRAD_TEMPLATES)",
        inputs = {"--derivatives": derivatives},
        variables = [templates],
    )
    return struct(derivatives = derivatives, files = files, templates = templates)
