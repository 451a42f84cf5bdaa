"""Tests and programs that run a script in the interpreter's environment. `py_test` and `py_binary` need downloads."""

load("@rules_python//python:py_info.bzl", "PyInfo")

# buildifier: disable=bzl-visibility
load("//rules/private:shell.bzl", "quote")

_SCRIPT = """\
#!/bin/sh
if [ -d "$0.runfiles" ]; then RUNFILES_DIR=$(cd "$0.runfiles" && pwd); fi
export PYTHONPATH={path}
exec {python} -B -s {main} "$@"
"""

def _in_runfiles(path):
    return '"$RUNFILES_DIR"/' + quote(path)

def _python_script_impl(ctx):
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    imports = depset(transitive = [dep[PyInfo].imports for dep in ctx.attr.deps])
    text = _SCRIPT.format(
        path = ":".join([_in_runfiles(path) for path in imports.to_list()]),
        python = _in_runfiles(ctx.workspace_name + "/" + ctx.file._python.short_path),
        main = _in_runfiles(ctx.workspace_name + "/" + ctx.file.main.short_path),
    )
    ctx.actions.write(script, text, is_executable = True)

    runfiles = ctx.runfiles(
        [ctx.file._python, ctx.file.main] + ctx.files.srcs + ctx.files.data + ctx.files._versions,
        transitive_files = depset(transitive = [dep[PyInfo].transitive_sources for dep in ctx.attr.deps]),
    )
    runfiles = runfiles.merge_all([target[DefaultInfo].default_runfiles for target in ctx.attr.data + ctx.attr.deps])
    return [DefaultInfo(executable = script, runfiles = runfiles)]

_ATTRS = {
    "data": attr.label_list(allow_files = True, doc = "Files that the script reads; `args` may name them."),
    "deps": attr.label_list(providers = [PyInfo], doc = "Libraries, whose `imports` go on the import path."),
    "main": attr.label(allow_single_file = [".py"], mandatory = True, doc = "The script."),
    "srcs": attr.label_list(allow_files = [".py"], doc = "Modules beside the script."),
    "_python": attr.label(default = "@torchgen_python//:environment.sh", allow_single_file = True),
    "_versions": attr.label_list(
        default = ["@torchgen_python//:installed.txt", "@torchgen_python//:runtime"],
        allow_files = True,
    ),
}

python_test = rule(
    implementation = _python_script_impl,
    attrs = _ATTRS,
    test = True,
    doc = "Runs a script, and again whenever the version of Python or of an installed package changes.",
)

python_binary = rule(
    implementation = _python_script_impl,
    attrs = _ATTRS,
    executable = True,
    doc = "A script for `bazel run`.",
)
