"""The `autograd` command. What its C++ does is tested by running it, in against_stock/."""

import json
import os
import re
import subprocess
import sys
from collections import Counter

import pytest
import yaml

from tests.support.trees import ATEN, ATEN_IN_WHEEL, SITE, contents, differences, other_torch, source_tree
from torchgen_lib.cli.main import main

IN_WHEEL = "torchgen/packaged/autograd"
OPERATORS = """\
- func: blend(Tensor self, Tensor other, float weight=0.5) -> Tensor
  dispatch:
    CPU: blend_cpu

- func: halves(Tensor self) -> (Tensor low, Tensor high)
  dispatch:
    CPU: halves_cpu

- func: twice(Tensor self) -> Tensor
"""
BLEND = "- name: blend(Tensor self, Tensor other, float weight=0.5) -> Tensor\n"
HALVES = "- name: halves(Tensor self) -> (Tensor low, Tensor high)\n"


def autograd_folder(folder, derivatives):
    folder.mkdir()
    (folder / "derivatives.yaml").write_text(derivatives)
    (folder / "templates").symlink_to(SITE / IN_WHEEL / "templates")
    return folder


def arguments(aten, output, autograd):
    return [str(path) for path in (aten / "native/native_functions.yaml", aten / "native/tags.yaml", output, autograd)]


@pytest.fixture
def generate(tmp_path):
    def run(derivatives, *flags):
        inputs = source_tree(tmp_path / "aten", OPERATORS), autograd_folder(tmp_path / "autograd", derivatives)
        return main(["autograd", *arguments(inputs[0], tmp_path / "out", inputs[1]), *flags])

    return run


@pytest.mark.parametrize(
    ("derivatives", "line", "word", "message"),
    [
        (BLEND.replace("blend", "blnd"), 1, "blnd", "did you mean 'blend'"),
        (BLEND.replace("float", "int"), 1, "int", "this is not the schema of 'blend'"),
        (BLEND.replace("0.5", "0.25"), 1, "25", "has: blend(Tensor self, Tensor other, float weight=0.5)"),
        (BLEND + "  self, othr: pair(grad)\n", 2, "othr", "did you mean 'other'"),
        (BLEND + "  weight: grad.sum()\n", 2, "weight", "is not a tensor, so it has no gradient"),
        (BLEND + "  self: grad * (1 - wieght)\n", 2, "wieght", "did you mean 'weight'"),
        (BLEND + "  self: grad * result1\n", 2, "result1", "has no output named 'result1'"),
        (BLEND + "  self: grad\n  result: self_t + grad\n", 3, "grad", "belongs in a backward formula"),
        (BLEND + "  self: grad\n  other: grad\n  result: auto_element_wise\n", 4, "auto_element_wise", "one input"),
        (HALVES + "  self: grads[0] + grads[2]\n", 2, "grads[2]", "`grads` has 2 items"),
        (HALVES + "  self: grad_low + grad_high\n  low: self_t\n", 3, "low", "'high' has no forward formula"),
        (HALVES + "  output_differentiability: [True, False]\n  self: grad_high\n", 3, "grad_high", "not differ"),
        ("- name: twice(Tensor self) -> Tensor\n  self: 2 * grad\n", 1, "twice", "from the operators that its kernel"),
    ],
)
def test_a_fault_is_pointed_at(generate, capsys, tmp_path, derivatives, line, word, message):
    assert generate(derivatives) == 1
    error = capsys.readouterr().err
    column = derivatives.splitlines()[line - 1].index(word) + 1
    assert f"derivatives.yaml:{line}:{column}: error:" in error
    assert message in error
    assert not (tmp_path / "out").exists()


def test_a_node_saves_only_what_its_formulas_read(generate, tmp_path):
    assert generate(BLEND + "  self: grad.expand_symint(self.sym_sizes())\n  other: grad * result\n") == 0
    node = (tmp_path / "out/Functions.h").read_text().partition("struct TORCH_API BlendBackward0")[2]
    assert re.findall(r"(?m)^  \S+ (\w+);", node) == ["self_sym_sizes", "result_"]


def test_shards(generate, tmp_path):
    assert generate(BLEND + "  self: grad\n", "--shards", "1", "--shards", "Functions=2") == 0
    sources = {"ADInplaceOrViewType_0", "Functions_0", "Functions_1", "TraceType_0", "VariableType_0", "ViewFuncs"}
    assert {path.stem for path in (tmp_path / "out").glob("*.cpp")} == sources


