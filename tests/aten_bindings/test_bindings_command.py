"""The `bindings` command: its faults, `deprecated.yaml`, and which files an edit changes."""

import random

import pytest

from tests.aten_bindings import facts
from tests.aten_bindings.inputs import AUTOGRAD_IN_WHEEL, small_tree
from tests.support.mutations import mutated
from tests.support.trees import SITE, contents
from torchgen_lib.cli.main import main

MIX = """\
- func: mix(Tensor self, Tensor other, *, Scalar weight=1, int? dim=None) -> Tensor
  variants: function, method
- func: mix.out(Tensor self, Tensor other, *, Scalar weight=1, int? dim=None, Tensor(a!) out) -> Tensor(a!)
"""
OLD = "- name: mix(Tensor self, Scalar weight, Tensor other) -> Tensor\n"
OLD_OUT = "- name: mix(Tensor self, Scalar weight, Tensor other, *, Tensor(a!) out) -> Tensor(a!)\n"
CALL = "  aten: mix(self, other, weight)\n"
OPTIONS = "ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None"
EXPLICIT = "\n  dispatch:\n    CompositeExplicitAutograd: kernel"


@pytest.mark.parametrize(
    ("deprecated", "place", "message"),
    [
        (OLD, "1:3", "this entry has no 'aten'"),
        (OLD + "  atne: mix(self)\n", "2:3", "did you mean 'aten'?"),
        (OLD.replace("Scalar", "Scaler") + CALL, "1:26", "did you mean 'Scalar'?"),
        (OLD + "  aten: mix self\n", "2:9", "expected a call of an operator"),
        (OLD + "  aten: mxi(self, other, weight)\n", "2:9", "unknown function 'mxi'"),
        (OLD + "  aten: mix(self, othre, weight)\n", "2:19", "did you mean 'other'?"),
        (OLD + "  aten: mix(self, , weight)\n", "2:19", "expected a name here"),
        (OLD + "  aten: mix(self, other)\n", "2:9", "does not pass 'weight'"),
        (OLD + "  aten: mix(self, weight, other)\n", "2:9", "no overload of 'mix' takes these arguments"),
        (OLD + "  aten: mix(self, other, weight, 1, 2)\n", "2:9", "no overload of 'mix' takes these arguments"),
        (OLD + "  aten: mix_out(self, other, weight)\n", "2:9", "must call 'mix'"),
        (OLD + CALL + OLD_OUT + "  aten: mix_out(self, other, weight, out)\n", "4:9", "must start with out"),
        (OLD_OUT + "  aten: mix_out(out, self, other, weight)\n", "1:9", "no form without out arguments"),
        (OLD + CALL + OLD + CALL, "3:9", "the same Python signature as an earlier entry"),
    ],
)
def test_a_fault_in_deprecated_yaml_is_pointed_at(deprecated, place, message, tmp_path, capsys):
    paths = small_tree(tmp_path, MIX, deprecated=deprecated)
    for command in (["bindings", *paths], ["check", "--kind", "deprecated", f"{paths[3]}/deprecated.yaml"]):
        aten = ["--aten", str(tmp_path / "aten/src/ATen")] if command[0] == "check" else []
        assert main([*command, *aten]) == 1
        error = capsys.readouterr().err
        assert error.count(": error: ") == 1
        assert f"deprecated.yaml:{place}: error: " in error
        assert message in error
    assert not (tmp_path / "out").exists()


@pytest.mark.long
def test_check_tells_deprecated_yaml_from_derivatives():
    folder = SITE / AUTOGRAD_IN_WHEEL
    assert main(["check", str(folder / "deprecated.yaml"), str(folder / "derivatives.yaml")]) == 0


def test_no_edit_of_deprecated_yaml_gives_a_traceback(tmp_path):
    text = OLD + CALL + OLD_OUT + "  aten: mix_out(out, self, other, weight)\n"
    paths = small_tree(tmp_path, MIX)
    statuses = set()
    for seed in range(100):
        (tmp_path / "tools/autograd/deprecated.yaml").write_bytes(mutated(random.Random(seed), text))
        statuses.add(main(["bindings", *paths]))
    assert statuses == {0, 1}


