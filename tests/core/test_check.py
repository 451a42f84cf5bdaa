"""`check` tells each kind of file, reports all that the commands would, and shows it to people and to tools."""

import json
import os
import re
import subprocess
import sys

import pytest

from tests.support.libraries import QUICKSTART, write_files
from tests.support.samples import KINDS, run, samples
from tests.support.trees import ATEN, ROOT
from torchgen_lib.support.diagnostics import Diagnostic, Location, as_text

F = "- func: f(Tensor self) -> Tensor\n"
KERNEL = "  dispatch: {CPU: k}\n"


def faults(capsys, *arguments):
    status = run(*arguments, "--format", "json")
    records = json.loads(capsys.readouterr().out)
    assert status == any(record["severity"] == "error" for record in records)
    return records


def places(tmp_path, capsys, files, *flags):
    write_files(tmp_path, files)
    records = faults(capsys, "check", *(tmp_path / name for name in files), *flags)
    return [f"{os.path.basename(r['file'])}:{r['line']}:{r['column']}" for r in records]


# An edit of each sample, which only the loader of its kind can call a typo of this word.
TYPOS = {
    "library": ("dispatch:", "dispach:", "dispatch"),
    "ufuncs": ("ufunc_inner_loop:", "ufunc_iner_loop:", "ufunc_inner_loop"),
    "derivatives": ("  self:", "  slef:", "self"),
    "aten": ("autogen:", "autogn:", "autogen"),
    "tags": ("desc:", "dsc:", "desc"),
    "backend": ("supported:", "suported:", "supported"),
    "overlay": ("fill_.Scalar", "fill_.Scalr", "fill_.Scalar"),
    "lazy": ("full_codegen:", "ful_codegen:", "full_codegen"),
    "executorch": ("kernel_name:", "kernel_nam:", "kernel_name"),
    "custom": ("arg_meta:", "argmeta:", "arg_meta"),
    "selection": ("is_root_operator:", "is_rot_operator:", "is_root_operator"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_kind_is_recognised_and_the_command_agrees(kind, tmp_path, capsys):
    sample = samples(tmp_path)[kind]
    check = sample.check[:-2] if "--kind" in sample.check else sample.check
    assert faults(capsys, *check) == []
    right, wrong, meant = TYPOS[kind]
    sample.path.write_text(sample.text.replace(right, wrong, 1))
    found = faults(capsys, *check)
    assert found[0]["help"] == f"did you mean '{meant}'?"
    assert found == faults(capsys, *sample.generate, tmp_path / "out")


def test_pytorchs_own_files(capsys):
    files = [
        ATEN / "native/native_functions.yaml",
        ATEN / "native/tags.yaml",
        ATEN.parent / "autograd/derivatives.yaml",
    ]
    assert run("check", *files) == 0
    assert capsys.readouterr() == ("", "")


def test_a_fault_in_atens_derivatives(tmp_path, capsys):
    assert places(tmp_path, capsys, {"d.yaml": "- name: abs(Tensor self) -> Tensor\n  slef: grad"}) == ["d.yaml:2:3"]


def test_a_librarys_formulas_need_its_operators(capsys):
    (record,) = faults(capsys, "check", QUICKSTART / "derivatives.yaml")
    assert "operator files too" in record["help"]


def test_headers_are_searched_only_if_one_is_given(tmp_path, capsys):
    library = ["check", "--namespace", "myops", QUICKSTART / "softclip.yaml", QUICKSTART / "derivatives.yaml"]
    assert faults(capsys, *library) == faults(capsys, *library, QUICKSTART / "softclip_math.h") == []
    (record,) = faults(capsys, *library, write_files(tmp_path, {"other.h": "int other;"}) / "other.h")
    assert "no header of the library has the ufunc's 'softclip'" in record["message"]


def test_the_namespace_decides_between_aten_and_a_library(tmp_path, capsys):
    method = "- func: {}f(Tensor self) -> Tensor\n  variants: method"
    assert places(tmp_path, capsys, {"a.yaml": method.format("")}) == []
    assert places(tmp_path, capsys, {"a.yaml": method.format("")}, "--namespace", "mine") == ["a.yaml:2:13"]
    assert places(tmp_path, capsys, {"a.yaml": method.format("mine::")}) == ["a.yaml:2:13"]


def test_a_forgotten_namespace(capsys):
    (record,) = faults(capsys, "check", QUICKSTART / "softclip.yaml")
    assert "give --namespace" in record["help"]


def test_a_header_alone_is_a_wrong_call(capsys):
    assert run("check", QUICKSTART / "softclip_math.h") == 2
    assert "give its YAML files too" in capsys.readouterr().err


def test_a_tags_file_serves_the_operators_beside_it(tmp_path, capsys):
    files = {"a.yaml": F + "  tags: mine"}
    assert places(tmp_path, capsys, files) == ["a.yaml:2:9"]
    assert places(tmp_path, capsys, {**files, "tags.yaml": "- {tag: mine, desc: Mine.}"}) == []


def test_a_file_of_no_kind(tmp_path, capsys):
    (record,) = faults(capsys, "check", write_files(tmp_path, {"a.yaml": "jobs: {}"}) / "a.yaml")
    assert "no kind of file" in record["message"]


def test_a_pipe():
    command = [sys.executable, "-m", "torchgen_lib", "check", "/dev/stdin"]
    done = subprocess.run(command, cwd=ROOT, input=F + "  tags: cor", capture_output=True, text=True)
    assert "/dev/stdin:2:9: error: unknown tag 'cor'" in done.stderr


# `^` marks each place, and no other fault may be reported.
TOGETHER = {
    "arguments": "- func: f(^Tensr a, ^Int b, int c) -> (^Tnsor, int)\n",
    "names and defaults": "- func: f(int ^class, int a=^x, bool b=^1) -> ()\n",
    "keys": F + "  ^Tags: core\n  device_guard: ^Ture\n  variants: ^funktion, ^metod\n",
    "kernels": F + "  dispatch:\n    ^cpu, ^CDUA: ^a b\n    Meta: ^delete\n",
    "after Tensor!": "- func: f(Tensor! a, Tensor! b, ^Int c) -> ()\n",
    "beside a string": "- func: f(str s='int class,', int ^class=1) -> ()\n",
    "block and anchor": "- func: &f >-\n    f(Tensor self,\n      ^Int c) -> ()\n",
    "syntax and the rest": "- func: e(^Int a) -> ()\n"
    + F
    + "^\ttags: core\n- func: ^'g() -> ()\n- func: h(^Int a) -> ()\n",
    "two syntax errors": F + "  tags: ^[core\n- func: g(str s='a^: b') -> ()\n- func: h(^Int a) -> ()\n",
    "in and between entries": "- func: e(^Int a) -> ()\n"
    + F
    + "  structured_delegate: ^f.out\n- func: g() -> ()\n- func: ^g() -> int\n",
    "loader and planner": "- func: e(^Int a) -> ()\n- func: f.a(int x) -> ()\n- func: ^f.b(int y) -> ()\n",
    "no echo in another form": F + "  structured_delegate: f.out\n"
    "- func: f.out(^Tensr self, *, Tensor(a!) out) -> Tensor(a!)\n  structured: True\n",
    "no echo in a view": "- func: v(Tensor(a) self) -> Tensor(a)\n"
    + KERNEL
    + "- func: v_copy(^Tensr self) -> Tensor\n",
    "no echo of a bad byte": "- func: f(^\x01) -> ()\n- func: g(^Int a) -> ()\n",
    "a tag of YAML's": "- func: ^!include f() -> ()\n",
    "truth values and empty lists": F + "  vmap: ^False\n  variants: ^[]\n  ufunc_inner_loop: ^{}\n",
    "a tags file": "- tag: ^a-b\n  ^dsc: x\n- ^tag: c\n- tag: ^c\n  desc: x\n",
    "a selection": "include_all_operators: ^ture\n^debug: 1\n"
    "operators: {^add: {^is_root: true, is_root_operator: ^0}}\net_kernel_metadata: {^add.out: [default]}\n",
    "an overlay": "- func: ^abs.otu\n  structured: ^Ture\n  dispatch: {^privateuse1: ^a b}\n- func: neg\n  ^XLA: k\n",
    "a node": "backend: XLA\ncpp_namespace: x\nnon_native:\n"
    "- func: f(^Int a) -> Tensor\n  ^opknd: x\n  properties: [^Lowr, ^Crate]\n",
    "no space after a colon": "backend:^XLA\n\ncpp_namespace: x\n",
    "and in an entry": "- func:^f() -> ()\n  tags: core\n- func: g() -> ()\n  dispatch:\n    CPU:^k\n    CUDA: k\n",
    "a batch rule and a namespace": "- func: m::f(Tensor x) -> Tensor\n  vmap: r\n"
    "- func: ^m::g(Tensor x) -> int\n  vmap: r\n- func: ^m::h(Tensor x) -> int\n  dispatch: {CPU: m::f::k}\n",
    "a backend as a list": "^- backend: XLA\n  cpp_namespace: x\n",
    "ExecuTorch's": "- op: ^ad.out\n  ^typ: 1\n  type_alias: {A: [^Flot], B: [^Lng]}\n  dim_order_alias: {^D: [1]}\n"
    "  kernels: [{^kernel_nam: k}, {kernel_name: ^1x}]\n",
}


@pytest.mark.parametrize("name", TOGETHER)
def test_every_fault_comes_in_one_run(name, tmp_path, capsys):
    parts = TOGETHER[name].split("^")
    before = ["".join(parts[:count]).split("\n") for count in range(1, len(parts))]
    expected = [f"a.yaml:{len(lines)}:{len(lines[-1]) + 1}" for lines in before]
    assert places(tmp_path, capsys, {"a.yaml": "".join(parts)}) == expected


def test_formulas_are_checked_beside_a_faulty_operator(tmp_path, capsys):
    files = {
        "a.yaml": F + KERNEL + "- func: g(Tensr self) -> Tensor\n",
        "d.yaml": "- name: f\n  slef: grad\n- name: g\n  self: grad\n",
        "s.yaml": "operatos: {}\ndebug_info: []",
    }
    assert places(tmp_path, capsys, files, "--namespace", "mine") == ["a.yaml:3:11", "d.yaml:2:3", "s.yaml:1:1"]


ADVICE = [
    ("- func: f(int64_t a) -> ()", "as in `int`"),
    ("- func: f(self) -> ()", "the type comes before the name"),
    ("- func: f(Tensor a Tensor b) -> ()", "put a comma"),
    ("- func: f(Tensor a,) -> ()", "stray comma"),
    ("- func: f(int a[]) -> ()", "before the name"),
    ("- func: f() -> Tensor, Tensor", "in parentheses"),
    ("- func: f() -> None", "`()`"),
    ("- func: f(str a=\u201cx\u201d) -> ()", "U+201C, left double quotation mark"),
    ("- func: f() \u2192 ()", "U+2192"),
    ('- func: f(str a="x: y") -> ()', "put the whole value in quotes"),
    ('- func: f(str a="x #y") -> ()', "put all of it in quotes"),
    ('- func: f(str a="C:\\dir") -> ()', "write a backslash as"),
    ("- func: f(Scalar a=1E5) -> ()", "write 1e5"),
    (F + "  dispatch:\n    CPU:k", "put a space after"),
    ("backend:\xa0XLA\ncpp_namespace: x", "U+00A0"),
    (F + "  dispatch: {GPU: k}", "did you mean 'CUDA'?"),
    (F + "  dispatch:\n    CPU CUDA: k", "put a comma"),
    (F + "  dispatch: {CPU, CUDA: k}", "in quotes"),
    (F + "  func: g() -> ()", "a new entry starts with"),
    (F + "- tags: core", "remove its `-`"),
    (F + " tags: core", "line this up"),
    (F + "    tags: core", "line this key up"),
    (F + "<<<<<<< HEAD\n" + F, "merge conflict"),
]


@pytest.mark.parametrize(("text", "help"), ADVICE)
def test_advice(text, help, tmp_path, capsys):
    (record,) = faults(capsys, "check", write_files(tmp_path, {"a.yaml": text}) / "a.yaml")
    assert help in record["help"]


def test_the_json_record(tmp_path, capsys):
    path = write_files(tmp_path, {"é.yaml": F + "  tags: pointwize"}) / "é.yaml"
    place = {"file": str(path), "line": 2, "column": 9, "end_column": 18, "severity": "error"}
    assert faults(capsys, "check", path) == [
        {**place, "message": "unknown tag 'pointwize'", "help": "did you mean 'pointwise'?"}
    ]


def test_a_fault_of_the_planner_shows_its_line(tmp_path, capsys):
    assert run("check", write_files(tmp_path, {"a.yaml": F + "- func: f.b(Tensor x) -> Tensor"}) / "a.yaml") == 1
    assert capsys.readouterr().err.splitlines()[1:3] == ["- func: f.b(Tensor x) -> Tensor", "        ^^^"]


@pytest.mark.parametrize(
    ("line", "shown", "carets"),
    [
        ("\ta bad", "\ta bad", "\t  ^^^"),
        ("漢e\u0301 bad", "漢e\u0301 bad", "    ^^^"),
        ("\x1b[2J\udce9 bad", r"\x1b[2J\xe9 bad", " " * 12 + "^^^"),
        ("." * 500 + "bad" + " " * 500, "." * 103 + "bad" + " " * 97 + "...", " " * 103 + "^^^"),
    ],
    ids=["tab", "wide", "invisible", "long"],
)
def test_the_caret_stands_under_the_fault(line, shown, carets):
    diagnostic = Diagnostic(Location("f", 1, line.index("bad") + 1, line), "two\nlines")
    assert str(diagnostic).split("\n")[1:] == [shown, carets]


def test_colour_adds_nothing_but_colour():
    diagnostics = [Diagnostic(Location("f", 1, 1, "a"), "wrong", "mend it")]
    coloured = as_text(diagnostics, colour=True)
    assert "\x1b[1;31merror:\x1b[0m" in coloured
    assert re.sub(r"\x1b\[[\d;]+m", "", coloured) == as_text(diagnostics, colour=False)
