"""Generates and compiles ATen's autograd."""

load("//rules/private/aten_autograd:plan.bzl", "plan_autograd")
load(":sources.bzl", "generate_autograd")

def autograd_library(name, attrs, aten, flags, deps):
    """Declares the target `:NAME_autograd` of `aten_library`.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      aten: The result of `generate_aten`.
      flags: The flags of every compile. Each source also gets the include roots of the autograd headers that it reads.
      deps: The libraries of every compile.
    """
    plan = plan_autograd(attrs)
    files = generate_autograd(name, attrs, plan, aten)
    include_flags = {header: "-I$(location %s)" % root for header, root in files.roots.items()}
    compiles = []
    for source, headers in plan.sources.items():
        compiles.append((files.sources[source], [include_flags[header] for header in headers] + flags))

    objects = name + "_autograd/compile"
    native.cxx_library(
        name = objects,
        srcs = compiles,
        deps = deps,
        link_whole = True,
        preferred_linkage = "static",
        **attrs.private
    )
    native.cxx_library(
        name = name + "_autograd",
        exported_preprocessor_flags = list(include_flags.values()),
        exported_deps = [":" + objects, ":%s_headers" % name],
        **attrs.common
    )
