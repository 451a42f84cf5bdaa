"""Makes the generator a build tool, which consists of an interpreter and one archive of bytecode."""

load("//rules/private:paths.bzl", "path_in_repository")
load("//rules/private:shell.bzl", "make_variable")

GeneratorInfo = provider(
    doc = "Says how an action runs the generator.",
    fields = {
        "arguments": "The interpreter's arguments, up to the generator's command.",
        "files": "The interpreter, the archive, and the other files that the generator needs in order to run.",
        "interpreter": "The Python executable.",
    },
)

_PYTHON_ATTRS = {
    "_interpreter": attr.label(default = "@torchgen_python//:interpreter", allow_single_file = True, cfg = "exec"),
    "_runtime": attr.label(default = "@torchgen_python//:runtime", cfg = "exec"),
}

def _generator_archive_impl(ctx):
    archive = ctx.actions.declare_file("torchgen_lib.zip")

    # -I would ignore PYTHONHASHSEED, which fixes the order of set constants. The environment holds nothing else anyway.
    args = ctx.actions.args().add_all(["-B", "-s", "-S", ctx.file._builder, archive, "__main__.py", ctx.file.main])
    for file in ctx.files.srcs:
        args.add(path_in_repository(file)).add(file)
    ctx.actions.run(
        executable = ctx.file._interpreter,
        arguments = [args],
        env = {"PYTHONHASHSEED": "0"},
        inputs = [ctx.file._builder, ctx.file.main] + ctx.files.srcs + ctx.files._runtime,
        outputs = [archive],
        mnemonic = "TorchgenArchive",
        progress_message = "Compiling the generator's bytecode",
    )
    return [DefaultInfo(files = depset([archive]))]

generator_archive = rule(
    implementation = _generator_archive_impl,
    attrs = _PYTHON_ATTRS | {
        "main": attr.label(allow_single_file = [".py"], mandatory = True, doc = "The script that becomes the archive's `__main__`."),
        "srcs": attr.label_list(allow_files = True, doc = "Modules and package data."),
        "_builder": attr.label(default = ":build_archive.py", allow_single_file = True),
    },
    doc = "Compiles the generator once, since a sandbox keeps no `__pycache__`.",
)

def _generator_tool_impl(ctx):
    interpreter = ctx.file._interpreter
    arguments = ["-I", "-S", "-B", ctx.file.archive.path]
    if ctx.attr.packages:
        arguments += ["--packages", ctx.attr.packages.label.workspace_root + "/site"]
    files = depset([interpreter, ctx.file.archive] + ctx.files._runtime + ctx.files.packages)

    # Without a slash, the shell would search PATH.
    executable = interpreter.path if "/" in interpreter.path else "./" + interpreter.path
    return [
        DefaultInfo(files = files),
        GeneratorInfo(arguments = arguments, files = files, interpreter = interpreter),
        platform_common.TemplateVariableInfo({"GENERATOR": make_variable([executable] + arguments)}),
    ]

generator_tool = rule(
    implementation = _generator_tool_impl,
    attrs = _PYTHON_ATTRS | {
        "archive": attr.label(allow_single_file = True, mandatory = True, cfg = "exec", doc = "A `generator_archive`."),
        "packages": attr.label(cfg = "exec", doc = "Third-party packages, under their repository's `site`."),
    },
    doc = "Gives a genrule the generator's files, and its command as `$(GENERATOR)`. List it in `toolchains`.",
)
