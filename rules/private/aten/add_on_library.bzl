"""Compiles the files that `generate_add_on` declares."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("//rules/private:flags.bzl", "STANDARD")
load("//rules/private:objects.bzl", "cc_object")

def add_on_library(*, name, attrs, files, sources, compile_deps, deps, copts = []):
    """Declares a library of some sources of an add-on, which also offers the add-on's public headers.

    Args:
      name: The library's name.
      attrs: The macro's attributes.
      files: The result of `generate_add_on`.
      sources: The names of the sources.
      compile_deps: The libraries of hand-written headers that the sources include.
      deps: The library's own dependencies.
      copts: Options for the compiler, which come before the macro's.
    """
    objects = {source: "{}/compile/{}".format(name, source) for source in sources}
    for source, target in objects.items():
        cc_object(
            name = target,
            src = files.sources[source],
            header_sets = files.header_sets[source],
            deps = compile_deps,
            local_defines = ["AT_PER_OPERATOR_HEADERS"],
            copts = STANDARD + copts + attrs.copts,
            **attrs.private
        )
    cc_library(
        name = name,
        srcs = objects.values(),
        hdrs = files.headers,
        strip_include_prefix = files.include_root,
        deps = deps,
        alwayslink = True,
        linkstatic = True,
        **attrs.common
    )
