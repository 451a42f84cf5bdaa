"""Links a shared library of registrations, and offers it to C++ rules.

Registering an operator twice aborts the process, so the registrations are never linked statically.
"""

load("//rules/private:flags.bzl", "LINKOPTS")
load("//rules/private:soname.bzl", "soname")
load(":compilation.bzl", "by_path_in_cell")
load(":settings.bzl", "CELL", "torch")

def with_torch(name, attrs, deps):
    """Returns `deps` and PyTorch. PyTorch comes through a target of our own, so that `deps` may name it too."""
    native.cxx_library(
        name = name + "/torch",
        exported_deps = [CELL + ":support_headers", torch("headers"), torch("libraries")],
        **attrs.private
    )
    return deps + [":%s/torch" % name]

def shared_library(*, name, srcs, deps, linkopts, **kwargs):
    """Links a shared library with our options and SONAME. `name` is the file's name, such as `libops.so`."""
    native.cxx_library(
        name = name,
        srcs = srcs,
        exported_deps = deps,
        # A program may name no symbol of the library, and the linker would then leave it out.
        exported_linker_flags = ["-Wl,--no-as-needed"],
        link_style = "static_pic",
        local_linker_flags = LINKOPTS + linkopts,
        preferred_linkage = "shared",
        soname = soname(get_cell_name(), package_name(), name),
        **kwargs
    )

def shared_library_import(name, attrs, library, headers):
    """Declares `:NAME`, a C++ library that offers the headers and makes its dependents load the shared library.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      library: The name of the `shared_library`.
      headers: The label of each header, by its path in the package.
    """
    native.filegroup(name = name + "/public", srcs = by_path_in_cell(headers), **attrs.private)
    root = "$(location :%s/public)" % name
    package = root + "/" + package_name().replace("$(", "\\$(")
    native.cxx_library(
        name = name,
        exported_deps = [":" + library],
        # Only includes in quotes search these. Otherwise the header of a `math.yaml` would hide <math.h>.
        exported_preprocessor_flags = ["-iquote", package, "-iquote", root],
        **attrs.common
    )
