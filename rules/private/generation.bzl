"""The steps of generation: one plan that writes slices, then a source file and a header set from each slice."""

load("//rules/private/generator:tool.bzl", "GeneratorInfo")
load(":shell.bzl", "make_variable")

_EMITTER = Label("//rules/private/generator:emitter")
_PLANNER = Label("//rules/private/generator:planner")

def _templates_directory_impl(ctx):
    directories = {file.dirname: None for file in ctx.files.src}.keys()
    if len(directories) != 1:
        fail("`templates` must be files of one directory, but {} has files in {}".format(ctx.attr.src.label, directories))
    return [
        DefaultInfo(files = depset(ctx.files.src)),
        platform_common.TemplateVariableInfo({ctx.attr.variable: make_variable([directories[0] or "."])}),
    ]

templates_directory = rule(
    implementation = _templates_directory_impl,
    attrs = {
        "src": attr.label(allow_files = True, mandatory = True, doc = "The template files."),
        "variable": attr.string(default = "TEMPLATES", doc = "The Make variable's name."),
    },
    doc = "In a genrule's `toolchains`, brings the templates and their directory as a Make variable.",
)

def _files_flag_impl(ctx):
    words = [ctx.attr.flag] + [file.path for file in ctx.files.srcs] if ctx.attr.flag else []
    return [
        DefaultInfo(files = depset(ctx.files.srcs)),
        platform_common.TemplateVariableInfo({ctx.attr.variable: make_variable(words)}),
    ]

files_flag = rule(
    implementation = _files_flag_impl,
    attrs = {
        "flag": attr.string(doc = "The flag that takes the files. Without one, the variable is empty."),
        "srcs": attr.label_list(allow_files = True, doc = "The files, of which there may be none."),
        "variable": attr.string(mandatory = True, doc = "The Make variable's name."),
    },
    doc = "In a genrule's `toolchains`, brings files, and a flag with their paths as a Make variable.",
)

# Commands take every path from $(execpath), which unlike $@ quotes it for the shell.
def _path(label):
    return "$(execpath {})".format(label)

def plan_genrule(*, name, step, variables, arguments, slices, inputs = {}, depth = 1, message = "Planning the shards", **kwargs):
    """Reads the YAML, and writes every slice.

    Args:
      name: The genrule's name.
      step: The generator's step, and the flags that come from Make variables.
      variables: The targets that define those variables.
      arguments: Further words for the plan command.
      slices: The output files, all under one directory.
      inputs: The label of the one file that each flag takes.
      depth: How many path components the first output has under that directory.
      message: What Bazel shows while it runs.
      **kwargs: Common attributes.
    """
    words = ["$(GENERATOR) " + step, make_variable(arguments)]
    words += [flag + " " + _path(label) for flag, label in inputs.items()]
    native.genrule(
        name = name,
        srcs = inputs.values(),
        outs = slices,
        cmd = 'slice={} && {} -d "$${{slice%{}}}"'.format(_path(slices[0]), " ".join(words), "/*" * depth),
        message = message,
        toolchains = [_PLANNER] + variables,
        **kwargs
    )

def source_genrule(*, name, outs, templates = None, **kwargs):
    """Writes the source files of some slices. One that comes out as before is not compiled again.

    Args:
      name: The genrule's name.
      outs: The source file of each slice, which is an output of `plan_genrule`.
      templates: A `templates_directory`, for ATen.
      **kwargs: Common attributes.
    """
    slices, files = [" ".join([_path(label) for label in labels]) for labels in (outs.keys(), outs.values())]
    native.genrule(
        name = name,
        srcs = outs.keys(),
        outs = outs.values(),
        cmd = "$(GENERATOR) source {}{} -o {}".format(slices, " --templates $(TEMPLATES)" if templates else "", files),
        message = "Generating the sources",
        toolchains = [_EMITTER] + ([templates] if templates else []),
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
    files = " ".join([_path(label) for label in outs])
    native.genrule(
        name = name,
        outs = outs,
        cmd = "$(GENERATOR) {} --outs {} -- $(INPUTS) {}".format(step, files, make_variable(arguments)),
        message = "Generating the backend",
        toolchains = [_PLANNER, inputs],
        **kwargs
    )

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
    return [
        DefaultInfo(files = depset(directories)),
        OutputGroupInfo(**{_group(index): depset([directory]) for index, directory in enumerate(directories)}),
    ]

_header_directories = rule(
    implementation = _header_directories_impl,
    attrs = {
        "outs": attr.label_keyed_string_dict(allow_files = [".json"], doc = "The directory of each slice."),
        "templates": attr.label(mandatory = True, doc = "A `templates_directory`."),
        "_generator": attr.label(default = _EMITTER, providers = [GeneratorInfo]),
    },
    doc = "Writes each slice's headers into a directory, since only the YAML knows their names.",
)

def _group(index):
    return "directory_%d" % index

def header_sets(*, name, outs, templates, **kwargs):
    """Writes the headers of some slices, and declares a target for each set.

    Args:
      name: The name of the target that writes them.
      outs: The name of each slice's target, which is also that of its include root.
      templates: A `templates_directory`.
      **kwargs: Common attributes.
    """
    _header_directories(name = name, outs = outs, templates = templates, **kwargs)
    for index, target in enumerate(outs.values()):
        native.filegroup(name = target, srcs = [name], output_group = _group(index), **kwargs)
