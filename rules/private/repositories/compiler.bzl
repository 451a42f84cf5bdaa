"""Declares the repository that holds the version of the machine's C++ compiler."""

def _compiler_repository_impl(repository_ctx):
    # Bazel's own detection looks in the same places.
    name = (repository_ctx.getenv("CC") or "").strip() or "gcc"
    repository_ctx.getenv("PATH")  # Reading PATH makes Bazel search again when it changes.
    compiler = repository_ctx.path(name) if name.startswith("/") else repository_ctx.which(name)
    version = ""
    if compiler and compiler.exists:
        repository_ctx.watch(compiler.realpath)

        # Later lines may be translated, or name a directory.
        version = repository_ctx.execute([compiler, "--version"]).stdout.partition("\n")[0]
    repository_ctx.file("version.txt", version + "\n", executable = False)
    repository_ctx.file("BUILD.bazel", 'exports_files(["version.txt"])\n', executable = False)

compiler_repository = repository_rule(
    implementation = _compiler_repository_impl,
    configure = True,
    # Each new server asks again: the compiler may be a wrapper, such as ccache, that an upgrade leaves unchanged.
    local = True,
    doc = "Writes the first line of the compiler's `--version` to `version.txt`.",
)
