"""The stubs that `torch/_native/ops/*/aot.py` declare, from torch 2.15 on."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.aten.test_slices import plan_command
from tests.support.libraries import write_files
from tests.support.trees import ATEN, ATEN_IN_WHEEL, ROOT, contents, other_torch, run_aten, source_tree
from torchgen_lib.cli.build_steps import main as build

OPERATORS = """
- func: blend(Tensor self, int steps) -> Tensor
  structured_delegate: blend.out
- func: blend.out(Tensor self, int steps, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch: {"CPU, CUDA": blend_out}
- func: halves.even(Tensor self) -> (Tensor, Tensor)
  dispatch: {CUDA: halves}
"""
TEMPLATES = {
    "NativeAotStubs.h": "${native_aot_stub_declarations}\n",
    "NativeAotStubs.cpp": "#include <ATen/NativeAotStubs.h>\n${native_aot_stub_definitions}\n",
}
BLEND = 'ATEN_OP = "blend"\nDISPATCH_KEY = "CUDA"\n'
SEVERAL = """
from types import SimpleNamespace
def declarations():
    return [SimpleNamespace(ATEN_OP="halves.even", DISPATCH_KEY="CUDA", STRUCTURED=False, UNCONDITIONAL=True)]
"""


@pytest.fixture
def source(tmp_path):
    """ATen's folder in a checkout that declares two stubs."""
    folder = tmp_path / "aten/src/ATen"
    write_files(shutil.copytree(ATEN / "templates", folder / "templates"), TEMPLATES)
    for name, text in {"blend": BLEND, "halves": SEVERAL}.items():
        (tmp_path / "torch/_native/ops" / name).mkdir(parents=True)
        (tmp_path / "torch/_native/ops" / name / "aot.py").write_text(text)
    return source_tree(folder, OPERATORS)


def files_with_stubs(folder):
    return sorted(name for name, data in contents(folder).items() if b"_aot_stub" in data)


def test_a_checkouts_stubs_are_found_and_asked_on_their_key(source, tmp_path):
    assert run_aten(source, tmp_path / "out") == 0
    assert files_with_stubs(tmp_path / "out") == ["NativeAotStubs.cpp", "NativeAotStubs.h", "RegisterCUDA_0.cpp"]
    header = (tmp_path / "out/NativeAotStubs.h").read_text()
    assert re.findall(r"using (\w+) = bool \(\*\)\((.*)\);", header) == [
        ("blend_aot_fn", "const at::Tensor & self, int64_t steps, const at::Tensor & out"),
        ("halves_even_aot_fn", "const at::Tensor & self, ::std::tuple<at::Tensor,at::Tensor> & aot_result"),
    ]
    assert run_aten(source, tmp_path / "out", "--native-aot-ops-dir=") == 0
    assert files_with_stubs(tmp_path / "out") == []


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (BLEND.replace("blend", "blent"), "aot.py:1:1: error: 'blent' does not name one structured operator"),
        (BLEND.replace("CUDA", "cuda"), "aot.py:2:1: error: 'cuda' can have no stub"),
        (BLEND + "STRUCTURED = False", "aot.py:1:1: error: with `STRUCTURED = False`"),
        (BLEND + "UNCONDITIONAL = 1", "aot.py:3:1: error: UNCONDITIONAL must be True or False"),
        ("", "aot.py: error: a declaration needs ATEN_OP"),
        (SEVERAL, "error: 'halves.even' has a CUDA stub already"),
        ("1 / 0", "aot.py: error: cannot run this declaration: ZeroDivisionError"),
    ],
)
def test_a_faulty_declaration(text, fault, source, tmp_path, capsys):
    (tmp_path / "torch/_native/ops/blend/aot.py").write_text(text)
    assert (run_aten(source, tmp_path / "out"), contents(tmp_path / "out")) == (1, {})
    assert fault in capsys.readouterr().err


def test_the_rules_steps_must_be_given_the_declarations(source, tmp_path, capsys):
    templates = ["--templates", str(source / "templates")]
    plan = plan_command(source, tmp_path / "slices", [], *templates)
    assert build.main(plan) == 1
    assert "set `native_aot_ops`" in capsys.readouterr().err
    assert build.main([*plan, "--native-aot-ops", str(tmp_path / "torch/_native/ops")]) == 0
    assert run_aten(source, tmp_path / "cli", "--per-operator-headers", "--shards", "3") == 0
    sources = [name for name in files_with_stubs(tmp_path / "cli") if name.endswith(".cpp")]
    assert "NativeAotStubs.cpp" in sources and len(sources) > 1
    for name in sources:
        piece = str(tmp_path / "slices" / name.replace(".cpp", ".json"))
        assert build.main(["source", piece, *templates, "-o", str(tmp_path / name)]) == 0
        assert build.main(["headers", piece, *templates, "-d", str(tmp_path / "include" / name)]) == 0
        assert (tmp_path / name).read_text() == (tmp_path / "cli" / name).read_text()
        header = tmp_path / "include" / name / "ATen/NativeAotStubs.h"
        assert header.read_text() == (tmp_path / "cli/NativeAotStubs.h").read_text()


