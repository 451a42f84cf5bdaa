"""Generates the sources and headers of AOTInductor's C shims."""

load("//rules/private:generation.bzl", "files_flag")
load("//rules/private/aten:add_on.bzl", "generate_add_on")

_WHEEL_HEADERS = Label("//third_party/torch:aoti_shim_headers")
_WHEEL_OPERATORS = Label("//third_party/torch:aoti_fallback_ops")

def generate_shims(name, attrs, plan, aten):
    """Declares the steps that write every file, and check the ABI.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      plan: The result of `plan_shims`.
      aten: The result of `generate_aten`.

    Returns:
      The result of `generate_add_on`.
    """
    prefix = name + "/shims"
    native.alias(name = prefix + "/fallback_ops", actual = attrs.aoti_fallback_ops or _WHEEL_OPERATORS, **attrs.private)
    files_flag(
        name = prefix + "/checked_in",
        flag = "--checked-in",
        srcs = [_WHEEL_HEADERS] if attrs.aoti_headers == None else attrs.aoti_headers,
        variable = "CHECKED_IN",
        **attrs.private
    )
    return generate_add_on(
        name = prefix,
        attrs = attrs,
        plan = plan.files,
        aten = aten,
        step = "shims $(CHECKED_IN)",
        inputs = {"--fallback-ops": prefix + "/fallback_ops"},
        variables = [prefix + "/checked_in"],
    )
