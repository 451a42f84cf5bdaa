"""ATen's CUDA library, generated for a CUDA build of PyTorch and linked against it."""

import subprocess

import pytest

from tests.support.bazel.workspace import ROOT, configured, workspace_in
from tests.support.skips import needs_nvcc

BUILD = """
load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_torchgen//rules:defs.bzl", "aten_library")

aten_library(name = "aten", ufunc_deps = [":ufuncs"])

cc_library(name = "ufuncs", hdrs = ["ATen/native/ufunc/add.h"], includes = ["."])

cc_binary(
    name = "linked",
    linkopts = ["-Wl,-z,defs"],
    linkshared = True,
    deps = [
        ":aten_CUDA",
        "@rules_torchgen//third_party/cuda:runtime",
        "@rules_torchgen//third_party/torch:cuda_libraries",
    ],
)
"""


@pytest.mark.slow
@pytest.mark.cpp
@needs_nvcc
def test_every_symbol_resolves_against_the_cuda_wheel(tmp_path):
    files = {
        "MODULE.bazel": configured('torch_requirements = "//aten:torch.txt"'),
        "aten/BUILD": BUILD,
        "aten/torch.txt": "torch==2.14.1\n",
        "aten/ATen/native/ufunc/add.h": (ROOT / "examples/aten/ATen/native/ufunc/add.h").read_text(),
    }
    with workspace_in(tmp_path, files) as workspace:
        workspace.succeed("build", "--@rules_torchgen//rules/cuda:archs=sm_90", "//aten:linked")
        library = workspace.root / "bazel-bin/aten/liblinked.so"
        symbols = subprocess.check_output(["nm", "--demangle", "--defined-only", library], text=True)
        assert "at::cuda::add(" in symbols
        assert "structured_ufunc_add_CUDA::impl(" in symbols
