"""`unboxing` and `mobile-ops`, the two steps of a mobile build. The lite interpreter runs the unboxing."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.compiler import LINKED, compile_cpp
from tests.support.libraries import write_files
from tests.support.samples import run
from tests.support.trees import ATEN, contents, source_tree

OPERATORS = """
- func: twist(Tensor self) -> Tensor
- func: twist.again(Tensor self, int turns) -> Tensor
- func: tally(Tensor self) -> Tensor
"""
LIST = "--TEST_ONLY_op_registration_allowlist_yaml_path"
SELECTION = "--op_selection_yaml_path"
LITE_MODEL = Path(__file__).with_name("lite_model.py")
# The wheel has these operators already, and the interpreter would take the first that it finds.
REMOVE_STOCK = """
#include <torch/csrc/jit/runtime/operator.h>
static const bool removed = [] {
  for (const auto& name : std::vector<c10::OperatorName>{%s}) {
    const c10::FunctionSchema schema = torch::jit::findOperatorFor(name)->schema();
    torch::jit::deregisterOperator(schema);
  }
  return true;
}();
"""
TRACED = """
operators:
  aten::add.Tensor: {include_all_overloads: false}
  aten::empty: {include_all_overloads: false, is_root_operator: false}
kernel_metadata: {'a "kernel"': [Float], unused: []}
custom_classes: [Packed]
"""
QUESTIONS = """
#include <ATen/core/op_registration/op_allowlist.h>
#include <cstdio>
int main() {
  using namespace c10::impl;
  for (const bool answer : {
           op_allowlist_check("aten::add.Tensor"), op_allowlist_check("aten::empty"), op_allowlist_check("aten::mm"),
           custom_class_allowlist_check("Packed"), custom_class_allowlist_check("Other"),
           is_build_feature_available("fast"), is_build_feature_available("other"),
           at::should_include_kernel_dtype("a \\"kernel\\"", at::kFloat),
           at::should_include_kernel_dtype("a \\"kernel\\"", at::kLong),
           at::should_include_kernel_dtype("a \\"kernel\\"", at::kBool),
           at::should_include_kernel_dtype("unused", at::kFloat), at::should_include_kernel_dtype("new", at::kFloat)}) {
    std::printf("%d", answer);
  }
}
"""


@pytest.fixture
def small(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return source_tree(tmp_path / "aten/src/ATen", OPERATORS)


@pytest.mark.parametrize(
    ("flag", "text", "expected"),
    [
        (None, "", ["tally", "twist", "twist_again"]),
        (LIST, "\ufeff- aten::twist\r\n", ["twist", "twist_again"]),
        (LIST, "[aten::twist.again, prim::min]", ["twist_again"]),
        (LIST, "operators: {aten::tally: {}}", ["tally"]),
        (SELECTION, "operators: {aten::twist: {is_root_operator: false}, aten::twist.again: {}}", ["twist_again"]),
        (SELECTION, "operators: {aten::twist: {}, aten::twist.again: {is_root_operator: false}}", ["twist"]),
    ],
)
def test_only_root_operators_are_unboxed(flag, text, expected, small, tmp_path):
    (tmp_path / "ops.yaml").write_bytes(text.encode())
    assert run("unboxing", "-d", "out", *([flag, "ops.yaml"] if flag else [])) == 0
    files = {name: data.decode() for name, data in contents(tmp_path / "out").items()}
    assert re.findall(r"TORCH_API void (\w+)\(", files["UnboxingFunctions.h"]) == expected
    assert re.findall(r"^void (\w+)\(", files["UnboxingFunctions_0.cpp"], re.M) == expected
    assert re.findall(r"&at::unboxing::(\w+),", files["RegisterCodegenUnboxedKernels_0.cpp"]) == expected


@pytest.mark.parametrize(("names", "files"), [(99, 3), (100, 16)])
def test_the_list_of_a_dry_run_has_what_the_run_writes(names, files, tmp_path):
    source = source_tree(tmp_path / "aten", "".join(f"- func: op{i}(Tensor self) -> Tensor\n" for i in range(names)))
    flags = ["-s", source, "-d", tmp_path / "out", "-o", tmp_path / "listed.cmake", "--op-registration-allowlist"]
    flags += [f"aten::op{i}" for i in range(names)]
    assert run("unboxing", *flags, "--dry-run") == 0
    assert not (tmp_path / "out").exists()
    listed = re.findall(r'/out/(.*)"', (tmp_path / "listed.cmake").read_text())
    assert run("unboxing", *flags) == 0
    assert listed == sorted(contents(tmp_path / "out")) and len(listed) == files


@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        (f"unboxing {LIST}", "- aten::twits", "ops.yaml:1:3: error: "),
        ("mobile-ops -p", "- aten::add\n- add", "ops.yaml:2:3: error: 'add' is not an operator's full name"),
        ("mobile-ops -p", "aten::add", "ops.yaml:1:1: error: "),
        ("mobile-ops --model-file-list-path", "operators: {aten::add: {}}", "1:13: error: 'aten::add' selects all"),
        ("mobile-ops --model-file-list-path", "custom_classes: ['a, b']", "1:19: error: 'a, b' is not a name"),
        ("mobile-ops --model-file-list-path", "kernel_metadata: {add: Float}", "1:24: error: 'add' needs a list"),
        ("mobile-ops --model-file-list-path", "kernel_metadata: {add: [1 || 1]}", "ops.yaml:1:25: error: "),
    ],
)
def test_faults(command, text, message, small, tmp_path, capsys):
    (tmp_path / "ops.yaml").write_text(text)
    output = ["--output-dir"] if command.startswith("mobile") else ["-d"]
    assert run(*command.split(), "ops.yaml", *output, "out") == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.cpp
@pytest.mark.parametrize(
    ("flags", "answers"),
    [
        (["--model_file_list_path", "@models.txt"], "101 10 10 110 00"),
        pytest.param(["--yaml_file_path", "list.yaml"], "001 11 11 111 11", marks=pytest.mark.slow),
        pytest.param(["--model_file_list_path", "all.yaml"], "111 11 11 111 11", marks=pytest.mark.slow),
    ],
)
def test_pytorchs_headers_get_the_right_answers(flags, answers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    other = {
        "operators": {"aten::mm": {"include_all_overloads": False}},
        "kernel_metadata": {'a "kernel"': ["Long"]},
        "build_features": ["fast"],
    }
    inputs = {"one.yaml": TRACED, "two.yaml": json.dumps(other), "models.txt": "one.yaml\ntwo.yaml\n"}
    inputs |= {"list.yaml": "- aten::mm", "all.yaml": "include_all_operators: true", "main.cpp": QUESTIONS}
    write_files(tmp_path, inputs)
    assert run("mobile-ops", *flags, "--output_dir", "ATen") == 0
    compile_cpp("main.cpp", "-I.", "-DTEMPLATE_SELECTIVE_BUILD", "-Wall", "-Wextra", "-Werror")
    assert subprocess.check_output(["./a.out"], text=True) == answers.replace(" ", "")


@pytest.mark.cpp
@pytest.mark.slow
def test_the_lite_interpreter_runs_a_model_through_the_unboxing(aten, tmp_path):
    """Besides the model's operators, it has one for each type of argument, each default and each kind of result."""
    model = tmp_path / "model.ptl"
    names = set(subprocess.check_output([sys.executable, LITE_MODEL, "save", model], text=True).split())
    by_trait = {}
    for f in aten.native_functions:
        traits = [(a.type, a.default, a.is_write, f.is_structured_variant) for a in f.func.arguments]
        for trait in (*traits, tuple((r.type, r.is_write) for r in f.func.returns)):
            by_trait[trait] = f
    functions = [f for f in aten.native_functions if f.qualified_name in names or f in by_trait.values()]
    functions = [f for f in functions if not f.manual_kernel_registration]
    selection = {"operators": {f.qualified_name: {"include_all_overloads": False} for f in functions}}
    (tmp_path / "ops.yaml").write_text(json.dumps(selection))
    assert run("unboxing", "-s", ATEN, "-d", tmp_path / "ATen", "--op-selection-yaml-path", tmp_path / "ops.yaml") == 0

    # Each source of registrations has a variable `reg`, and they are compiled as one to read the headers once.
    text = REMOVE_STOCK % ", ".join(f'{{"aten::{f.func.name.name}", "{f.func.name.overload_name}"}}' for f in functions)
    for number, source in enumerate(sorted((tmp_path / "ATen").glob("*.cpp"))):
        text += f'#define reg reg{number}\n#include "{source}"\n#undef reg\n'
    (tmp_path / "all.cpp").write_text(text)
    compile_cpp(tmp_path / "all.cpp", "-I", tmp_path, *LINKED, "-o", tmp_path / "unboxing.so")
    command = [sys.executable, LITE_MODEL, "check", model, tmp_path / "unboxing.so", *selection["operators"]]
    subprocess.run(command, check=True)
