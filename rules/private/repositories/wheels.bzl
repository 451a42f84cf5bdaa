"""Declares repositories that are made of pinned wheels."""

load("@bazel_tools//tools/build_defs/repo:utils.bzl", "get_auth")
load(":build_files.bzl", "write_build_file")

# A CUDA build of torch is a download of a gigabyte.
_TIMEOUT_SECONDS = 3600

_DOWNLOADS = "downloads"
_PLAN = "plan.json"

def _wheels_repository_impl(repository_ctx):
    attrs = repository_ctx.attr

    # Labels come first, since resolving one may restart this function.
    for label in [attrs._read, attrs._unpack, attrs.requirements]:
        repository_ctx.watch(label)
    for label, path in attrs.build_files.items():
        write_build_file(repository_ctx, path, label)
    python = json.decode(repository_ctx.read(attrs._python))["executable"]

    _unpack(repository_ctx, python, "--plan=" + _PLAN)
    plan = json.decode(repository_ctx.read(_PLAN, watch = "no"))
    repository_ctx.delete(_PLAN)
    for path in plan["watched"]:
        repository_ctx.watch(path)
    for name in plan["variables"]:
        repository_ctx.getenv(name)
    for wheel in plan["downloads"]:
        _download(repository_ctx, **wheel)

    repository_ctx.report_progress("Unpacking the wheels of {}".format(attrs.requirements))
    _unpack(repository_ctx, python, "--downloaded=" + _DOWNLOADS)
    repository_ctx.delete(_DOWNLOADS)

def _download(repository_ctx, *, url, file, sha256, login, password):
    auth = get_auth(repository_ctx, [url])
    if login or password:
        auth = {url: {"login": login, "password": password, "type": "basic"}}
    repository_ctx.download(url, _DOWNLOADS + "/" + file, sha256 = sha256, auth = auth)

def _unpack(repository_ctx, python, option):
    """Runs unpack_wheels.py."""
    attrs = repository_ctx.attr
    script = repository_ctx.path(attrs._unpack)
    command = [python, "-B", "-I", script, option, attrs.layout, repository_ctx.path(attrs.requirements)]
    result = repository_ctx.execute(command, timeout = _TIMEOUT_SECONDS)
    if result.return_code:
        fail("cannot get the wheels of {}:\n{}{}{}".format(attrs.requirements, result.stdout, result.stderr, attrs.advice))

wheels_repository = repository_rule(
    implementation = _wheels_repository_impl,
    attrs = {
        "advice": attr.string(doc = "What else the user can do if the wheels cannot be had."),
        "build_files": attr.label_keyed_string_dict(doc = "Each BUILD file, and its path in the repository."),
        "layout": attr.string(mandatory = True, doc = "Which files to keep, and where: see unpack_wheels.py."),
        "requirements": attr.label(mandatory = True, doc = "The pins, in pip's format."),
        "_python": attr.label(default = "@torchgen_python//:python.json"),
        "_read": attr.label(default = ":read_requirements.py"),
        "_unpack": attr.label(default = ":unpack_wheels.py"),
    },
    doc = "Gets pinned packages through Bazel's downloader or pip, or from those that the interpreter has.",
)