def test_a_deprecated_call_passes_constants_and_defaults_as_values(tmp_path):
    deprecated = "\ufeff- name: mix(Tensor other, Tensor self) -> Tensor\r\n  aten: mix(self, other, 2)\r\n"
    assert main(["bindings", *small_tree(tmp_path, MIX, deprecated=deprecated)]) == 0
    methods = (tmp_path / "out/python_variable_methods.cpp").read_text()
    assert "return call(r, at::_ops::mix::call, self, 0, at::Scalar(2), ::std::optional<int64_t>());" in methods


@pytest.mark.parametrize(
    ("operators", "line", "message"),
    [
        ("- func: f(Tensor self, bool[2] mask) -> Tensor", 1, "Python cannot pass 'mask'"),
        ("- func: f.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)", 1, "no form without out arguments"),
        ("- func: f(Tensor self) -> (Tensor a, Tensor)", 1, "only some of the results have names"),
        ("- func: f(int n) -> (int a, int b)\n- func: f.x(str s) -> (int a, int c)", 2, "other names than"),
        ("- func: f(Tensor self) -> Tensor\n- func: f.x(Tensor input) -> Tensor", 2, "the same Python signature"),
        (f"- func: f(*, {OPTIONS}, bool requires_grad=False) -> Tensor{EXPLICIT}", 1, "adds the parameter"),
        (f"- func: f(*, {OPTIONS}) -> Tensor[]{EXPLICIT}", 1, "returns one new tensor"),
        ("- func: f.out(int n, *, Tensor(a!) a, Tensor(b!)[] b) -> ()", 1, "none can be a list"),
    ],
)
def test_an_operator_that_python_cannot_call_is_pointed_at(operators, line, message, tmp_path, capsys):
    assert main(["bindings", *small_tree(tmp_path, operators)]) == 1
    error = capsys.readouterr().err
    assert error.count(": error: ") == 1
    assert f"native_functions.yaml:{line}:9: error: " in error
    assert message in error


def test_an_unknown_python_module_gets_a_warning(tmp_path, capsys):
    assert main(["bindings", *small_tree(tmp_path, "- func: f(Tensor self) -> Tensor\n  python_module: linalgg")]) == 0
    warning = capsys.readouterr().err
    assert "native_functions.yaml:1:9: warning: 'f' gets no Python binding" in warning
    assert "did you mean 'linalg'?" in warning


def test_a_string_default_stays_text(tmp_path):
    assert main(["bindings", *small_tree(tmp_path, r"""- func: f(str a='"', str b="\\") -> int""")]) == 0
    [function] = facts.our_functions(tmp_path / "out", facts.NAMESPACE_FILES[0]).values()
    assert function.signatures == [r'f(c10::string_view a="\"", c10::string_view b="\\")']


@pytest.mark.parametrize(
    ("entry", "changed"),
    [
        ("- func: blur(Tensor self) -> Tensor", {"python_torch_functions_"}),
        ("- func: blur(Tensor self) -> Tensor\n  python_module: nn", {"python_nn_functions"}),
        ("- func: blur(Tensor self) -> (Tensor a, Tensor b)", {"python_torch_functions_", "python_return_types"}),
    ],
)
def test_a_new_function_changes_no_header_and_no_other_shard(entry, changed, tmp_path):
    others = "".join(f"- func: f{number}(Tensor self) -> Tensor\n" for number in range(12))
    assert main(["bindings", *small_tree(tmp_path / "before", others)]) == 0
    assert main(["bindings", *small_tree(tmp_path / "after", f"{entry}\n{others}")]) == 0
    before, after = contents(tmp_path / "before/out"), contents(tmp_path / "after/out")
    different = [name for name in after if after[name] != before[name] and name != "annotated_fn_args.py"]
    assert sorted(name.removesuffix(".cpp").rstrip("012") for name in different) == sorted(changed)


def test_a_folder_without_deprecated_yaml_is_refused(tmp_path, capsys):
    paths = small_tree(tmp_path, MIX)
    (tmp_path / "tools/autograd/deprecated.yaml").unlink()
    assert main(["bindings", *paths]) == 1
    assert "is not a folder with deprecated.yaml" in capsys.readouterr().err
