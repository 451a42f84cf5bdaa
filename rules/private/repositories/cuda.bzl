"""Declares the repository of the machine's CUDA toolkit."""

load(":build_files.bzl", "write_build_file")

# `nvcc --dryrun` prints the toolkit's directory after this.
_TOP = "#$ TOP="

# PyTorch's CUDA headers include these, and a minimal toolkit lacks them.
_LIBRARY_HEADERS = ["cublas_v2.h", "cusolverDn.h", "cusparse.h"]

# The wheels in third_party/cuda/requirements.txt have those headers for this version of CUDA.
_VERSION_OF_THE_WHEELS = 13

INSTALL_THE_LIBRARIES = (
    "PyTorch's CUDA headers need those of cuBLAS, cuSOLVER and cuSPARSE, and the CUDA toolkit lacks some of them. " +
    "Install them into it: NVIDIA's packages are libcublas-dev, libcusolver-dev and libcusparse-dev, with the " +
    "toolkit's version at the end. To build without CUDA, set CUDA_HOME or `cuda_path` to an empty folder."
)

def _toolkit_of(repository_ctx, nvcc):
    """Asks nvcc where it lives, since it may be a wrapper script. Returns None if it does not say."""
    if nvcc.exists:
        for line in repository_ctx.execute([nvcc, "--dryrun", "-c", "probe.cu"]).stderr.splitlines():
            if line.startswith(_TOP):
                return repository_ctx.path(line.removeprefix(_TOP).strip())
    return None

def _find_toolkit(repository_ctx):
    """Returns the directory in which the toolkit should be. It may have no toolkit."""

    # If the user names a directory, no other is tried. So naming an empty one turns CUDA off.
    chosen = repository_ctx.attr.path or repository_ctx.getenv("CUDA_HOME")
    if chosen:
        directory = repository_ctx.workspace_root.get_child(chosen)  # An absolute path stays as it is.
        repository_ctx.watch(directory.get_child("bin/nvcc"))
        return _toolkit_of(repository_ctx, directory.get_child("bin/nvcc")) or directory
    repository_ctx.getenv("PATH")  # Reading PATH makes Bazel search again when it changes.
    nvcc = repository_ctx.which("nvcc")
    if nvcc:
        # Run through a link, nvcc does not find its toolkit. But a link to a wrapper such as ccache needs its name.
        toolkit = _toolkit_of(repository_ctx, nvcc) or _toolkit_of(repository_ctx, nvcc.realpath)
        if toolkit:
            return toolkit
    return repository_ctx.path("/usr/local/cuda")

def _major_version(repository_ctx, toolkit):
    """Reads a line such as `#define CUDART_VERSION 13000`."""
    header = repository_ctx.read(toolkit.get_child("include/cuda_runtime_api.h"))
    return int(header.partition("#define CUDART_VERSION")[2].partition("\n")[0].strip()) // 1000

def _library_headers(repository_ctx, toolkit):
    """Returns the targets that bring the headers which the toolkit lacks."""
    headers = [toolkit.get_child("include", name) for name in _LIBRARY_HEADERS]
    for header in headers:
        repository_ctx.watch(header)
    missing = [str(header) for header in headers if not header.exists]
    if not missing:
        return []
    if _major_version(repository_ctx, toolkit) == _VERSION_OF_THE_WHEELS:
        return ["@torchgen_cuda_libraries//:headers"]

    # In a package of its own, the error stops only a build that needs the headers.
    message = "there is no {}. {}".format(" or ".join(missing), INSTALL_THE_LIBRARIES)
    write_build_file(repository_ctx, "missing/BUILD.bazel", repository_ctx.attr._missing_build_file, {'"%{message}"': message})
    return ["//missing:headers"]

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

    extra_headers = _library_headers(repository_ctx, toolkit)
    write_build_file(repository_ctx, "BUILD.bazel", repository_ctx.attr._build_file, {'["%{libraries}"]': extra_headers})

cuda_repository = repository_rule(
    implementation = _cuda_repository_impl,
    attrs = {
        "path": attr.string(doc = "The toolkit's directory."),
        "_absent_build_file": attr.label(default = "//third_party/cuda:absent.BUILD.bazel"),
        "_build_file": attr.label(default = "//third_party/cuda:cuda.BUILD.bazel"),
        "_missing_build_file": attr.label(default = "//third_party/cuda:missing_headers.BUILD.bazel"),
    },
    configure = True,
    doc = "Links in the CUDA toolkit. Without one, its targets and all that depend on them are incompatible.",
)
