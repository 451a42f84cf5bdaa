"""Declares repositories that are made of pinned wheels."""

load(":build_files.bzl", "write_build_file")
load(":python.bzl", "INTERPRETER_ATTRS", "find_python")

# A CUDA build of torch is a download of a gigabyte.
_TIMEOUT_SECONDS = 3600

def _wheels_repository_impl(repository_ctx):
    attrs = repository_ctx.attr

    # Labels come first, since resolving one may restart this function.
    for label in [attrs._read, attrs._unpack, attrs.requirements]:
        repository_ctx.watch(label)
    for label, path in attrs.build_files.items():
        write_build_file(repository_ctx, path, label)

    python = find_python(repository_ctx)

    # A pin may be in a file that this one includes, or in a variable.
    described = json.decode(_run(repository_ctx, python, attrs._read))
    for path in described["files"][1:]:
        repository_ctx.watch(path)
    for name in described["variables"]:
        repository_ctx.getenv(name)

    repository_ctx.report_progress("Unpacking the wheels of {}".format(attrs.requirements))
    _run(repository_ctx, python, attrs._unpack, attrs.layout)

def _run(repository_ctx, python, script, *arguments):
    """Runs a script on the requirements, and returns what it prints."""
    requirements = repository_ctx.attr.requirements
    command = [python.executable, "-I", repository_ctx.path(script)] + list(arguments) + [repository_ctx.path(requirements)]
    result = repository_ctx.execute(command, timeout = _TIMEOUT_SECONDS)
    if result.return_code:
        fail("cannot get the wheels of {}:\n{}{}".format(requirements, result.stdout, result.stderr))
    return result.stdout

wheels_repository = repository_rule(
    implementation = _wheels_repository_impl,
    attrs = INTERPRETER_ATTRS | {
        "build_files": attr.label_keyed_string_dict(doc = "Each BUILD file, and its path in the repository."),
        "layout": attr.string(mandatory = True, doc = "Which files to keep, and where: see unpack_wheels.py."),
        "requirements": attr.label(mandatory = True, doc = "The pins, in pip's format."),
        "_read": attr.label(default = ":read_requirements.py"),
        "_unpack": attr.label(default = ":unpack_wheels.py"),
    },
    doc = "Gets pinned packages through pip. If only versions are pinned, the interpreter's own packages can serve.",
)
