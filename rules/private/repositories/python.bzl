"""Declares the repository of the Python interpreter that runs the generator."""

load("//rules/private:shell.bzl", "quote")
load(":build_files.bzl", "write_build_file")

# The command may be a script that first sets up an environment.
_TIMEOUT_SECONDS = 3600

def _find_python(repository_ctx):
    """Returns a struct of what probe_python.py reports. Bazel asks again when the interpreter or its packages change."""
    name = repository_ctx.getenv("TORCHGEN_PYTHON") or "python3"
    if repository_ctx.attr.python_interpreter:
        command = repository_ctx.path(repository_ctx.attr.python_interpreter)
    elif "/" in name:
        command = repository_ctx.workspace_root.get_child(name)  # An absolute path stays as it is.
    else:
        command = _which(repository_ctx, name)

    # Without -B, Python would write bytecode beside its own modules, which may be files of another repository.
    probe = [command, "-B", "-I", "-c", repository_ctx.read(repository_ctx.attr._probe)]
    result = repository_ctx.execute(probe, timeout = _TIMEOUT_SECONDS)
    if result.return_code:
        fail("cannot use {} as Python; set TORCHGEN_PYTHON or `python_interpreter`:\n{}".format(command, result.stderr))
    python = struct(**json.decode(repository_ctx.read("probe.json", watch = "no")))
    repository_ctx.delete("probe.json")
    repository_ctx.watch(python.binary)
    for directory in python.site_directories:
        repository_ctx.path(directory).readdir(watch = "auto")
    return python

def _which(repository_ctx, name):
    repository_ctx.getenv("PATH")  # Reading PATH makes Bazel search again when it changes.
    path = repository_ctx.which(name)
    if not path:
        fail("no {} on PATH; set TORCHGEN_PYTHON or `python_interpreter`".format(name))
    return path

def _python_repository_impl(repository_ctx):
    python = _find_python(repository_ctx)
    label = repository_ctx.attr.python_interpreter
    if not label:
        # Commands name this link, and so are the same on every machine.
        repository_ctx.symlink(python.binary, "bin/python3")
    repository_ctx.file("version.txt", python.version + "\n", executable = False)

    # The other repositories read only this file, so they are fetched again only if it changes.
    repository_ctx.file("python.json", json.encode({"executable": python.executable, "version": python.version}), legacy_utf8 = False)
    repository_ctx.file("installed.txt", "\n".join(python.installed) + "\n", executable = False)
    repository_ctx.file("environment.sh", '#!/bin/sh\nexec {} -B "$@"\n'.format(quote(python.executable)), legacy_utf8 = False)
    write_build_file(repository_ctx, "BUILD.bazel", repository_ctx.attr._build_file, {
        '"%{interpreter}"': str(label or "bin/python3"),
        '["%{runtime}"]': [str(runtime) for runtime in repository_ctx.attr.python_runtime],
    })
    _link_headers(repository_ctx, python)

def _link_headers(repository_ctx, python):
    """Fills the package `headers`. Without headers, only a build that needs them fails."""
    include = repository_ctx.path(python.include)
    repository_ctx.watch(include.get_child("Python.h"))
    if not include.get_child("Python.h").exists:
        write_build_file(repository_ctx, "headers/BUILD.bazel", repository_ctx.attr._no_headers_build_file)
        return
    write_build_file(repository_ctx, "headers/BUILD.bazel", repository_ctx.attr._headers_build_file)
    repository_ctx.symlink(include, "headers/include")

    # Debian's pyconfig.h only includes another, such as <x86_64-linux-gnu/python3.11/pyconfig.h>.
    config = "{}/{}/pyconfig.h".format(python.multiarch, include.basename)
    if python.multiarch and include.dirname.get_child(config).exists:
        repository_ctx.symlink(include.dirname.get_child(config), "headers/multiarch/" + config)

python_repository = repository_rule(
    implementation = _python_repository_impl,
    attrs = {
        "python_interpreter": attr.label(doc = "A Python executable. By default `$TORCHGEN_PYTHON`, or else `python3`."),
        "python_runtime": attr.label_list(doc = "The other files that the interpreter needs."),
        "_build_file": attr.label(default = "//third_party/python:python.BUILD.bazel"),
        "_headers_build_file": attr.label(default = "//third_party/python:headers.BUILD.bazel"),
        "_no_headers_build_file": attr.label(default = "//third_party/python:no_headers.BUILD.bazel"),
        "_probe": attr.label(default = ":probe_python.py"),
    },
    configure = True,
    doc = "Makes a Python interpreter and its version inputs of actions.",
)
