"""Says by which paths a library's headers are included, in its own sources and in those of its dependents."""

load(":paths.bzl", "in_package", "repository_root")

HEADER_ATTRS = {
    "generated_hdrs": attr.label_list(allow_files = True, doc = "The generated headers."),
    "hdrs": attr.label_list(allow_files = True, doc = "The hand-written headers."),
    "hdrs_by_package_path": attr.bool(doc = "Whether generated headers include `hdrs` by their paths in the package."),
    "include_prefix": attr.string(doc = "The generated headers' folder in the package, with its slash."),
}

def generated_header_path(ctx, file):
    """Returns the path in the repository by which a generated header is included."""
    return in_package(ctx.label, ctx.attr.include_prefix + file.basename)

def package_directories(ctx):
    """Returns the include directories in which the generated headers find `hdrs`."""
    if not ctx.attr.hdrs_by_package_path:
        return []
    return [(repository_root(file) + "/" + ctx.label.package).removesuffix("/") for file in ctx.files.hdrs]
