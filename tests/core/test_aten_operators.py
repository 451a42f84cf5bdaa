"""A part of ATen has the same operators as the whole, and its faults have the same messages."""

import random
from dataclasses import fields

import pytest

from tests.support.trees import ATEN, TAGS
from torchgen_lib import InputError, parse_native_yaml
from torchgen_lib.load.aten_operators import OperatorsInFile

OPERATORS = str(ATEN / "native/native_functions.yaml")
FIRST = "- func: first(Tensor self) -> Tensor\n"
SECOND = "- func: second(Tensor self) -> Tensor\n"


def described(operators):
    """Returns each operator's fields, kernels and group, by its name."""
    groups = {f: [str(form.func) for form in group.functions] for group in operators.groups for f in group.functions}
    return {
        str(f.func.name): (
            [getattr(f, field.name) for field in fields(f)],
            [operators.backend_indices[key].index[f.func.name] for key in f.dispatch_keys],
            groups.get(f),
        )
        for f in operators.native_functions
    }


def in_file(folder, text):
    (folder / "ops.yaml").write_text(text)
    return OperatorsInFile(str(folder / "ops.yaml"), str(TAGS))


def test_every_operator_is_the_same_in_a_part():
    aten = OperatorsInFile(OPERATORS, str(TAGS))
    whole = described(aten.all())
    assert aten.declared_count() == sum(not f.generated for f in aten.all().native_functions)
    names = list(whole)
    random.Random(1).shuffle(names)
    for start in range(8):
        part = described(aten.including(names[start::8]))
        assert set(names[start::8]) <= part.keys()
        assert len(part) < len(whole) / 2
        assert part == {name: whole[name] for name in part}


@pytest.mark.parametrize(
    "text",
    [
        f"{FIRST}  variants: &both function, method\n{SECOND}  variants: *both\n",
        f"{FIRST}  doc: &a one\n- func: third(Tensor self) -> Tensor\n  doc: &a two\n{SECOND}  doc: *a\n",
        f'{SECOND}  doc: "one\n{FIRST}  two"\n- func: second.a(int a) -> int\n  doc: x"\n',
        f"{SECOND}  doc:\n    'one\n{FIRST}  two'\n",
        f"{FIRST}- variants: function\n  func: second(Tensor self) -> Tensor\n",
        f"{FIRST}- func: aten::second(Tensor self) -> Tensor\n",
        f"{FIRST}- func: >\n    second(Tensor self) -> Tensor\n",
        f"---\n{FIRST}{SECOND}",
        f"  {FIRST}  {SECOND}",
        f"{FIRST}{SECOND}".replace("\n", "\r\n"),
        SECOND.rstrip(),
    ],
)
def test_any_layout_gives_the_operator(tmp_path, text):
    aten = in_file(tmp_path, text)
    assert described(aten.including(["second"]))["second"] == described(aten.all())["second"]
    assert aten.declared_count() == len(aten.all().native_functions)


@pytest.mark.parametrize("fault", ["  varaints: method\n", "  tags: [core\n", "  structured_delegate: frist\n"])
def test_a_fault_in_the_part_gives_the_errors_of_the_whole_file(tmp_path, fault):
    aten = in_file(tmp_path, f"{FIRST}  structured: True\n{SECOND}{fault}")
    with pytest.raises(InputError) as of_whole:
        parse_native_yaml(tmp_path / "ops.yaml", TAGS)
    with pytest.raises(InputError) as of_part:
        aten.including(["second"])
    assert str(of_part.value) == str(of_whole.value)
