"""Makes the C++ compiler's version an input. For a compiler that Bazel detected, a cache key holds only its path."""

load("//rules/private:compilers.bzl", "CC_TOOLCHAIN_TYPE", "cc_toolchain")

def _compiler_version_impl(ctx):
    if cc_toolchain(ctx).compiler_executable.startswith("/"):
        return [DefaultInfo(files = depset([ctx.file._version]))]

    # The toolchain brings its own compiler, whose files are inputs already. The machine's compiler must not matter.
    return [DefaultInfo(files = depset())]

compiler_version = rule(
    implementation = _compiler_version_impl,
    attrs = {"_version": attr.label(default = "@torchgen_compiler//:version.txt", allow_single_file = True)},
    toolchains = [CC_TOOLCHAIN_TYPE],
    doc = "Gives a file with the compiler's version, if the toolchain uses the machine's compiler.",
)
