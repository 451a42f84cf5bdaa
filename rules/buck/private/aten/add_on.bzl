"""Generates and compiles an add-on: code that is built on ATen's headers, such as the Python bindings."""

load("//rules/buck/private:generator.bzl", "words", "write_directory", "write_from_slices")
load("//rules/private:flags.bzl", "STANDARD")

def generate_add_on(*, name, attrs, plan, aten, step, inputs):
    """Declares the steps that write every file of an add-on.

    Args:
      name: The start of the targets' names.
      attrs: The macro's attributes.
      plan: The add-on's `add_on_plan`.
      aten: The result of `generate_aten`.
      step: The generator's step and the flags for its own inputs, as shell text.
      inputs: The label of each of those inputs, by its path for the command.

    Returns:
      A struct with these fields:
        sources: The label of each source, by its name.
        header_sets: The labels of the header sets that each source is compiled against, by the source's name.
        include_root: The label of the public headers' include root.
        by_path: The labels of all files but the slices, by their paths in the step's output.
    """
    source_paths = {source: "src/%s.cpp" % source for source in plan.sources}
    slice_paths = {source: "slices/%s.json" % source for source in plan.sources}
    public_paths = list(source_paths.values()) + ["include"] + plan.other_files
    labels = write_directory(
        name = name + "/generate",
        srcs = aten.inputs | inputs,
        arguments = " ".join([step, aten.flags, words(plan.arguments)]),
        outs = {path: path for path in public_paths + list(slice_paths.values())},
        selection = attrs.selection,
        **attrs.private
    )
    own_sets = write_from_slices(
        name = name + "/generate_headers",
        step = "headers",
        slices = {source: labels[path] for source, path in slice_paths.items()},
        outs = {source: source for source in plan.sources},
        templates = aten.inputs["templates"],
        **attrs.private
    )
    all_sets = {source: [own_sets[source], aten.header_sets[plan.core]] for source in plan.sources}
    return struct(
        by_path = {path: labels[path] for path in public_paths},
        header_sets = all_sets,
        include_root = labels["include"],
        sources = {source: labels[path] for source, path in source_paths.items()},
    )

def add_on_library(*, name, attrs, files, sources, compile_deps, deps, copts = []):
    """Declares a library of some sources of an add-on, which also offers the add-on's public headers.

    Args:
      name: The library's name.
      attrs: The macro's attributes.
      files: The result of `generate_add_on`.
      sources: The names of the sources.
      compile_deps: The libraries of hand-written headers that the sources include.
      deps: The library's own dependencies.
      copts: Options for the compiler, which come before the macro's.
    """
    compiles = []
    for source in sources:
        includes = ["-I$(location %s)" % label for label in files.header_sets[source]]
        compiles.append((files.sources[source], STANDARD + ["-DAT_PER_OPERATOR_HEADERS"] + includes + copts + attrs.copts))
    objects = name + "/compile"
    native.cxx_library(
        name = objects,
        srcs = compiles,
        deps = compile_deps,
        link_whole = True,
        preferred_linkage = "static",
        **attrs.private
    )
    native.cxx_library(
        name = name,
        exported_preprocessor_flags = ["-I$(location %s)" % files.include_root],
        exported_deps = [":" + objects] + deps,
        **attrs.common
    )
