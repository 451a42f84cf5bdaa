"""Compiles the Python bindings."""

load("//rules/private/aten:add_on_library.bzl", "add_on_library")
load(":plan.bzl", "BINDINGS_COPTS")

_PYTHON_HEADERS = Label("//third_party/python:headers")

def bindings_library(name, attrs, files, shared_deps, aten_headers):
    """Declares the target `:NAME_bindings` of `aten_library`.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      files: The result of `generate_bindings`.
      shared_deps: The library with what every compile depends on.
      aten_headers: The library with ATen's public headers.
    """
    python = name + "/python_headers"
    native.alias(name = python, actual = attrs.python_headers or _PYTHON_HEADERS, **attrs.private)
    add_on_library(
        name = name + "_bindings",
        attrs = attrs,
        files = files,
        sources = files.sources.keys(),
        compile_deps = [shared_deps, python],
        deps = [aten_headers, python],
        copts = BINDINGS_COPTS,
    )
