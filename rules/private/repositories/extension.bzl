"""The module extension around `torchgen_repositories`."""

load(":all.bzl", "torchgen_repositories")

_SETTINGS = {
    "cuda_path": attr.string(doc = "The CUDA toolkit's directory."),
    "executorch_export_requirements": attr.label(doc = "A file that pins the packages that export for ExecuTorch."),
    "executorch_requirements": attr.label(doc = "A file that pins ExecuTorch's runtime, in pip's format."),
    "python_interpreter": attr.label(doc = "A Python executable that is a source file."),
    "python_runtime": attr.label_list(doc = "The other files that the interpreter needs, for remote execution."),
    "torch_requirements": attr.label(doc = "A file that pins torch, in pip's format."),
}

def _torchgen_impl(module_ctx):
    # A build has one Python, one torch and one toolkit, so only the root module chooses.
    tags = [tag for module in module_ctx.modules if module.is_root for tag in module.tags.configure]
    if len(tags) > 1:
        fail("torchgen.configure may be called only once")
    torchgen_repositories(**{name: getattr(tag, name) for tag in tags for name in _SETTINGS})

    # What is fetched depends on the machine, so it has no place in a lock file.
    return module_ctx.extension_metadata(reproducible = True)

torchgen = module_extension(
    implementation = _torchgen_impl,
    tag_classes = {"configure": tag_class(attrs = _SETTINGS, doc = "The arguments of `torchgen_repositories`.")},
    doc = "Declares the repositories that the rules need.",
)
