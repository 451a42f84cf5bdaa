"""Repositories made of pinned wheels."""

load(":python.bzl", "INTERPRETER_ATTRS", "find_python")

# A CUDA build of torch is a download of a gigabyte.
_TIMEOUT_SECONDS = 3600

def _wheels_repository_impl(repository_ctx):
    attrs = repository_ctx.attr

    # Labels come first, since resolving one may restart this function.
    for label in [attrs._unpack, attrs.requirements]:
        repository_ctx.watch(label)
    for label, path in attrs.build_files.items():
        repository_ctx.file(path, repository_ctx.read(label), executable = False)

    python = find_python(repository_ctx)
    repository_ctx.report_progress("Unpacking the wheels of {}".format(attrs.requirements))
    result = repository_ctx.execute(
        [python.executable, "-I", repository_ctx.path(attrs._unpack), attrs.layout, repository_ctx.path(attrs.requirements)],
        timeout = _TIMEOUT_SECONDS,
    )
    if result.return_code:
        fail("cannot get the wheels of {}:\n{}{}".format(attrs.requirements, result.stdout, result.stderr))

wheels_repository = repository_rule(
    implementation = _wheels_repository_impl,
    attrs = INTERPRETER_ATTRS | {
        "build_files": attr.label_keyed_string_dict(doc = "Each BUILD file, and its path in the repository."),
        "layout": attr.string(mandatory = True, doc = "Which files to keep, and where: see unpack_wheels.py."),
        "requirements": attr.label(mandatory = True, doc = "`name==version` lines, with or without hashes."),
        "_unpack": attr.label(default = ":unpack_wheels.py"),
    },
    doc = "Takes pinned packages from the interpreter's environment if it has them, and otherwise through pip.",
)