PROGRAM = r"""
#include <ATen/NativeAotStubs.h>
#include <ATen/Context.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/nonzero_cpu_dispatch.h>
#include <ATen/ops/topk_cpu_dispatch.h>
#include <cstdio>

namespace at::native {
// Each serves only some calls.
static bool fill_topk(const Tensor&, int64_t k, int64_t, bool, bool, const Tensor& values, const Tensor&) {
  return k == 2 && values.fill_(-1).defined();
}
static bool fill_nonzero(const Tensor& self, Tensor& result) {
  result = self.new_full({1}, -2);
  return self.numel() == 5;
}
DEFINE_DISPATCH(topk_aot_stub);
DEFINE_DISPATCH(nonzero_aot_stub);
REGISTER_ALL_CPU_DISPATCH(topk_aot_stub, &fill_topk)
REGISTER_ALL_CPU_DISPATCH(nonzero_aot_stub, &fill_nonzero)
}

int main() {
  const auto x = at::arange(5);
  const auto show = [](const at::Tensor& tensor) { std::printf("%d ", tensor.flatten()[0].item<int>()); };
  for (const bool allowed : {true, false}) {
    at::globalContext().setAllowNativeAot(allowed);
    show(std::get<0>(at::cpu::topk(x, 2)));
    show(std::get<0>(at::cpu::topk(x, 1)));
    show(at::cpu::nonzero(x));
    show(at::cpu::nonzero(x.slice(0, 0, 3)));
  }
}
"""


@pytest.mark.cpp
@pytest.mark.slow
def test_the_stubs_equal_the_newest_wheels_and_run_in_it(tmp_path):
    site = other_torch("2.16.0", "torch/lib/libc10.so", "torch/lib/libtorch_cpu.so", "torch/lib/libgomp")
    assert run_aten(site / ATEN_IN_WHEEL, tmp_path / "stock", "--generate", "headers") == 0
    headers = (tmp_path / "stock/NativeAotStubs.h", site / "torch/include/ATen/NativeAotStubs.h")
    ours, theirs = (re.findall(r"^(?:using|DECLARE).*", path.read_text(), re.M) for path in headers)
    assert ours == theirs != []

    for name, more in {"topk": "", "nonzero": "STRUCTURED = False\nUNCONDITIONAL = True"}.items():
        (tmp_path / "ops" / name).mkdir(parents=True)
        (tmp_path / "ops" / name / "aot.py").write_text(f'ATEN_OP = "{name}"\nDISPATCH_KEY = "CPU"\n{more}')
    flags = ["--per-operator-headers", "--shards", "CPU=1000", "--skip-dispatcher-op-registration"]
    assert run_aten(site / ATEN_IN_WHEEL, tmp_path / "ATen", *flags, "--native-aot-ops-dir", tmp_path / "ops") == 0
    shards = [name for name in files_with_stubs(tmp_path / "ATen") if name.startswith("Register")]
    assert len(shards) == 2
    (tmp_path / "main.cpp").write_text(PROGRAM)
    runtime = ["-r", ROOT / "tests/support/other_versions/requirements-cuda-runtime.txt", "-t", tmp_path / "cuda"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", *runtime], check=True)
    compiler = ["c++", "-std=c++20", "-DAT_PER_OPERATOR_HEADERS", "-I", tmp_path, "-isystem", site / "torch/include"]
    subprocess.run([*compiler, "-fsyntax-only", tmp_path / "ATen/NativeAotStubs.cpp"], check=True)
    sources = [tmp_path / "main.cpp", *(tmp_path / "ATen" / name for name in shards)]
    linking = ["-L", site / "torch/lib", "-ltorch_cpu", "-lc10", "-Wl,--allow-shlib-undefined", "-o", tmp_path / "main"]
    vector_units = ["-DHAVE_AVX2_CPU_DEFINITION", "-DHAVE_AVX512_CPU_DEFINITION"]
    subprocess.run([*compiler, *vector_units, *sources, *linking], check=True)
    environment = {"LD_LIBRARY_PATH": f"{site / 'torch/lib'}:{tmp_path / 'cuda/nvidia/cu13/lib'}"}
    assert subprocess.check_output([tmp_path / "main"], env=environment, text=True) == "-1 4 -2 1 4 4 -2 1 "
