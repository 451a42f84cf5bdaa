"""How Bazel finds a CUDA toolkit and holds it against torch. The toolkits and the torch are small stand-ins."""

import os

import pytest

from tests.support.bazel.workspace import configured, workspace_in

pytestmark = pytest.mark.cpp

HEADERS = "@rules_torchgen//third_party/cuda:headers"
ARCHITECTURES = "@rules_torchgen//third_party/cuda:default_architectures"

NVCC = """#!/bin/sh
case "$1" in
  --version) echo "Cuda compilation tools, release {major}.0, V{major}.0.88" ;;
  --list-gpu-code) echo sm_80 sm_90 ;;
  --dryrun) [ -L "$0" ] || echo '#$ TOP={folder}/bin/..' >&2 ;;
esac
"""
FILES = {
    "MODULE.bazel": configured('torch = "//:torch"'),
    "BUILD": """
load("@rules_cc//cc:cc_library.bzl", "cc_library")
filegroup(name = "torch", srcs = glob(["site/**"]), visibility = ["//visibility:public"])
cc_library(name = "kernel", srcs = ["kernel.cpp"], deps = ["@rules_torchgen//third_party/cuda:headers"])
""",
    "kernel.cpp": "#include <cusparse.h>\n",
    "site/torch/include/torch/headeronly/version.h": "",
    "site/torch/include/ATen/cuda/CUDAConfig.h": '#define NVCC_FLAGS_EXTRA "-gencode;arch=compute_80,code=sm_80;'
    '-gencode;arch=compute_120,code=sm_120"',
    "site/torch/lib/libc10_cuda.so": "\0libcudart.so.13\0",
}


def write_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def make_toolkit(folder, major, *, is_minimal=False):
    write_program(folder / "bin/nvcc", NVCC.format(major=major, folder=folder))
    for name in ("include", "lib", "nvvm"):
        (folder / name).mkdir()
    for name in ("bin/crt/link.stub", "nvvm/bin/cicc", "nvvm/libdevice/libdevice.bc", f"lib/libcudart.so.{major}"):
        write_program(folder / name, "")
    (folder / "include/cuda_runtime_api.h").write_text(f"#define CUDART_VERSION  {major}000\n")
    for name in ("cuda_runtime.h", "cublas_v2.h", "cusolverDn.h"):
        (folder / "include" / name).touch()
    if not is_minimal:
        (folder / "include/cusparse.h").touch()
    return folder


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    files = FILES | {".bazelrc": "build --spawn_strategy=local\n"}
    with workspace_in(tmp_path_factory.mktemp("toolkits"), files, CUDA_HOME="") as made:
        yield made


def test_the_default_architectures_are_those_of_torch_that_nvcc_knows(workspace, tmp_path):
    workspace.build(f"--repo_env=CUDA_HOME={make_toolkit(tmp_path, 13)}", "//:kernel", ARCHITECTURES)
    (options,) = workspace.root.glob("bazel-bin/external/*/third_party/cuda/default_architectures.txt")
    assert options.read_text().split() == [
        "-gencode=arch=compute_80,code=sm_80",
        "-gencode=arch=compute_90,code=sm_90",
        "-gencode=arch=compute_90,code=compute_90",
    ]


@pytest.mark.parametrize("variable", ["CUDA_HOME", "PATH"])
def test_a_toolkit_of_another_version_is_refused_even_behind_a_wrapper(workspace, tmp_path, variable):
    toolkit = make_toolkit(tmp_path / "toolkit", 12)
    write_program(tmp_path / "bin/nvcc", f'#!/bin/sh\nexec {toolkit}/bin/nvcc "$@"\n')
    value = {"CUDA_HOME": tmp_path, "PATH": f"{tmp_path}/bin:{os.environ['PATH']}"}[variable]
    message = workspace.fail(f"--repo_env={variable}={value}", "//:kernel")
    assert "the CUDA toolkit has version 12, but torch was built with CUDA 13" in message
    assert "`cuda_path` or in CUDA_HOME" in message


def test_a_link_on_the_path_leads_to_its_toolkit(workspace, tmp_path):
    """Like the real nvcc, the stand-in names no toolkit when it is run through a link."""
    toolkit = make_toolkit(tmp_path / "toolkit", 12, is_minimal=True)
    (tmp_path / "nvcc").symlink_to(toolkit / "bin/nvcc")
    message = workspace.fail(f"--repo_env=PATH={tmp_path}:{os.environ['PATH']}", "--nobuild", HEADERS)
    assert f"there is no {toolkit}/include/cusparse.h" in message


def test_missing_headers_say_what_to_install_and_are_found_once_installed(workspace, tmp_path):
    home = f"--repo_env=CUDA_HOME={make_toolkit(tmp_path, 12, is_minimal=True)}"
    message = workspace.fail(home, "--nobuild", HEADERS)
    assert f"there is no {tmp_path}/include/cusparse.h" in message
    assert "libcusparse-dev" in message
    (tmp_path / "include/cusparse.h").touch()
    workspace.succeed("build", home, "--nobuild", HEADERS)


def test_headers_that_pip_cannot_get_say_what_to_install(workspace, tmp_path):
    home = f"--repo_env=CUDA_HOME={make_toolkit(tmp_path, 13, is_minimal=True)}"
    message = workspace.fail(home, "--repo_env=PIP_NO_INDEX=1", f"--repo_env=PIP_FIND_LINKS={tmp_path}", HEADERS)
    assert "No matching distribution found for nvidia-" in message
    assert "libcusparse-dev" in message
