"""A test that runs a Python script in the interpreter's environment. Bazel's own `py_test` needs downloads."""

# buildifier: disable=bzl-visibility
load("//rules/private:shell.bzl", "quote")

def _python_test_impl(ctx):
    script = ctx.actions.declare_file(ctx.label.name + ".sh")
    words = ["./" + ctx.file._python.short_path, "-B", "-s", ctx.file.main.short_path]
    ctx.actions.write(script, '#!/bin/sh\nexec {} "$@"\n'.format(" ".join([quote(word) for word in words])), is_executable = True)

    runfiles = ctx.runfiles([ctx.file._python, ctx.file.main] + ctx.files.srcs + ctx.files.data + ctx.files._versions)
    runfiles = runfiles.merge_all([target[DefaultInfo].default_runfiles for target in ctx.attr.data])
    return [DefaultInfo(executable = script, runfiles = runfiles)]

python_test = rule(
    implementation = _python_test_impl,
    attrs = {
        "data": attr.label_list(allow_files = True, doc = "Files that the test reads; `args` may name them."),
        "main": attr.label(allow_single_file = [".py"], mandatory = True, doc = "The script."),
        "srcs": attr.label_list(allow_files = [".py"], doc = "Modules beside the script."),
        "_python": attr.label(default = "@torchgen_python//:environment.sh", allow_single_file = True),
        "_versions": attr.label_list(
            default = ["@torchgen_python//:installed.txt", "@torchgen_python//:runtime"],
            allow_files = True,
        ),
    },
    test = True,
    doc = "Runs a script, and again whenever the version of Python or of an installed package changes.",
)
