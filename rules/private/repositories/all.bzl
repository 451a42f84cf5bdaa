"""The repositories that the rules need."""

load(":compiler.bzl", "compiler_repository")
load(":cuda.bzl", "cuda_repository")
load(":python.bzl", "python_repository")
load(":wheels.bzl", "wheels_repository")

def torchgen_repositories(
        *,
        python_interpreter = None,
        python_runtime = [],
        torch_requirements = None,
        cuda_path = "",
        executorch_requirements = None,
        executorch_export_requirements = None):
    """Declares the repositories. Each is fetched only when a build needs it.

    Args:
      python_interpreter: The label of a Python executable, 3.10 or newer, that is a source file. By default
        `$TORCHGEN_PYTHON`, or else `python3` on `PATH`.
      python_runtime: Labels of the other files that the interpreter needs, for remote execution.
      torch_requirements: The label of a file that pins torch, in pip's format. By default this project's pin.
      cuda_path: The CUDA toolkit's directory. By default `$CUDA_HOME`, or else found through `nvcc`.
      executorch_requirements: As `torch_requirements`, for ExecuTorch's headers and runtime.
      executorch_export_requirements: The same for the Python packages that export a model for ExecuTorch.
    """
    python = {"python_interpreter": python_interpreter} if python_interpreter else {}
    python_repository(name = "torchgen_python", python_runtime = python_runtime, **python)
    wheels_repository(
        name = "torchgen_packages",
        layout = "packages",
        requirements = Label("//third_party/python:requirements.txt"),
        build_files = {Label("//third_party/python:packages.BUILD.bazel"): "BUILD.bazel"},
        **python
    )
    wheels_repository(
        name = "torchgen_torch",
        layout = "torch",
        requirements = torch_requirements or Label("//third_party/torch:requirements.txt"),
        build_files = {
            Label("//third_party/torch:aten.BUILD.bazel"): "aten/BUILD.bazel",
            Label("//third_party/torch:torch.BUILD.bazel"): "BUILD.bazel",
        },
        **python
    )
    compiler_repository(name = "torchgen_compiler")
    cuda_repository(name = "torchgen_cuda", path = cuda_path)
    wheels_repository(
        name = "torchgen_cuda_libraries",
        layout = "cuda_headers",
        requirements = Label("//third_party/cuda:requirements.txt"),
        build_files = {Label("//third_party/cuda:libraries.BUILD.bazel"): "BUILD.bazel"},
        **python
    )
    wheels_repository(
        name = "torchgen_executorch",
        layout = "executorch",
        requirements = executorch_requirements or Label("//third_party/executorch:requirements.txt"),
        build_files = {Label("//third_party/executorch:executorch.BUILD.bazel"): "BUILD.bazel"},
        **python
    )
    wheels_repository(
        name = "torchgen_executorch_export",
        layout = "executorch_export",
        requirements = executorch_export_requirements or Label("//third_party/executorch:export_requirements.txt"),
        build_files = {Label("//third_party/executorch:export.BUILD.bazel"): "BUILD.bazel"},
        **python
    )
