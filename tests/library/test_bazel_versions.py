"""The examples against other releases of PyTorch, which are CUDA wheels."""

import subprocess
import sys
from importlib import metadata

import pytest

from tests.support.bazel.workspace import CACHED, ROOT, configured, workspace_in
from tests.support.skips import needs_nvcc

pytestmark = [pytest.mark.cpp, pytest.mark.slow]

CHECK = r"""
#include <ATen/ATen.h>
#include <ATen/functorch/BatchedFallback.h>
#include <ATen/functorch/BatchedTensorImpl.h>
#include <ATen/functorch/DynamicLayer.h>
#include <torch/version.h>
#include <cstdio>
#include "examples/quickstart/softclip.h"

int main() {
  using namespace at::functorch;
  const auto x = at::linspace(-4, 4, 200).view({2, 100}), smooth = (x / 2).tanh();
  const auto leaf = x.clone().requires_grad_(), y = myops::softclip(leaf, 2);
  y.sum().backward();

  setVmapFallbackEnabled(false);
  const auto level = initAndPushDynamicLayer(TransformType::Vmap, 2, RandomnessType::Error);
  const auto batched = myops::softclip(addBatchDim(x, 0, level), 2);
  popDynamicLayerAndDeleteMetadata();

  const auto close = [](const at::Tensor& a, const at::Tensor& b) { return at::allclose(a, b, 1e-5, 1e-5); };
  std::printf("%s: values %d, gradient %d, vmap %d\n", TORCH_VERSION, close(y, 2 * smooth),
              close(leaf.grad(), 1 - smooth * smooth), close(maybeGetBatchedImpl(batched)->value(), 2 * smooth));
}
"""
CHECK_TARGET = """
load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
cc_binary(name = "check", srcs = ["check.cpp"], copts = ["-std=c++20"], deps = [":myops"])
"""


def examples_for(version):
    files = {"MODULE.bazel": configured('torch_requirements = "//:torch.txt"'), "BUILD": ""}
    files["torch.txt"] = (ROOT / f"tests/support/other_versions/requirements-{version}.txt").read_text()
    for path in (path for name in ("quickstart", "ops") for path in (ROOT / "examples" / name).glob("*.*")):
        text = path.read_text()
        files[str(path.relative_to(ROOT))] = text.replace('load("//', 'load("@rules_torchgen//')
    return files


@pytest.fixture(scope="module")
def cuda_runtime(tmp_path_factory):
    """Enough for a C++ program. Importing such a torch would take gigabytes of NVIDIA's libraries."""
    folder = tmp_path_factory.mktemp("cuda_runtime")
    requirements = ROOT / "tests/support/other_versions/requirements-cuda-runtime.txt"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "-r", requirements, "-t", folder], check=True
    )
    return folder / "nvidia/cu13/lib"


@pytest.mark.parametrize("version", ["2.11.0", "2.16.0"])
def test_the_quickstart_runs_at_either_end_and_refuses_another_torch(tmp_path, version, cuda_runtime):
    files = examples_for(version) | {"examples/quickstart/check.cpp": CHECK}
    files["examples/quickstart/BUILD.bazel"] += CHECK_TARGET
    with workspace_in(tmp_path, files, CUDA_HOME=str(tmp_path / "none")) as workspace:
        workspace.build(CACHED, "//examples/quickstart:myops_py", "//examples/quickstart:check")
        folder = workspace.root / "bazel-bin/examples/quickstart"
        assert [path.name for path in folder.glob("*.so")] == ["libmyops.so"]
        output = subprocess.check_output([folder / "check"], env={"LD_LIBRARY_PATH": str(cuda_runtime)}, text=True)
        done = subprocess.run([sys.executable, "-B", "-c", "import myops"], cwd=folder, capture_output=True, text=True)
    assert output == f"{version}: values 1, gradient 1, vmap 1\n"
    assert done.returncode == 1
    message = done.stderr.partition("ImportError: ")[2]
    assert all(each.rpartition(".")[0] in message for each in (version, metadata.version("torch"))), done.stderr


@needs_nvcc
def test_the_cuda_halves_link_against_the_cuda_wheel(tmp_path):
    with workspace_in(tmp_path, examples_for("2.14.1")) as workspace:
        # The small example is compiled for all of the wheel's GPUs.
        for example, architectures in {"quickstart": [], "ops": ["--@rules_torchgen//rules/cuda:archs=sm_90"]}.items():
            workspace.build(CACHED, *architectures, f"//examples/{example}:myops_py")
            library = workspace.root / f"bazel-bin/examples/{example}/libmyops_cuda.so"
            report = subprocess.check_output(["readelf", "--dynamic", "--sections", library], text=True)
            assert all(word in report for word in (".nv_fatbin", "libtorch_cuda.so", f"libexamples.{example}.myops.so"))


def test_the_newest_wheels_stubs_are_generated(tmp_path):
    files = examples_for("2.16.0")
    files["aten/BUILD"] = 'load("@rules_torchgen//rules:generate.bzl", "aten_sources")\naten_sources(name = "aten")\n'
    with workspace_in(tmp_path, files) as workspace:
        workspace.build("//aten:aten/src/NativeAotStubs.cpp")
        text = (workspace.root / "bazel-bin/aten/aten/src/NativeAotStubs.cpp").read_text()
    assert "DEFINE_DISPATCH(topk_aot_stub);" in text
