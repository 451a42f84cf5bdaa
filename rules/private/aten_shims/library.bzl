"""Generates and compiles AOTInductor's C shims."""

load("//rules/private/aten:add_on_library.bzl", "add_on_library")
load(":plan.bzl", "plan_shims")
load(":sources.bzl", "generate_shims")

def shim_libraries(name, attrs, aten_plan, aten, shared_deps):
    """Declares the targets `:NAME_shims_<Key>` of `aten_library`.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      aten_plan: The result of `plan_aten`.
      aten: The result of `generate_aten`.
      shared_deps: The library with what every compile depends on.
    """
    plan = plan_shims(attrs, aten_plan)
    files = generate_shims(name, attrs, plan, aten)
    for key, sources in plan.sources_by_key.items():
        add_on_library(
            name = "{}_shims_{}".format(name, key),
            attrs = attrs,
            files = files,
            sources = sources,
            compile_deps = [shared_deps],
            deps = [shared_deps],
        )
