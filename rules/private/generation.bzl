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
        platform_common.TemplateVariableInfo({"TEMPLATES": make_variable([directories[0] or "."])}),
    ]

templates_directory = rule(
    implementation = _templates_directory_impl,
    attrs = {"src": attr.label(allow_files = True, mandatory = True, doc = "The template files.")},
    doc = "In a genrule's `toolchains`, brings the templates and their directory as `$(TEMPLATES)`.",
)

# Commands take every path from $(execpath), which unlike $@ quotes it for the shell.
def _path(label):
    return "$(execpath {})".format(label)

def plan_genrule(*, name, inputs, templates, selection, arguments, slices, **kwargs):
    """Reads the YAML, and writes every slice.

    Args:
      name: The genrule's name.
      inputs: The label of the one file that each flag takes.
      templates: A `templates_directory`.
      selection: A `selection_flags`.
      arguments: Further words for the plan command.
      slices: The output files, all in one directory.
      **kwargs: Common attributes.
    """
    words = ["$(GENERATOR) plan --templates $(TEMPLATES) $(SELECTION)", make_variable(arguments)]
    words += [flag + " " + _path(label) for flag, label in inputs.items()]
    native.genrule(
        name = name,
        srcs = inputs.values(),
        outs = slices,
        cmd = 'slice={} && {} -d "$${{slice%/*}}"'.format(_path(slices[0]), " ".join(words)),
        message = "Planning the shards",
        toolchains = [_PLANNER, templates, selection],
        **kwargs
    )

def source_genrule(*, name, slice, templates, out, **kwargs):
    """Writes the source file of one slice.

    Args:
      name: The genrule's name.
      slice: An output of `plan_genrule`.
      templates: A `templates_directory`.
      out: The source file.
      **kwargs: Common attributes.
    """
    native.genrule(
        name = name,
        srcs = [slice],
        outs = [out],
        cmd = "$(GENERATOR) source {} --templates $(TEMPLATES) -o {}".format(_path(slice), _path(out)),
        message = "Generating " + out.rpartition("/")[2],
        toolchains = [_EMITTER, templates],
        **kwargs
    )

def _header_set_impl(ctx):
    generator = ctx.attr._generator[GeneratorInfo]
    directory = ctx.actions.declare_directory(ctx.label.name)
    args = ctx.actions.args().add_all(generator.arguments)
    args.add("headers").add(ctx.file.slice)
    args.add("--templates", ctx.files.templates[0].dirname or ".")
    args.add_all("-d", [directory], expand_directories = False)
    ctx.actions.run(
        executable = generator.interpreter,
        arguments = [args],
        inputs = depset([ctx.file.slice] + ctx.files.templates, transitive = [generator.files]),
        outputs = [directory],
        mnemonic = "TorchgenHeaders",
        progress_message = "Generating the headers %{label}",
    )
    return [DefaultInfo(files = depset([directory]))]

header_set = rule(
    implementation = _header_set_impl,
    attrs = {
        "slice": attr.label(allow_single_file = [".json"], mandatory = True, doc = "An output of `plan_genrule`."),
        "templates": attr.label(mandatory = True, doc = "A `templates_directory`."),
        "_generator": attr.label(default = _EMITTER, providers = [GeneratorInfo]),
    },
    doc = "Writes one slice's headers into an include root named like the target. Only the YAML knows their names.",
)
