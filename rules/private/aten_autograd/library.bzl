"""Generates and compiles ATen's autograd."""

load("//rules/private/aten:add_on_library.bzl", "add_on_library")
load(":sources.bzl", "generate_autograd", "tagged_manual")

def autograd_library(name, attrs, aten, shared_deps, aten_headers):
    """Declares the target `:NAME_autograd` of `aten_library`.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      aten: The result of `generate_aten`.
      shared_deps: The library with what every compile depends on.
      aten_headers: The library with ATen's public headers.

    Returns:
      The result of `generate_autograd`.
    """
    attrs = tagged_manual(attrs)
    autograd = generate_autograd(name, attrs, aten)
    add_on_library(
        name = name + "_autograd",
        attrs = attrs,
        files = autograd.files,
        sources = autograd.files.sources.keys(),
        compile_deps = [shared_deps],
        deps = [aten_headers],
    )
    return autograd
