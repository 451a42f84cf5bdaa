"""Generates an add-on: code that is built on ATen's headers, such as the Python bindings.

One step writes all of an add-on's sources, and for each a slice with the generated headers that it reads. A source is
compiled again only if it or those headers come out differently.
"""

load("//rules/private:generation.bzl", "directory_genrule", "header_sets")

def generate_add_on(*, name, attrs, plan, aten, step, inputs, variables):
    """Declares the steps that write every file of an add-on.

    Args:
      name: The directory of the outputs, with which the targets' names begin.
      attrs: The macro's attributes.
      plan: The add-on's `add_on_plan`.
      aten: The result of `generate_aten`.
      step: The generator's step, followed by the add-on's own flags that come from Make variables.
      inputs: The label of each of its own input files, by the flag that takes it.
      variables: The targets that define its own Make variables.

    Returns:
      A struct with these fields:
        sources: The label of each source, by its name.
        header_sets: The labels of the header sets that each source is compiled against, by the source's name.
        headers: The labels of the public headers.
        include_root: The public headers' include root.
        all: The labels of all files but the slices.
    """
    sources = {source: "{}/src/{}.cpp".format(name, source) for source in plan.sources}
    slices = {source: "{}/slices/{}.json".format(name, source) for source in plan.sources}
    headers = ["{}/include/{}".format(name, path) for path in plan.headers]
    files = sources.values() + headers + ["{}/{}".format(name, path) for path in plan.other_files]
    directory_genrule(
        name = name + "/generate",
        inputs = aten.inputs | inputs,
        step = step + " " + aten.flags,
        variables = aten.variables + variables,
        arguments = aten.arguments + plan.arguments,
        outs = files + slices.values(),
        depth = 2,
        message = "Generating " + name,
        **attrs.common
    )

    own_sets = {source: "{}/header_sets/{}".format(name, source) for source in plan.sources}
    outs = {slices[source]: own_sets[source] for source in plan.sources}
    header_sets(name = name + "/generate_headers", outs = outs, templates = aten.templates, **attrs.private)
    all_sets = {source: [own_sets[source], aten.header_sets[plan.core]] for source in plan.sources}
    return struct(all = files, header_sets = all_sets, headers = headers, include_root = name + "/include", sources = sources)
