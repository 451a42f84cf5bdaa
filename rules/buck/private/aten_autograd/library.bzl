"""Generates and compiles ATen's autograd."""

load("//rules/buck/private/aten:add_on.bzl", "add_on_library")
load(":sources.bzl", "generate_autograd")

def autograd_library(name, attrs, aten, shared_deps):
    """Declares the target `:NAME_autograd` of `aten_library`.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      aten: The result of `generate_aten`.
      shared_deps: The libraries of every compile.
    """
    files = generate_autograd(name, attrs, aten)
    add_on_library(
        name = name + "_autograd",
        attrs = attrs,
        files = files,
        sources = list(files.sources),
        compile_deps = shared_deps,
        deps = [":%s_headers" % name],
    )
