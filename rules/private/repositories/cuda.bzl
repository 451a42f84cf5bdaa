"""Declares the repository of the machine's CUDA toolkit."""

load(":build_files.bzl", "write_build_file")

# `nvcc --dryrun` prints the toolkit's directory after this.
_TOP = "#$ TOP="

# PyTorch's CUDA headers include these, and a minimal toolkit lacks them.
_LIBRARY_HEADERS = ["cublas_v2.h", "cusolverDn.h", "cusparse.h"]

def _find_toolkit(repository_ctx):
    """Returns the directory in which the toolkit should be. It may have no toolkit."""

    # If the user names a directory, no other is tried. So naming an empty one turns CUDA off.
    chosen = repository_ctx.attr.path or repository_ctx.getenv("CUDA_HOME")
    if chosen:
        return repository_ctx.path(chosen)
    repository_ctx.getenv("PATH")  # Reading PATH makes Bazel search again when it changes.
    nvcc = repository_ctx.which("nvcc")
    if nvcc:
        # It may be a wrapper script, so ask it where it lives.
        for line in repository_ctx.execute([nvcc, "--dryrun", "-c", "probe.cu"]).stderr.splitlines():
            if line.startswith(_TOP):
                return repository_ctx.path(line.removeprefix(_TOP).strip())
    return repository_ctx.path("/usr/local/cuda")

def _cuda_repository_impl(repository_ctx):
    toolkit = _find_toolkit(repository_ctx)
    nvcc = toolkit.get_child("bin/nvcc")
    repository_ctx.watch(nvcc)
    if not nvcc.exists or not toolkit.get_child("include/cuda_runtime.h").exists:
        write_build_file(repository_ctx, "BUILD.bazel", repository_ctx.attr._absent_build_file)
        return

    for name in ["bin", "include", "nvvm"]:
        repository_ctx.symlink(toolkit.get_child(name), name)
    lib = "lib64" if toolkit.get_child("lib64").exists else "lib"
    repository_ctx.symlink(toolkit.get_child(lib), "lib")

    extra_headers = []
    if not all([toolkit.get_child("include", name).exists for name in _LIBRARY_HEADERS]):
        extra_headers = ["@torchgen_cuda_libraries//:headers"]
    write_build_file(repository_ctx, "BUILD.bazel", repository_ctx.attr._build_file, {'["%{libraries}"]': extra_headers})

cuda_repository = repository_rule(
    implementation = _cuda_repository_impl,
    attrs = {
        "path": attr.string(doc = "The toolkit's directory."),
        "_absent_build_file": attr.label(default = "//third_party/cuda:absent.BUILD.bazel"),
        "_build_file": attr.label(default = "//third_party/cuda:cuda.BUILD.bazel"),
    },
    configure = True,
    doc = "Links in the CUDA toolkit. Without one, its targets and all that depend on them are incompatible.",
)
