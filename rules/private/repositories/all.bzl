"""Declares the repositories that the rules need."""

load("//rules/private:attributes.bzl", "attribute_values")
load(":attributes.bzl", "TORCHGEN_REPOSITORIES")
load(":compiler.bzl", "compiler_repository")
load(":cuda.bzl", "INSTALL_THE_LIBRARIES", "cuda_repository")
load(":hub.bzl", "hub_torch_repository")
load(":python.bzl", "python_repository")
load(":wheels.bzl", "wheels_repository")

def torchgen_repositories(**kwargs):
    """Declares the repositories that the rules need, and chooses Python, torch, CUDA and ExecuTorch.

    In `WORKSPACE`, call it yourself:

    ```starlark
    load("@rules_torchgen//rules:repositories.bzl", "torchgen_repositories")

    torchgen_repositories(torch = "@pypi//torch")
    ```

    In `MODULE.bazel`, the extension `torchgen` calls it for you. The root module may give the same attributes to the
    extension's `configure`, once:

    ```starlark
    torchgen = use_extension("@rules_torchgen//rules:extensions.bzl", "torchgen")
    torchgen.configure(torch = "@pypi//torch")
    ```

    [The set-up guide](rules.md#repositories) lists the repositories and their targets.
    """
    _declare_repositories(struct(**attribute_values(TORCHGEN_REPOSITORIES, kwargs)))

def _torch_repository(name, requirements):
    wheels_repository(
        name = name,
        layout = "torch",
        requirements = requirements,
        build_files = {
            Label("//third_party/torch:aten.BUILD.bazel"): "aten/BUILD.bazel",
            Label("//third_party/torch:torch.BUILD.bazel"): "BUILD.bazel",
        },
    )

def _declare_repositories(attrs):
    python_repository(
        name = "torchgen_python",
        python_interpreter = attrs.python_interpreter,
        python_runtime = attrs.python_runtime,
    )
    wheels_repository(
        name = "torchgen_packages",
        layout = "packages",
        requirements = Label("//third_party/python:requirements.txt"),
        build_files = {Label("//third_party/python:packages.BUILD.bazel"): "BUILD.bazel"},
    )
    if attrs.torch and attrs.torch_requirements:
        fail("`torch` and `torch_requirements` both choose the torch of the build; give only one of them")
    if attrs.torch:
        hub_torch_repository(name = "torchgen_torch", library = attrs.torch)
    else:
        requirements = attrs.torch_requirements or Label("//third_party/torch:requirements.txt")
        _torch_repository("torchgen_torch", requirements)
    for requirements, name in attrs.other_torches.items():
        _torch_repository(name, requirements)
    compiler_repository(name = "torchgen_compiler")
    cuda_repository(name = "torchgen_cuda", path = attrs.cuda_path)
    wheels_repository(
        name = "torchgen_cuda_libraries",
        advice = INSTALL_THE_LIBRARIES,
        layout = "cuda_headers",
        requirements = Label("//third_party/cuda:requirements.txt"),
        build_files = {Label("//third_party/cuda:libraries.BUILD.bazel"): "BUILD.bazel"},
    )
    wheels_repository(
        name = "torchgen_executorch",
        layout = "executorch",
        requirements = attrs.executorch_requirements or Label("//third_party/executorch:requirements.txt"),
        build_files = {Label("//third_party/executorch:executorch.BUILD.bazel"): "BUILD.bazel"},
    )
    wheels_repository(
        name = "torchgen_executorch_export",
        layout = "executorch_export",
        requirements = attrs.executorch_export_requirements or Label("//third_party/executorch:export_requirements.txt"),
        build_files = {Label("//third_party/executorch:export.BUILD.bazel"): "BUILD.bazel"},
    )
