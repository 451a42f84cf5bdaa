"""Links a shared library of registrations, and offers it to C++ rules.

Registering an operator twice aborts the process, so the registrations are never linked statically.
"""

load("//rules/buck/private/platforms:conditions.bzl", "by_linker")
load("//rules/private:flags.bzl", "LINKOPTS", "MACOS_LINKOPTS")
load("//rules/private:soname.bzl", "soname")
load(":compilation.bzl", "by_path_in_cell")
load(":settings.bzl", "CELL", "torch")
load(":system_headers.bzl", "is_system_header")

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
        # A program may name no symbol of the library, and Linux's linkers would then leave it out.
        exported_linker_flags = by_linker(elf = ["-Wl,--no-as-needed"], macos = []),
        link_style = "static_pic",
        local_linker_flags = by_linker(elf = LINKOPTS, macos = MACOS_LINKOPTS) + linkopts,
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

    # Buck2 gives exported flags to every compiler alike, and nvcc has no -iquote. So these are found through -I, where the
    # header of a `math.yaml` would hide <math.h>.
    by_either_path = headers | by_path_in_cell(headers)
    native.cxx_library(
        name = name,
        exported_deps = [":" + library],
        exported_headers = {path: file for path, file in by_either_path.items() if not is_system_header(path)},
        header_namespace = "",
        **attrs.common
    )
