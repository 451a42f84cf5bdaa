"""Compiles the Python bindings."""

load("//rules/buck/private/aten:add_on.bzl", "add_on_library")
load("//rules/private/aten_bindings:plan.bzl", "BINDINGS_COPTS")

def bindings_library(name, attrs, files, shared_deps):
    """Declares the target `:NAME_bindings` of `aten_library`.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      files: The result of `generate_bindings`.
      shared_deps: The libraries of every compile.
    """
    if not attrs.python_headers:
        fail("under Buck2, `python_bindings` needs `python_headers`: a library that offers <Python.h>")
    add_on_library(
        name = name + "_bindings",
        attrs = attrs,
        files = files,
        sources = list(files.sources),
        compile_deps = shared_deps + [attrs.python_headers],
        deps = [":%s_headers" % name, attrs.python_headers],
        copts = BINDINGS_COPTS,
    )
