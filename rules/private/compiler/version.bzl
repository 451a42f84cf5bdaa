"""The C++ compiler's version, as an input. Bazel's cache keys hold only the path of a compiler that it detected."""

load("//rules/private:compilers.bzl", "CC_TOOLCHAIN_TYPE", "cc_toolchain")

def _compiler_version_impl(ctx):
    # The files of a compiler inside the build are inputs already, and the machine's own must then make no difference.
    is_outside = cc_toolchain(ctx).compiler_executable.startswith("/")
    return [DefaultInfo(files = depset([ctx.file._version] if is_outside else []))]

compiler_version = rule(
    implementation = _compiler_version_impl,
    attrs = {"_version": attr.label(default = "@torchgen_compiler//:version.txt", allow_single_file = True)},
    toolchains = [CC_TOOLCHAIN_TYPE],
    doc = "A file that changes with the version of the toolchain's compiler, if that is the machine's.",
)
