"""Generates the sources and headers of ATen's autograd."""

load("//rules/private:generation.bzl", "directory_genrule", "templates_directory")
load(":plan.bzl", "plan_autograd")

_WHEEL_DERIVATIVES = Label("//third_party/torch:derivatives")
_WHEEL_TEMPLATES = Label("//third_party/torch:autograd_templates")

def tagged_manual(common):
    """Adds the tag `manual` to common attributes, which keeps a target out of `//...`.

    Every autograd target has it, since a user's own operators need not fit the wheel's derivatives.
    """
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
    files = generate_autograd(name, attrs, plan_autograd(attrs), aten)
    srcs = files.sources.values() + files.headers.values()
    native.filegroup(name = name + "_autograd", srcs = srcs, **tagged_manual(attrs.common))
    return files

def generate_autograd(name, attrs, plan, aten):
    """Declares one step that writes every file. A file that comes out as before is not compiled again.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      plan: The result of `plan_autograd`.
      aten: The result of `generate_aten`.

    Returns:
      A struct with three dicts by name: the labels of the `sources`, the labels of the `headers`, and the headers' include
      `roots`. It also has the labels of the step's inputs `derivatives` and `templates`.
    """
    prefix = name + "/autograd"
    private = tagged_manual(attrs.private)
    native.alias(name = prefix + "/derivatives", actual = attrs.derivatives or _WHEEL_DERIVATIVES, **private)
    templates_directory(
        name = prefix + "/templates",
        src = attrs.autograd_templates or _WHEEL_TEMPLATES,
        variable = "AUTOGRAD_TEMPLATES",
        **private
    )
    sources = {source: "{}/src/{}.cpp".format(prefix, source) for source in plan.sources}
    roots = {header: "{}/include/{}".format(prefix, header) for header in plan.headers}
    headers = {header: roots[header] + "/" + path for header, path in plan.headers.items()}
    directory_genrule(
        name = prefix + "/generate",
        inputs = aten.inputs | {"--derivatives": prefix + "/derivatives"},
        step = "autograd --templates $(TEMPLATES) --autograd-templates $(AUTOGRAD_TEMPLATES)",
        variables = [aten.templates, prefix + "/templates"],
        arguments = plan.arguments,
        outs = sources.values() + headers.values(),
        depth = 2,
        message = "Generating autograd",
        **tagged_manual(attrs.common)
    )
    return struct(
        derivatives = prefix + "/derivatives",
        headers = headers,
        roots = roots,
        sources = sources,
        templates = prefix + "/templates",
    )