def formulas_of(entries):
    for entry in entries:
        for section in entry.get("dispatch", {"": entry}).values():
            for key, text in section.items():
                if key != "name" and isinstance(text, str) and not re.fullmatch(r"auto_\w+|non_differentiable", text):
                    yield section, key


def test_every_formula_of_aten_is_in_at_most_two_files(tmp_path):
    """Each gets a mark of its own, which also shows in what is derived from it: view copies and foreach operators."""
    entries = yaml.load((SITE / IN_WHEEL / "derivatives.yaml").read_bytes(), yaml.CSafeLoader)
    formulas = list(formulas_of(entries))
    for number, (section, key) in enumerate(formulas):
        section[key] += f" /*mark{number}*/"
    marked = autograd_folder(tmp_path / "autograd", yaml.dump(entries, Dumper=yaml.CSafeDumper, sort_keys=False))
    assert main(["autograd", *arguments(ATEN, tmp_path / "out", marked), "--shards", "16"]) == 0
    files = contents(tmp_path / "out")
    places = Counter(mark for text in files.values() for mark in set(re.findall(rb"mark\d+", text)))
    assert len(places) == len(formulas) > 1000
    assert set(places.values()) == {1, 2}
    assert not any(b"/*mark" in text for name, text in files.items() if name.endswith(".h"))


@pytest.mark.long
@pytest.mark.parametrize("operator", ["t", "zeros_like", "relu", "lstm_cell"])
def test_explain_names_the_files_that_hold_an_operator(operator, generated, capsys):
    assert main(["explain", operator, "--json"]) == 0
    named = json.loads(capsys.readouterr().out)["autograd_files"]
    title = operator.title().replace("_", "")
    code = re.compile(
        rf'm\.impl\("{operator}_?[."]|\b{title}(Backward0::|Backward0 :|ViewFunc)|Tensor {operator}\('.encode()
    )
    assert named == sorted(name for name, text in generated.items() if code.search(text))


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    output = tmp_path_factory.mktemp("autograd")
    assert main(["autograd", *arguments(ATEN, output, SITE / IN_WHEEL)]) == 0
    return contents(output)


def decisions(folder):
    """What `differences` does not see, and what is run for one version only."""
    text = "".join(path.read_text() for path in folder.glob("VariableType_*.cpp"))
    return {
        "boxed": set(re.findall(r'm\.impl\("([\w.]+)", [\w:]*autogradNotImplementedFallback', text)),
        "refuse complex": set(re.findall(r'throw_error_for_complex_autograd\(.*"(\w+)"\)', text)),
        "refuse out=": set(re.findall(r'throw_error_out_requires_grad\("(\w+)"', text)),
        "refuse a gradient": set(re.findall(r'check_no_requires_grad\(.*("\w+", "\w+")', text)),
        "record": Counter(re.findall(r"make_intrusive<(\w+)>", text)),
    }


@pytest.mark.reference
@pytest.mark.parametrize(
    "version", ["installed", *(pytest.param(v, marks=pytest.mark.slow) for v in ("2.15.0", "2.16.0"))]
)
def test_against_torchgen(version, tmp_path):
    site = SITE if version == "installed" else other_torch(version)
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    aten, autograd = site / ATEN_IN_WHEEL, site / IN_WHEEL
    command = [sys.executable, "-m", "torchgen.packaged.autograd.gen_autograd", *arguments(aten, theirs, autograd)]
    subprocess.run(command, env={**os.environ, "PYTHONPATH": str(site)}, cwd=tmp_path, check=True)
    # torchgen fills this template in two steps, and leaves it behind half filled.
    (theirs / "templates/VariableType.cpp").unlink()
    assert main(["autograd", *arguments(aten, ours, autograd)]) == 0
    different, count = differences(theirs, ours)
    assert [text[-200:] for text in different[:10]] == []
    assert count > 16_000
    assert set(contents(ours)) == {name for name in contents(theirs) if "Everything" not in name}
    for (kind, wanted), found in zip(decisions(theirs).items(), decisions(ours).values(), strict=True):
        assert len(wanted) > 10, kind
        assert found == wanted, kind
