"""Offers `torchgen_repositories` as a module extension."""

load(":all.bzl", "torchgen_repositories")
load(":attributes.bzl", "TORCHGEN_REPOSITORIES")

_DECLARED = TORCHGEN_REPOSITORIES.attributes

_TYPES = {
    "cuda_path": attr.string,
    "executorch_export_requirements": attr.label,
    "executorch_requirements": attr.label,
    "other_torches": attr.label_keyed_string_dict,
    "python_interpreter": attr.label,
    "python_runtime": attr.label_list,
    "torch": attr.label,
    "torch_requirements": attr.label,
}

def _torchgen_impl(module_ctx):
    # A build has one Python, one torch and one toolkit, so only the root module chooses them.
    settings = {}
    for module in module_ctx.modules:
        if module.is_root and module.tags.configure:
            if len(module.tags.configure) > 1:
                fail("torchgen.configure may be called only once")
            settings = {name: getattr(module.tags.configure[0], name) for name in _DECLARED}
    torchgen_repositories(**settings)

    # What is fetched depends on the machine, so it has no place in a lock file.
    return module_ctx.extension_metadata(reproducible = True)

_configure = tag_class(
    attrs = {name: _TYPES[name](doc = attribute.doc) for name, attribute in _DECLARED.items()},
    doc = "Takes the arguments of `torchgen_repositories`.",
)

torchgen = module_extension(
    implementation = _torchgen_impl,
    tag_classes = {"configure": _configure},
    doc = "Declares the repositories that the rules need.",
)
