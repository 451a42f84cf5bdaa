"""Generates ATen's autograd sources and headers."""

load("//rules/private:attributes.bzl", "for_inner_targets")
load("//rules/private:generation.bzl", "plan_genrule", "templates_directory")
load(":plan.bzl", "plan_autograd")

_WHEEL_DERIVATIVES = Label("//third_party/torch:derivatives")
_WHEEL_TEMPLATES = Label("//third_party/torch:autograd_templates")

def on_request(common):
    """Keeps a target out of `//...`: other operators than the wheel's need not fit the wheel's derivatives."""
    return common | {"tags": [tag for tag in common.get("tags") or [] if tag != "manual"] + ["manual"]}

def generate_autograd(*, name, aten, derivatives, templates, shards, common):
    """Declares one action that writes every file. A file that comes out as before is not compiled again.

    Args:
      name: The directory of the outputs, and the prefix of the targets.
      aten: From `generate_aten`.
      derivatives: As for `aten_sources`.
      templates: As its `autograd_templates`.
      shards: As its `autograd_shards`.
      common: The common attributes.

    Returns:
      A struct of the `plan`, and by name the labels of the `sources`, the `headers` and their include `roots`.
    """
    plan = plan_autograd(shards)
    private = on_request(for_inner_targets(common))
    native.alias(name = name + "/derivatives", actual = derivatives or _WHEEL_DERIVATIVES, **private)
    templates_directory(name = name + "/templates", src = templates or _WHEEL_TEMPLATES, variable = "AUTOGRAD_TEMPLATES", **private)
    sources = {each: "{}/src/{}.cpp".format(name, each) for each in plan.sources}
    roots = {each: "{}/include/{}".format(name, each) for each in plan.headers}
    headers = {each: roots[each] + "/" + path for each, path in plan.headers.items()}
    plan_genrule(
        name = name + "/generate",
        inputs = aten.inputs | {"--derivatives": name + "/derivatives"},
        step = "autograd --templates $(TEMPLATES) --autograd-templates $(AUTOGRAD_TEMPLATES)",
        variables = [aten.templates, name + "/templates"],
        arguments = plan.arguments,
        slices = sources.values() + headers.values(),
        depth = 2,
        message = "Generating autograd",
        **on_request(common)
    )
    return struct(headers = headers, plan = plan, roots = roots, sources = sources)
