"""A fault in the input is reported with its place, and nothing is written."""

import csv
import re
from pathlib import Path

import pytest

from tests.support.samples import run
from tests.support.trees import ATEN, contents, run_aten, source_tree

CASES = Path(__file__).parent / "cases"
ROWS = list(csv.DictReader((CASES / "cases.tsv").read_text().splitlines(), delimiter="\t"))
PLACE = re.compile(r"^.*native_functions\.yaml:(\d+):(\d+): error: (.*)$", re.M)


def generate(folder, operators):
    return run_aten(source_tree(folder / "source", operators), folder / "out", "--per-operator-headers")


@pytest.mark.parametrize("row", [row for row in ROWS if row["right"] == "error"], ids=lambda row: row["file"])
def test_mistakes(row, tmp_path, capsys):
    assert generate(tmp_path, (CASES / row["file"]).read_bytes()) == 1
    errors = capsys.readouterr().err
    assert [line for line, _, _ in PLACE.findall(errors)] == row["fault_line"].split(",")
    assert not (tmp_path / "out").exists()
    assert run("check", tmp_path / "source/native/native_functions.yaml") == 1
    assert capsys.readouterr().err == errors


@pytest.mark.parametrize("row", [row for row in ROWS if row["right"] != "error"], ids=lambda row: row["file"])
def test_harmless_variations(row, tmp_path):
    assert run("check", CASES / row["file"]) == 0
    assert generate(tmp_path / "a", (CASES / row["file"]).read_bytes()) == 0
    assert generate(tmp_path / "b", (CASES / row["right"].split()[1]).read_bytes()) == 0
    assert contents(tmp_path / "a/out") == contents(tmp_path / "b/out")


def test_the_whole_message(tmp_path, capsys):
    assert generate(tmp_path, (CASES / "dispatch_key_unknown.yaml").read_bytes()) == 1
    assert capsys.readouterr().err == (
        f"{tmp_path}/source/native/native_functions.yaml:7:10: error: unknown dispatch key 'CDUA'\n"
        "    CPU, CDUA: glorp_kernel\n"
        "         ^^^^\n"
        "help: did you mean 'CUDA'?\n"
    )


