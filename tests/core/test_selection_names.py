"""A misspelt name in a selection is a fault, and the names in real models' lists are not."""

import re
import subprocess
import sys

import pytest
import yaml

from tests.support.executorch import THEIR_FILES, registered, run_executorch
from tests.support.libraries import write_files
from tests.support.skips import needs_corpus
from tests.support.trees import contents, run_aten, source_tree
from torchgen_lib.cli.main import main
from torchgen_lib.load import aten_operators

FUNCTIONS = """\
- op: mul.out
  kernels: [{arg_meta: null, kernel_name: mine::mul_out}]
- func: mine::softclip.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  kernels: [{arg_meta: null, kernel_name: mine::softclip_out}]
- func: mine::conv2d.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  kernels: [{arg_meta: null, kernel_name: mine::conv2d_out}]
"""
MISSPELT = {
    "aten::mull.out": "did you mean 'aten::mul.out'?",
    "aten::mul.Out": "did you mean 'aten::mul.out'?",
    "aten::mul.otu": "did you mean 'aten::mul.out'?",
    "aten::mul_out": "did you mean 'aten::mul.out'?",
    "aten::relux": "did you mean 'aten::relu'?",
    "aten::softmax.default": "name an overload: aten::softmax.int",
    "aten::len.tt": "did you mean 'aten::len.t'?",
    "aten::frobnicate": "list it under `external_ops`",
    "atn::mul.out": "did you mean 'aten::mul.out'?",
    "ATen::mul.out": "did you mean 'aten::mul.out'?",
    "at::mul": "did you mean 'aten::mul'?",
    "torch::mull.out": "did you mean 'aten::mul.out'?",
    "mine::softclp.out": "did you mean 'mine::softclip.out'?",
    "mine::softclp": "did you mean 'mine::softclip.out'?",
    "mine::softclip.otu": "did you mean 'mine::softclip.out'?",
    "mine::softclip.default": "did you mean 'mine::softclip.out'?",
    "mien::softclip.out": "did you mean 'mine::softclip.out'?",
    "aten::softclip.out": "did you mean 'mine::softclip.out'?",
}
RIGHT = "aten::add aten::add.int aten::len aten::__getitem__.t aten::neg.default aten::allclose.out prim::TupleIndex"
RIGHT += " quantized::mul.out prims::mul aiter::mul.out executorch_prim::add.Scalar"


@pytest.fixture
def select(aten, tmp_path, monkeypatch, capsys):
    """Runs `executorch` on FUNCTIONS. Gives the status and the messages."""
    monkeypatch.setattr(aten_operators, "parse_native_yaml", lambda *_: aten)
    monkeypatch.chdir(write_files(tmp_path, {"f.yaml": FUNCTIONS}))
    return lambda *flags: (run_executorch("out", "--functions-yaml-path", "f.yaml", *flags), capsys.readouterr().err)


@pytest.mark.parametrize(("name", "advice"), MISSPELT.items())
def test_a_misspelt_name(name, advice, select, tmp_path):
    status, messages = select("--op-registration-whitelist", name)
    assert (status, contents(tmp_path / "out")) == (1, {})
    assert messages.startswith("--op-registration-whitelist: error: ")
    assert advice in messages
    assert select("--op-registration-whitelist", name, "--external-ops", name) == (0, "")


def test_every_misspelt_name_of_a_file_has_its_place(select, tmp_path):
    write_files(tmp_path, {"s.yaml": "operators:\n" + "".join(f"  {name}: {{}}\n" for name in MISSPELT)})
    status, messages = select("--selection", "s.yaml")
    assert status == 1
    assert re.findall(r"^s.yaml:(\d+):3: error", messages, re.M) == [str(2 + i) for i in range(len(MISSPELT))]


def test_custom_operators_alone_check_atens_names_too(select, tmp_path, capsys):
    write_files(tmp_path, {"c.yaml": FUNCTIONS[FUNCTIONS.index("- func") :]})
    assert run_executorch("out", "--custom-ops-yaml-path", "c.yaml", "--op-registration-whitelist", "aten::mull") == 1
    assert "did you mean 'aten::mul'?" in capsys.readouterr().err


def test_other_libraries_names_pass(select, tmp_path):
    assert select("--op-registration-whitelist", *RIGHT.split(), "aten::mul.out") == (0, "")
    assert list(registered(tmp_path / "out")) == [("aten::mul.out", "default")]


