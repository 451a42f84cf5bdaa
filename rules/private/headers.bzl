"""The paths by which a library's headers are included, in its own sources and in its dependents'."""

load(":paths.bzl", "in_package", "path_in_repository")

HEADER_ATTRS = {
    "generated_hdrs": attr.label_list(allow_files = True, doc = "The generated headers."),
    "hdrs": attr.label_list(allow_files = True, doc = "The hand-written headers."),
    "hdrs_by_package_path": attr.bool(doc = "Whether generated headers include `hdrs`, by their paths in the package."),
    "include_prefix": attr.string(doc = "The generated headers' folder in the package, with its slash."),
}

def generated_header_path(ctx, file):
    """Where in the repository a generated header seems to be."""
    return in_package(ctx.label, ctx.attr.include_prefix + file.basename)

def root_of(file):
    return file.path.removesuffix(path_in_repository(file)).removesuffix("/") or "."

def package_directories(ctx):
    """The include directories in which generated headers find `hdrs`."""
    files = ctx.files.hdrs if ctx.attr.hdrs_by_package_path else []
    return [(root_of(file) + "/" + ctx.label.package).removesuffix("/") for file in files]
