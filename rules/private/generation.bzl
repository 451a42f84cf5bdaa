"""Declares the steps that run the generator.

A plan step reads the YAML and writes slices: one small JSON file for each output, with just what that output depends on.
Later steps turn the slices into sources and header sets. A product with few files has one step that writes them all.
"""

load("//rules/private/generator:tool.bzl", "GeneratorInfo")
load(":shell.bzl", "make_variable")

_EMITTER = Label("//rules/private/generator:emitter")
_PLANNER = Label("//rules/private/generator:planner")

def files_and_variable(files, variable, words):
    """Returns the providers of a target for a genrule's `toolchains`.

    The genrule gets the files as inputs, and its command gets the words as the Make variable of that name. A macro
    cannot write such words itself, since it knows neither a file's path nor what a select() chooses.
    """
    return [
        DefaultInfo(files = depset(files)),
        platform_common.TemplateVariableInfo({variable: make_variable(words)}),
    ]

def _templates_directory_impl(ctx):
    directories = depset([file.dirname for file in ctx.files.src]).to_list()
    if len(directories) != 1:
        fail("`templates` must be files of one directory, but {} has files in {}".format(ctx.attr.src.label, directories))
    return files_and_variable(ctx.files.src, ctx.attr.variable, [directories[0] or "."])

templates_directory = rule(
    implementation = _templates_directory_impl,
    attrs = {
        "src": attr.label(allow_files = True, mandatory = True, doc = "The template files."),
        "variable": attr.string(default = "TEMPLATES", doc = "The Make variable's name."),
    },
    doc = "Gives a genrule the templates, and their directory as a Make variable. List it in `toolchains`.",
)

def _files_flag_impl(ctx):
    words = []
    if ctx.attr.flag:
        words = [ctx.attr.flag] + [file.path for file in ctx.files.srcs]
    return files_and_variable(ctx.files.srcs, ctx.attr.variable, words)

files_flag = rule(
    implementation = _files_flag_impl,
    attrs = {
        "flag": attr.string(doc = "The flag that takes the files. Without one, the variable is empty."),
        "srcs": attr.label_list(allow_files = True, doc = "The files. There may be none."),
        "variable": attr.string(mandatory = True, doc = "The Make variable's name."),
    },
    doc = "Gives a genrule some files, and a flag with their paths as a Make variable. List it in `toolchains`.",
)

def _paths(labels):
    """Returns the files' paths for a genrule's command. Unlike $@, $(execpath) quotes a path for the shell."""
    return " ".join(["$(execpath {})".format(label) for label in labels])

def directory_genrule(*, name, step, variables, arguments, outs, message, inputs = {}, depth = 1, **kwargs):
    """Runs a step that reads YAML and writes its files into one directory.

    Args:
      name: The genrule's name.
      step: The generator's step, followed by the flags that come from Make variables.
      variables: The targets that define those variables.
      arguments: Further words for the step.
      outs: The output files, all under one directory.
      message: What Bazel shows while the step runs.
      inputs: The label of each input file, by the flag that takes it.
      depth: How many path components the first output has under the directory.
      **kwargs: Common attributes.
    """
    words = ["$(GENERATOR)", step, make_variable(arguments)]
    for flag, label in inputs.items():
        words += [flag, _paths([label])]

    # The shell finds the directory by cutting the last components off the first output's path.
    words += ["-d", '"$${slice%' + "/*" * depth + '}"']
    native.genrule(
        name = name,
        srcs = inputs.values(),
        outs = outs,
        cmd = "slice={} && {}".format(_paths(outs[:1]), " ".join(words)),
        message = message,
        toolchains = [_PLANNER] + variables,
        **kwargs
    )

def source_genrule(*, name, outs, templates = None, **kwargs):
    """Writes the source files of some slices. A file that comes out as before is not compiled again.

    Args:
      name: The genrule's name.
      outs: The source file to write for each slice, by the slice's label.
      templates: For ATen, a `templates_directory`.
      **kwargs: Common attributes.
    """
    words = ["$(GENERATOR) source", _paths(outs.keys())]
    toolchains = [_EMITTER]
    if templates:
        words.append("--templates $(TEMPLATES)")
        toolchains.append(templates)
    words += ["-o", _paths(outs.values())]
    native.genrule(
        name = name,
        srcs = outs.keys(),
        outs = outs.values(),
        cmd = " ".join(words),
        message = "Generating the sources",
        toolchains = toolchains,
        **kwargs
    )

def backend_genrule(*, name, step, inputs, arguments, outs, **kwargs):
    """Writes all of a backend's files. They are few and quick to write, so they have no slices.

    Args:
      name: The genrule's name.
      step: The generator's step.
      inputs: The target that defines `$(INPUTS)`.
      arguments: Further flags.
      outs: The files.
      **kwargs: Common attributes.
    """
    native.genrule(
        name = name,
        outs = outs,
        cmd = "$(GENERATOR) {} --outs {} -- $(INPUTS) {}".format(step, _paths(outs), make_variable(arguments)),
        message = "Generating the backend",
        toolchains = [_PLANNER, inputs],
        **kwargs
    )

def _output_group(index):
    return "directory_%d" % index

def _header_directories_impl(ctx):
    generator = ctx.attr._generator[GeneratorInfo]
    directories = [ctx.actions.declare_directory(path) for path in ctx.attr.outs.values()]
    args = ctx.actions.args().add_all(generator.arguments)
    args.add_all("headers", ctx.files.outs)
    args.add("--templates", ctx.files.templates[0].dirname or ".")
    args.add_all("-d", directories, expand_directories = False)
    ctx.actions.run(
        executable = generator.interpreter,
        arguments = [args],
        inputs = depset(ctx.files.outs + ctx.files.templates, transitive = [generator.files]),
        outputs = directories,
        mnemonic = "TorchgenHeaders",
        progress_message = "Generating the headers %{label}",
    )
    groups = {_output_group(index): depset([directory]) for index, directory in enumerate(directories)}
    return [DefaultInfo(files = depset(directories)), OutputGroupInfo(**groups)]

_header_directories = rule(
    implementation = _header_directories_impl,
    attrs = {
        "outs": attr.label_keyed_string_dict(allow_files = [".json"], doc = "The directory to write for each slice."),
        "templates": attr.label(mandatory = True, doc = "A `templates_directory`."),
        "_generator": attr.label(default = _EMITTER, providers = [GeneratorInfo]),
    },
    doc = "Writes each slice's headers. The output is a directory, since the headers' names come from the YAML.",
)

def header_sets(*, name, outs, templates, **kwargs):
    """Writes the headers of some slices, and declares a target for each slice's set of headers.

    Args:
      name: The name of the target that writes them.
      outs: The name of each set's target, by the slice's label. The set's include root has the same name.
      templates: A `templates_directory`.
      **kwargs: Common attributes.
    """
    _header_directories(name = name, outs = outs, templates = templates, **kwargs)
    for index, target in enumerate(outs.values()):
        native.filegroup(name = target, srcs = [name], output_group = _output_group(index), **kwargs)
