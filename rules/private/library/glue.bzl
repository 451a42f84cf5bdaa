"""Compiles and links the glue of a library on the stable ABI, once for each torch that it names."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("//rules/private:compilation.bzl", "op_objects")
load("//rules/private:linking.bzl", "shared_library", "shared_library_import")
load(":plan.bzl", "sources_of_kind")
load(":stable_abi.bzl", "plan_glue")

# `glue_torches` always spells it this way, even in a workspace that knows these rules by another name.
_OWN_TORCH = "@rules_torchgen//third_party/torch"
_OWN_TORCH_TARGETS = [Label("//third_party/torch:headers"), Label("//third_party/torch:libraries")]
_SUPPORT_HEADERS = Label("//rules/support:headers")

def glue_libraries(name, attrs, plan):
    """Declares `:NAME_glue` and each `:libNAME_glue*.so`.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      plan: The result of `plan_op_library`.

    Returns:
      The names of the shared libraries. There are none without `stable_abi`.
    """
    glues = plan_glue(attrs, plan.module, own_torch = _OWN_TORCH)
    if glues:
        # This passes `deps` on, but for the `alwayslink` libraries. The kernels' library has those already.
        shared_library_import(name = name + "/glue_deps", deps = attrs.deps, **attrs.private)
    return [_glue_library(attrs, plan, glue) for glue in glues]

def _glue_library(attrs, plan, glue):
    inner = attrs.name + "/" + glue.library
    torch = [glue.torch + ":headers", glue.torch + ":libraries"]
    if glue.is_for_own_torch:
        torch = _OWN_TORCH_TARGETS
    cc_library(name = inner + "/torch", deps = [_SUPPORT_HEADERS] + torch, **attrs.private)

    # Its own torch comes first, so that its headers hide those of another torch which `deps` may bring.
    deps = [inner + "/torch", attrs.name + "/glue_deps"]
    op_objects(
        name = inner + "/compile",
        generated_srcs = [plan.paths[file] for file in sources_of_kind(plan, "glue")],
        generated_hdrs = [plan.paths[file] for file in plan.headers],
        srcs = attrs.glue_srcs,
        needs_declarations = False,
        hdrs = attrs.hdrs,
        deps = deps,
        copts = attrs.copts,
        **attrs.private
    )
    library = plan.module.folder + glue.library
    shared_library(name = library, srcs = [inner + "/compile"], deps = deps, linkopts = attrs.linkopts, **attrs.common)
    if glue.is_for_own_torch:
        shared_library_import(name = attrs.name + "_glue", libraries = [library], deps = [attrs.name], **attrs.common)
    return library
