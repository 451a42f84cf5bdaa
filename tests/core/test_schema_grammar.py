"""A library accepts a schema exactly if PyTorch does, and reads it as PyTorch does."""

import json
import random

import pytest

from tests.support.grammar import CLASS, Drawer, facts
from tests.support.libraries import run_command, write_files
from tests.support.trees import SITE
from torchgen_lib.load.library_schemas import read_library_schema
from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.model.default_values import CPP_DTYPES, PYTHON_DTYPES, read_default


def wild_schemas(seed, count):
    drawer = Drawer(random.Random(seed), is_wild=True)
    return [drawer.operator(number).schema for number in range(count)]


def ours(schema):
    try:
        return read_library_schema(Node(schema, None))
    except Fault:
        return None


@pytest.mark.reference
@pytest.mark.parametrize(("seed", "count"), [(0, 3000), pytest.param(1, 100_000, marks=pytest.mark.slow)])
def test_pytorch_accepts_and_reads_the_same(seed, count):
    import torch  # It takes seconds, which the other tests need not wait for.

    accepted = 0
    for schema in wild_schemas(seed, count):
        schema = schema.replace(CLASS, "Future(int)")  # It needs no registration, and takes no annotation either.
        func = ours(schema)
        try:
            theirs = torch._C.parse_schema(schema, allow_typevars=False)
        except (RuntimeError, IndexError, ValueError):
            assert func is None, schema
            continue
        assert func is not None, schema
        accepted += 1
        assert facts(torch._C.parse_schema(func.text)) == facts(theirs), schema
        assert ours(func.text) == func
        for argument, their_argument in zip(func.arguments, theirs.arguments, strict=True):
            if argument.default is not None and argument.type.text != "Device":
                assert repr(read_default(argument.default, argument.type)) == repr(their_argument.default_value), schema
    assert count * 0.3 < accepted < count * 0.9


def test_a_nested_union_takes_a_default_only_if_it_is_an_optional():
    assert ours("f(Union(Union(int, None), None) x=None) -> ()")
    assert not ours("f(Union(Union(int, bool), None) x=None) -> ()")


def test_a_written_tensor_gets_no_alias_set_that_another_type_names():
    assert ours("f(Tensor! x, str(a) text) -> Tensor").text == "f(Tensor(b!) x, str(a) text) -> Tensor"


@pytest.mark.reference
def test_the_dtypes_are_pytorchs():
    import torch

    for number, name in enumerate(PYTHON_DTYPES):
        assert torch._C.parse_schema(f"f(ScalarType x={name}) -> ()").arguments[0].default_value == number
    assert {getattr(torch, name) for name in PYTHON_DTYPES} == {
        x for x in vars(torch).values() if type(x) is torch.dtype
    }
    text = (SITE / "torch/include/torch/headeronly/core/ScalarType.h").read_text()
    assert all(f" {name}) /* {number} */" in text for number, name in enumerate(CPP_DTYPES))


@pytest.mark.parametrize("keys", ["", "  dispatch: {CPU: kernel_NUMBER}\n"], ids=["composite", "backend"])
def test_what_is_accepted_is_generated(keys, tmp_path):
    schemas = list(filter(ours, wild_schemas(2, 400)))
    text = "".join(f"- func: {json.dumps(s)}\n{keys.replace('NUMBER', str(i))}" for i, s in enumerate(schemas))
    assert run_command("library", write_files(tmp_path / "in", {"ops.yaml": text}), tmp_path / "out") == 0
    for name in ("myops.py", "myops.pyi"):
        compile((tmp_path / "out" / name).read_text(), name, "exec")


def warnings_for(argument, folder, capsys):
    source = write_files(folder / "in", {"ops.yaml": f"- func: f(Tensor self, {argument}) -> Tensor"})
    assert run_command("library", source, folder / "out") == 0
    return capsys.readouterr().err


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("int x=0xFF", "reads 0xFF as 0"),
        ("int[] x=[1, 1E3]", "reads 1E3 as 1"),
        ("complex x=25", "reads 25 as 2j"),
        ("int x=1.5", "the default of int is an integer"),
        ("bool x=1", "True or False"),
        ("str x=3", "a quoted string"),
        ("Tensor x=None", "`Tensor?`"),
        ("float? x=1", "write 1.0"),
        ("int[2]? x=1", "write None"),
        ("Device? x='cpu'", "write None"),
    ],
)
def test_a_default_that_does_not_do_what_it_seems_gets_a_warning(argument, words, tmp_path, capsys):
    printed = warnings_for(argument, tmp_path, capsys)
    column = len("- func: f(Tensor self, ") + argument.index("=") + 2
    assert f"ops.yaml:1:{column}: warning" in printed
    assert words in printed


@pytest.mark.parametrize(
    "argument",
    ["float x=1", "float? x=1.0", "int[2] x=1", "Scalar x=True", "Device x='cpu'", "ScalarType? x=half", "int x=Mean"],
)
def test_a_sound_default_gets_no_warning(argument, tmp_path, capsys):
    assert warnings_for(argument, tmp_path, capsys) == ""
