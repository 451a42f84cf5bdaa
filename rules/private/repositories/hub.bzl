"""Declares the repository of a torch that the user's workspace has already."""

load(":build_files.bzl", "write_build_file")

def _hub_torch_repository_impl(repository_ctx):
    attrs = repository_ctx.attr
    write_build_file(repository_ctx, "BUILD.bazel", attrs._torch_build_file)
    write_build_file(repository_ctx, "aten/BUILD.bazel", attrs._aten_build_file, {'"%{library}"': str(attrs.library)})

hub_torch_repository = repository_rule(
    implementation = _hub_torch_repository_impl,
    attrs = {
        "library": attr.label(mandatory = True, doc = "A Python library that holds torch."),
        "_aten_build_file": attr.label(default = "//third_party/torch:hub_aten.BUILD.bazel"),
        "_torch_build_file": attr.label(default = "//third_party/torch:hub_torch.BUILD.bazel"),
    },
    doc = "Has the targets of an unpacked torch wheel, and no file of its own. It downloads nothing.",
)
