"""A library on the stable ABI under real Bazel: its kernels are built once, and its glue once for each torch."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.support.bazel.small_library import call
from tests.support.bazel.workspace import CACHED, MODULE, ROOT, workspace_in

pytestmark = [pytest.mark.cpp, pytest.mark.slow]

OTHER = "2.14.1"
LIBRARY = {
    "name": "ops",
    "module": "mine._ops",
    "namespace": "mine",
    "ops": ["ops.yaml"],
    "derivatives": "derivatives.yaml",
    "srcs": ["kernel.cpp"],
    "glue_srcs": ["rule.cpp"],
    "copts": ["-O0"],
    "stable_abi": "2.11",
    "glue_torches": ["@rules_torchgen//third_party/torch", "@other_torch//"],
}
PROGRAM = """
load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
cc_binary(name = "main", srcs = ["main.cpp"], copts = ["-std=c++20"], deps = [":ops_glue"])
"""
FILES = {
    "MODULE.bazel": f"""{MODULE}
torchgen = use_extension("@rules_torchgen//rules:extensions.bzl", "torchgen")
torchgen.configure(other_torches = {{"//:other.txt": "other_torch"}})
use_repo(torchgen, "other_torch")
""",
    "other.txt": (ROOT / f"tests/support/other_versions/requirements-{OTHER}.txt").read_text(),
    "BUILD": PROGRAM + call("torch_op_library", LIBRARY),
    "ops.yaml": """\
- func: square(Tensor self) -> Tensor
  dispatch: {CPU: square_cpu}
  results: [{like: self}]
  vmap: square_batched
""",
    "derivatives.yaml": "- name: square\n  self: 2 * grad * self\n  result: auto_element_wise\n",
    "kernel.cpp": """
#include <torch/csrc/stable/ops.h>
#include "ops_native.h"
torch::stable::Tensor mine::native::square_cpu(const torch::stable::Tensor& self) {
  const auto result = torch::stable::clone(torch::stable::contiguous(self));
  double* data = result.mutable_data_ptr<double>();
  for (int64_t i = 0; i < result.numel(); ++i) data[i] *= data[i];
  return result;
}
""",
    "rule.cpp": """
#include "ops_native.h"
std::tuple<at::Tensor, std::optional<int64_t>> mine::native::square_batched(
    const at::Tensor& x, std::optional<int64_t> dim) {
  return {mine::square(x), dim};
}
""",
    "main.cpp": """
#include <ATen/ops/full.h>
#include <cstdio>
#include "ops.h"
int main() {
  const auto x = at::full({}, 3, at::kDouble).requires_grad_();
  mine::square(x).backward();
  std::printf("gradient %g\\n", x.grad().item<double>());
}
""",
}
CHECK = """
import torch
from mine._ops import square
x = torch.tensor([1.0, -3.0], dtype=torch.float64, requires_grad=True)
print(square(x).tolist(), torch.autograd.gradcheck(square, x, check_forward_ad=True), torch.vmap(square)(x).tolist())
"""


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with workspace_in(tmp_path_factory.mktemp("stable_abi"), FILES) as made:
        yield made


def test_the_wheels_files_have_stable_kernels_and_glue_for_both_torches(workspace, tmp_path):
    workspace.build(CACHED, "//:ops_wheel_files", "//:ops_torch_requirement")
    assert (workspace.root / "bazel-bin/ops/requirements.txt").read_text() == "torch>=2.11\n"
    package = tmp_path / "mine"
    package.mkdir()
    for path in workspace.succeed("cquery", "--output=files", "//:ops_wheel_files").splitlines():
        shutil.copy(workspace.root / path, package)
    assert len(list(package.glob("*.so"))) == 3

    needed = subprocess.check_output(["nm", "-uDC", package / "libmine._ops.so"], text=True)
    assert "aoti_torch_" in needed and not re.search(r"\b(at|c10|torch)::", needed)
    assert f"built for {OTHER}".encode() in (package / "libmine._ops_glue_other_torch.so").read_bytes()
    output = subprocess.check_output([sys.executable, "-c", CHECK], cwd=tmp_path, text=True)
    assert output == "[1.0, 9.0] True [1.0, 9.0]\n"


def test_a_program_gets_derivatives_from_the_glue(workspace):
    assert "gradient 6" in workspace.succeed("run", "//:main")
