"""Generates the sources and headers of AOTInductor's C shims."""

load("//rules/buck/private:attributes.bzl", "named_files")
load("//rules/buck/private:generator.bzl", "words")
load("//rules/buck/private:settings.bzl", "torch")
load("//rules/buck/private/aten:add_on.bzl", "generate_add_on")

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
    headers = [torch("aoti_shim_headers")] if attrs.aoti_headers == None else attrs.aoti_headers
    checked_in = {"aoti_headers/" + path: file for path, file in named_files("aoti_headers", headers).items()}
    return generate_add_on(
        name = name + "/shims",
        attrs = attrs,
        plan = plan.files,
        aten = aten,
        step = "shims --fallback-ops fallback_ops.py --checked-in " + words(list(checked_in)),
        inputs = checked_in | {"fallback_ops.py": attrs.aoti_fallback_ops or torch("aoti_fallback_ops")},
    )