@pytest.mark.parametrize("names", [["mine::conv1d.out"], ["mine::softclp.out", "mine::softclip"]])
def test_a_name_that_another_library_of_the_namespace_may_have_is_a_warning(names, select):
    status, messages = select("--op-registration-whitelist", *names)
    assert status == 0
    assert f"warning: this library has operators in 'mine', but not '{names[0]}'" in messages


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("et_kernel_metadata: {aten::mull.out: [default]}", "2:22: error: 'aten::mull.out' is not under `operators`"),
        ("et_kernel_metadata: {aten::mul.out: ['v1/6:0']}", "2:39: error: 'v1/6:0' is not a kernel key"),
        ("external_ops: [mul]", "2:16: error: 'mul' is not an operator's full name"),
    ],
)
def test_the_other_keys_of_a_file(text, fault, select, tmp_path):
    write_files(tmp_path, {"s.yaml": "operators: {aten::mul.out: {}}\n" + text})
    status, messages = select("--selection", "s.yaml")
    assert status == 1
    assert f"s.yaml:{fault}" in messages


def test_a_misspelt_overload_with_kernel_keys(select, tmp_path):
    text = "operators: {aten::mul: {}}\net_kernel_metadata: {aten::mul: [default], aten::mul.%s: ['v1/6;0']}"
    write_files(tmp_path, {"wrong.yaml": text % "otu", "right.yaml": text % "out"})
    status, messages = select("--selection", "wrong.yaml")
    assert status == 1
    assert "wrong.yaml:2:44: error: this torch has no operator 'aten::mul.otu'" in messages
    assert select("--selection", "right.yaml") == (0, "")


def test_a_library_whose_namespace_is_near_atens(select):
    status, messages = select("--op-registration-whitelist", "attn::flash.out", "aten::mul.out")
    assert status == 0
    assert "warning: the namespace 'attn' is one letter away from 'aten'" in messages


def test_a_selection_of_everything_only_warns(select, tmp_path):
    write_files(tmp_path, {"s.yaml": "include_all_operators: true\noperators: {aten::mull.out: {}}"})
    status, messages = select("--selection", "s.yaml")
    assert (status, len(registered(tmp_path / "out"))) == (0, 3)
    assert "s.yaml:2:13: warning: this torch has no operator 'aten::mull.out'" in messages


def test_a_list_of_many_unknown_names_is_cut_short(select):
    status, messages = select("--op-registration-whitelist", *(f"aten::mul.out{i}" for i in range(500)))
    assert (status, messages.count(": error: ")) == (1, 101)


def test_aten_checks_and_joins_all_of_its_selections(tmp_path, capsys):
    operators = "".join(f"- func: {name}(Tensor self) -> Tensor\n" for name in ("blend", "jitter", "smooth", "twice"))
    source = source_tree(tmp_path / "source", operators)
    write_files(tmp_path, {"a.yaml": "operators: {aten::blend: {}}", "b.yaml": "operators: {aten::jiter: {}}"})
    files = ["--op-selection-yaml-path", tmp_path / "a.yaml", "--op-selection-yaml-path", tmp_path / "b.yaml"]
    assert run_aten(source, tmp_path / "out", *files) == 1
    assert re.search(r"b.yaml:1:13: error.*did you mean 'aten::jitter'", capsys.readouterr().err, re.S)
    assert main(["check", str(tmp_path / "b.yaml"), "--aten", str(source)]) == 1
    names = ["--op-registration-whitelist", "aten::smooth", "--op-registration-whitelist", "aten::twice", "aten::len.t"]
    assert run_aten(source, tmp_path / "out", *files, *names, "--external-ops", "aten::jiter") == 0
    schemas = (tmp_path / "out/RegisterSchema.cpp").read_text()
    assert re.findall(r'm\.def\("(\w+)\(Tensor self', schemas) == ["blend", "smooth", "twice"]


@pytest.mark.reference
def test_every_operator_that_torch_registers_passes(select):
    code = (
        "import torch\nfor s in torch._C._jit_get_all_schemas(): print(s.name, s.overload_name or 'default', sep='.')"
    )
    names = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert len(names) > 4000
    assert select("--op-registration-whitelist", *names) == (0, "")


@needs_corpus
def test_the_operators_of_all_real_libraries_pass_in_each(select, aten, tmp_path):
    files = sorted(THEIR_FILES.rglob("*.yaml"))
    entries = [entry for path in files for entry in yaml.load(path.read_text(), yaml.CSafeLoader)]
    in_aten = {str(f.func.name) for f in aten.native_functions}
    names = [f"aten::{entry['op']}" for entry in entries if entry.get("op") in in_aten]
    names += [entry["func"].partition("(")[0] for entry in entries if "func" in entry]
    names = [name if "::" in name else f"aten::{name}" for name in names]
    assert len(set(names)) > 300
    for path in files:
        assert (
            run_executorch(tmp_path / "out", "--functions-yaml-path", path, "--op-registration-whitelist", *names) == 0
        )
