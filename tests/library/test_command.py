"""Which files a library gets, and which of them an edit reaches. The Bazel tests in features/ and example/ run them."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.support.compiler import STRICT, compile_cpp
from tests.support.libraries import FEATURES, run_command, write_files
from tests.support.trees import ROOT, TAGS, contents
from torchgen_lib.cli.build_steps import main as build

EXAMPLES = ROOT / "examples/ops"


def generate(folder, output, *flags):
    assert run_command("library", folder, output, *flags, namespace="vec" if folder == FEATURES else "myops") == 0
    return {path: data for path, data in contents(output).items() if not path.startswith("include/")}


@pytest.mark.parametrize("shards", ["1", "3"])
@pytest.mark.parametrize("folder", [FEATURES, EXAMPLES], ids=["features", "examples"])
def test_slices_give_the_command_lines_files(folder, shards, tmp_path):
    expected = generate(folder, tmp_path / "cli", "--shards", shards, "--module", "module")
    plan = ["--namespace", "vec" if folder == FEATURES else "myops", "--module", "module", "--shards", shards]
    plan += ["--tags", TAGS, "--derivatives", folder / "derivatives.yaml", "-d", tmp_path / "slices"]
    plan += [w for p in sorted(folder.glob("*.yaml")) if p.stem != "derivatives" for w in ("--ops", p.stem, p)]
    plan += [word for path in sorted(folder.glob("*.h")) for word in ("--header", path.name, path)]
    assert build.main(["plan-library", *map(str, plan)]) == 0
    for piece in (tmp_path / "slices").iterdir():
        assert build.main(["source", str(piece), "-o", str(tmp_path / "build" / piece.stem)]) == 0
    assert contents(tmp_path / "build") == expected


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        ("rotary.yaml", "- func: apply_rotary(", "# A comment.\n\n- func:  apply_rotary( ", []),
        ("rotary.yaml", "in place.", "in situ.", ["myops.py", "myops.pyi"]),
        ("rotary.yaml", "CPU: apply_rotary_cpu", "CPU: other", ["rotary_native.h", "rotary_ops.cpp"]),
        ("rotary.yaml", "CUDA: apply_rotary_cuda", "CUDA: other", ["rotary_cuda.cpp", "rotary_native.h"]),
        ("derivatives.yaml", "self.softmax(dim)", "at::softmax(self, dim)", ["logmeanexp_autograd.cpp"]),
    ],
)
def test_what_an_edit_changes(file, old, new, changed, tmp_path):
    folder = shutil.copytree(EXAMPLES, tmp_path / "in")
    before = generate(folder, tmp_path / "before")
    text = (folder / file).read_text()
    assert old in text
    (folder / file).write_text(text.replace(old, new))
    after = generate(folder, tmp_path / "after")
    assert sorted(path for path in before if before[path] != after[path]) == changed


def test_a_source_includes_only_the_headers_that_it_needs(tmp_path):
    files = {
        "a.yaml": "- func: a(Tensor self) -> Tensor\n  ufunc_inner_loop: loop (Float)",
        "b.yaml": "- func: b(Tensor self) -> Tensor\n  dispatch: {CPU: kernel}",
        "c.yaml": "- func: c(Tensor self) -> Tensor",
        "derivatives.yaml": "- name: b\n  self: helper(myops::a(grad)).c()",
        "math.h": "#pragma once\ntemplate <class T> T loop(T self); // helper",
        "helpers.h": "at::Tensor helper(const at::Tensor& self);",
        "forward.h": "#ifndef FORWARD_H\n#define FORWARD_H\n#include <other/library.h>\n#endif\n",
    }
    generated = generate(write_files(tmp_path / "in", files), tmp_path / "out")
    included = {path: re.findall(r'#include "(.+)"', data.decode()) for path, data in generated.items()}
    assert included["a_ufunc.cpp"] == included["a_ufunc_cuda.cu"] == ["forward.h", "math.h"]
    assert included["b_autograd.cpp"] == ["b.h", "a.h", "forward.h", "helpers.h"]
    assert included["a_ops.cpp"] == ["a.h"]
    assert b"#include" not in generated["a_autograd.cpp"]


@pytest.mark.parametrize(
    ("formula", "needs"),
    [
        ("grad * (1 - self.square()) / static_cast<double>(self.numel()) // at::cos", []),
        ("myops::relu_(grad)", ["ops.h"]),
        ("myops::relu(grad, {}, sizes)", ["any_formulas.h", "ops.h"]),
        ("relu_(grad)", ["ops.h", "ATen/ops/relu.h", "any_formulas.h"]),
        ("at::relu(grad)", ["any_formulas.h", "ops.h"]),
        ("cos(grad)", ["any_formulas.h", "ops.h"]),
        ("grad.to(at::kFloat)", ["any_formulas.h", "ops.h"]),
        ("maybe_multiply(grad, 2)", ["any_formulas.h", "ops.h"]),
        ("grad.index({self})", ["any_formulas.h", "ops.h"]),
        ("grad * where.size()", ["any_formulas.h", "ops.h"]),
    ],
)
def test_only_a_formula_that_may_need_atens_functions_gets_them(formula, needs, tmp_path):
    ops = """
        - func: relu(Tensor self, Tensor?[] where, SymInt[] sizes) -> Tensor
          dispatch: {CPU: relu_cpu}
        - func: relu_(Tensor(a!) self) -> Tensor(a!)
    """
    files = {"ops.yaml": ops, "derivatives.yaml": f"- name: relu\n  self: '{formula}'"}
    text = generate(write_files(tmp_path / "in", files), tmp_path / "out")["ops_autograd.cpp"].decode()
    included = [name.removeprefix("torchgen_lib/detail/") for name in re.findall(r'include[ (][<"](.+?)[>"]', text)]
    assert [name for name in included if name != "plain_formulas.h"] == needs
    assert (included[0] == "plain_formulas.h") == (needs[:1] != ["any_formulas.h"])


@pytest.mark.cpp
@pytest.mark.parametrize(
    ("formula", "is_plain"),
    [
        ("(grad * 2 + self - 1 / self % 2) * (((self < 0) | (self > 1)) ^ ((self <= 2) & (self >= 3)))", True),
        ("at::GradMode::is_enabled() ? myops::pick({grad, self}) : myops::join({grad, self})", False),
    ],
)
def test_a_formula_compiles_beside_operators_and_lists_of_the_library(formula, is_plain, tmp_path):
    ops = """
        - func: f(Tensor self) -> Tensor
          dispatch: {CPU: f_cpu}
        - func: pick(Tensor?[] parts) -> Tensor
        - func: join(Tensor[] parts) -> Tensor
          structured_delegate: join.out
        - func: join.out(Tensor[] parts, *, Tensor(a!) out) -> Tensor(a!)
          structured: True
          dispatch: {CPU: join_cpu}
    """
    symbols = ("+", "-", "*", "/", "%", "&", "|", "^", "<", ">", "<=", ">=")
    operators = "".join(f"Dual operator{symbol}(Dual a, Dual b);\n" for symbol in symbols)
    files = {
        "ops.yaml": ops,
        "derivatives.yaml": f"- name: f\n  self: '{formula}'",
        "dual.h": f"namespace myops {{\nstruct Dual {{}};\n{operators}}}",
    }
    folder, output = write_files(tmp_path / "in", files), tmp_path / "out"
    assert (b"plain_formulas.h" in generate(folder, output)["ops_autograd.cpp"]) == is_plain
    flags = [*STRICT, "-I", output / "include", "-iquote", folder]
    compile_cpp(output / "ops_autograd.cpp", "-fsyntax-only", *flags)


@pytest.mark.cpp
def test_mypy_checks_calls_against_the_stubs(tmp_path):
    generate(FEATURES, tmp_path, "--module", "features")
    (tmp_path / "use.py").write_text(
        "import features, torch\n"
        "x: torch.Tensor = features.relu(torch.ones(1), 0.5, out=None)\n"
        "rank: int = features.largest(x, (0,), scale=None)[2]\n"
        "features.twice(1, lambda_='a', pair=2)\n"
        "features.flip(x, 'wrong')\n"
    )
    # Importing torch's own types would take mypy a minute.
    stubs = "".join(f"class {name}: ...\n" for name in ("Tensor", "SymInt", "dtype", "layout", "device", "Generator"))
    (tmp_path / "torch.pyi").write_text(stubs + "def ones(size: int) -> Tensor: ...\n")
    done = subprocess.run([sys.executable, "-m", "mypy", "--strict", "use.py"], cwd=tmp_path, capture_output=True)
    assert re.findall(r"^(\S+): error", done.stdout.decode(), re.M) == ["use.py:5"], done.stdout.decode()


@pytest.mark.parametrize(
    ("formula", "is_filled"),
    [
        ("grad_a + grad_b", True),
        ("grad_a + grad_b /* grad_b.defined() */", True),
        ('grad_a + grad_b * sizeof("grad_b.defined()")', True),
        ("grad_b.defined() ? grad_b : at::zeros_like(self)", False),
    ],
)
def test_only_code_that_asks_defined_gets_undefined_gradients(formula, is_filled, tmp_path):
    files = {
        "pair.yaml": "- func: pair(Tensor self) -> (Tensor a, Tensor b)\n  dispatch: {CPU: pair_cpu}",
        "derivatives.yaml": f"- name: pair\n  self: '{formula}'",
    }
    generated = generate(write_files(tmp_path / "in", files), tmp_path / "out")
    assert (b"fill_unused_grads_with_zeros" in generated["pair_ops.cpp"]) == is_filled
