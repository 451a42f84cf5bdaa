"""A flag, key or entry that would have no effect is refused or reported."""

import re

import pytest

from tests.support.libraries import write_files
from tests.support.trees import source_tree
from torchgen_lib.cli.build_steps import main as build
from torchgen_lib.cli.main import main

OPERATORS = """
- func: first.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  dispatch: {CPU: on_cpu, CUDA: on_cuda, QuantizedCPU: quantized}
- func: first(Tensor self) -> Tensor
  dispatch: {CPU: first}
"""
KERNEL = "- op: first.out\n  kernels: [{kernel_name: k}]\n"
FILES = {
    "f.yaml": KERNEL,
    "b.yaml": "{backend: Lazy, cpp_namespace: mine, ir_gen: [first]}",
    "s.yaml": "operators: {aten::first.out: {include_all_overloads: true}}",
    "k.h": "",
}
EXECUTORCH = "executorch --functions-yaml-path f.yaml -d out"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Gives the status and the messages."""
    source_tree(tmp_path / "aten", OPERATORS)
    monkeypatch.chdir(write_files(tmp_path, FILES))

    def run(line):
        try:
            status = main([*line.split(), "--aten", "aten"])
        except SystemExit as exit:
            status = exit.code
        return status, capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        (f"{EXECUTORCH} --functions-yaml-path g.yaml", 2, "takes one file, but is given f.yaml and g.yaml"),
        ("backend -s b.yaml -s overlay.yaml -o out", 2, "takes one file, but is given b.yaml and overlay.yaml"),
        (f"{EXECUTORCH} --registration-function start", 2, "no effect without --manual-registration"),
        (f"{EXECUTORCH} --generate", 2, "expected at least one argument"),
        ("aten -d out --generate", 2, "expected at least one argument"),
        ("aten -d out --backend-whitelist CPU MPS", 2, "MPS is generated only with --mps"),
        (f"{EXECUTORCH} --selection s.yaml", 0, "s.yaml:1:13: warning: `include_all_overloads` has no effect"),
        ("check b.yaml k.h", 0, "k.h: warning: this header is not read"),
    ],
)
def test_a_flag(line, status, message, run):
    found, messages = run(line)
    assert found == status
    assert message in messages


def test_a_repeated_list_is_joined_and_a_repeated_setting_overrides(run, tmp_path):
    line = "aten -d unused -d out --generate sources --backend-whitelist CPU --backend-whitelist CUDA"
    assert run(line) == (0, "")
    keys = {re.match("Register([A-Za-z]+)", path.name)[1] for path in (tmp_path / "out").glob("Register*")}
    assert {"CPU", "CUDA"} <= keys
    assert "QuantizedCPU" not in keys
    assert not (tmp_path / "out/Functions.h").exists()
    assert not (tmp_path / "unused").exists()


def test_an_empty_dispatch_beside_kernels_hides_nothing(run, tmp_path):
    write_files(tmp_path, {"f.yaml": KERNEL + "  dispatch: {}"})
    assert run(EXECUTORCH) == (0, "")


@pytest.mark.parametrize(
    ("lines", "warning"),
    [
        ("  dispatch: {CPU: other}", "3:3: warning: `dispatch` has no effect beside `kernels`"),
        ("  type_alias: {T0: [Float]}", "3:3: warning: no `arg_meta` uses these aliases"),
        ("  autogen: first_", "3:3: warning: `autogen` has no effect"),
        ("- func: mine::f() -> int", "3:9: warning: 'f' has no kernel"),
    ],
)
def test_an_executorch_entry(lines, warning, run, tmp_path):
    write_files(tmp_path, {"f.yaml": KERNEL + lines})
    status, messages = run(EXECUTORCH)
    assert (status, messages.count("warning")) == (0, 1)
    assert f"f.yaml:{warning}" in messages


def test_a_lazy_subclass(run, tmp_path):
    code = "from torchgen_lib import GenLazyIR\nclass A(GenLazyIR): pass\nclass B(GenLazyIR):\n"
    write_files(tmp_path, {"s.py": code + "  def lowering_funtion(self, schema): pass\n  def helper(self): pass\n"})
    status, messages = run("lazy -s b.yaml -o out --subclasses s.py")
    assert (status, messages.count("warning")) == (0, 2)
    assert "A has no effect, since B comes later" in messages
    assert re.search(r"s.py:4:1: warning: 'lowering_funtion' overrides no .*\n.*'lowering_function'", messages)


def test_a_rules_misspelt_dispatch_key(run, capsys):
    outs = ["LazyNativeFunctions.h", "RegisterLazy.cpp", "RegisterAutogradLazy.cpp"]
    flags = ["--", "-s", "b.yaml", "--aten", "aten"]
    assert build.main(["backend-files", "backend", "--outs", *outs, "RegisterSparseLazy.cpp", *flags]) == 0
    assert build.main(["backend-files", "backend", "--outs", *outs, "RegisterSparsLazy.cpp", *flags]) == 1
    assert "did you mean 'SparseLazy'?" in capsys.readouterr().err