F = "- func: f(Tensor self) -> Tensor\n"
DELEGATE = F + "  structured_delegate: f.out\n"
OUT = "- func: f.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)\n  structured: True\n"
UFUNC = DELEGATE + OUT + "  structured_inherits: TensorIteratorBase\n"
# `^` marks the place.
FAULTS = [
    ("^func: f() -> ()\n", "a list of operators"),
    ("- ^variants: function\n", "has no 'func'"),
    (F + "  ^novel_key: 1\n", "unknown key 'novel_key'"),
    (F + "  tags: ^*nowhere\n", "no anchor"),
    (F + "---\n^" + F, "second YAML document"),
    ("[" * 32 + "^" + "[" * 8, "nested more than"),
    ("- func: f(^\x01) -> ()\n", "U+0001"),
    ('- func: "f(Tensor self,\n      ^Tensr x) -> ()"\n', "unknown type"),
    ("- func: f(Tensor self, int ^class) -> ()\n", "is a C++ keyword"),
    ("- func: f(int a, bool ^a) -> ()\n", "two arguments are named 'a'"),
    ("- func: f(^bool[] mask) -> ()\n", "needs a size"),
    ("- func: f(int[] k=^3) -> ()\n", "not a default"),
    ("- func: ^f_out(Tensor self) -> Tensor\n", "'_out'"),
    ("- func: f_(Tensor(a!) self) -> ^Tensor\n", "returns `self`"),
    ("- func: f.out(*, Tensor(a!) x, Tensor(b!) y) -> ^(Tensor(b!), Tensor(a!))\n", "in their order"),
    ("- func: ^f(Dimname dim) -> ()\n", "no named tensors"),
    ("- func: ^mine::f() -> ()\n", "not in the namespace aten"),
    ("- func: ^f(Generator? generator=None) -> Tensor\n", "nondeterministic_seeded"),
    (F + "- func: ^f.again(Tensor self) -> Tensor\n", "same arguments and returns"),
    ("- func: f.a(int x) -> ()\n- func: ^f_a(int x) -> ()\n", "both 'f_a' in C++"),
    (F + "- func: ^f_ops(Tensor self) -> Tensor\n", "both need the header ops/f_ops.h"),
    (F + "  cpp_no_default_args: ^self\n", "not an argument with a default"),
    (F + "  ^dispatch: {CompositeExplicitAutograd: a, CompositeImplicitAutograd: b}\n", "each serve every backend"),
    ("- func: f_(Tensor(a!) self) -> Tensor(a!)\n  dispatch: {CPU: k}\n  autogen: ^f.out\n", "must name 'f' too"),
    (OUT.replace("True", "^True"), "has no functional form"),
    (F.replace("f(", "^f(") + OUT, "is a form of the structured operator"),
    (DELEGATE + "  ^dispatch: {CPU: k}\n" + OUT, "served by the structured delegate"),
    (DELEGATE + OUT + "  ^precomputed: [dim -> int d]\n", "not an input"),
    (DELEGATE + OUT + "  precomputed: [self -> ^Int d]\n", "unknown type"),
    (UFUNC + "  ufunc_inner_loop: f (Floating, ^Hlaf)\n", "unknown dtype 'Hlaf'"),
    (UFUNC + "  ^ufunc_inner_loop: {CPUVector: f (Float)}\n", "needs a scalar loop"),
    (UFUNC + "  ufunc_inner_loop: f (Float)\n  ^dispatch: {CPU: k}\n", "supplies the CPU kernel"),
    ("- func: f(int[] k^=[1 2]) -> ()\n", "unexpected '=[1 2]'"),
    ("- func: f(^__torch__.torch.classes.a.B b) -> ()\n", "custom classes"),
    ("- func: f.a(int x) -> ()\n- func: ^f.b(SymInt y) -> ()\n", "both f(int64_t) in C++"),
    ("- func: a::f() -> ()\n- func: ^b::f() -> ()\n", "in two namespaces"),
    ("- func: ^new_f(Tensor self) -> Tensor\n", "should not decompose"),
    (F + "- func: ^f_(Tensor(a!) self) -> Tensor(a!)\n  dispatch: {CPU: k}\n", "functionalization needs"),
    (
        "- func: ^v(Tensor(a) self, int name) -> Tensor(a)\n  dispatch: {CPU: v}\n"
        "- func: v_copy(Tensor self, int name) -> Tensor\n  tags: view_copy\n",
        "cannot name an argument of a view",
    ),
    ("- func: ^v(Tensor(a) self) -> Tensor(a)\n  dispatch: {CPU: v}\n", "no copying form"),
]


@pytest.mark.parametrize(("marked", "message"), FAULTS, ids=[message for _, message in FAULTS])
def test_place_and_cause(marked, message, tmp_path, capsys):
    assert generate(tmp_path, marked.replace("^", "")) == 1
    before = marked[: marked.index("^")].split("\n")
    ((line, column, found),) = PLACE.findall(capsys.readouterr().err)
    assert message in found
    assert (int(line), int(column)) == (len(before), len(before[-1]) + 1)


def test_a_missing_file(tmp_path, capsys):
    assert run_aten(tmp_path, tmp_path / "out") == 1
    assert "tags.yaml:1:1: error: cannot read this file: No such file" in capsys.readouterr().err


def test_an_unknown_placeholder(tmp_path, capsys):
    templates = tmp_path / "source/templates"
    templates.mkdir(parents=True)
    for name, text in contents(ATEN / "templates").items():
        (templates / name).write_bytes(text)
    (templates / "Operators.cpp").write_text("// Newer.\nint x = ${novelty};\n")
    assert generate(tmp_path, F) == 1
    message = capsys.readouterr().err
    assert "Operators.cpp:2:9: error: no value for the placeholder 'novelty'" in message
    assert "torch 2.13 to 2.16" in message
    assert not (tmp_path / "out").exists()
