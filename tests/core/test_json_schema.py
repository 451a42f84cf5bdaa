"""The JSON Schema accepts what the loader accepts, and refuses real mistakes."""

import json
import re

import jsonschema
import pytest
import yaml

from tests.support.random_operators import random_operators
from tests.support.trees import ATEN, ROOT, TAGS, source_tree
from torchgen_lib import InputError, parse_native_yaml
from torchgen_lib.cli.main import main

PATH = ROOT / "schemas/operators.schema.json"
SCHEMA = json.loads(PATH.read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
CASES = ROOT / "tests/core/cases"
F = "- func: f(Tensor self) -> Tensor\n  "
OUT = "- func: f.out(Tensor self, int dim, *, Tensor(a!) out) -> Tensor(a!)\n  structured: True\n  "


def load(text):
    return yaml.load(text, yaml.CSafeLoader)


def refused(text):
    """Returns the path to each value that the schema refuses."""
    return sorted("/".join(map(str, error.absolute_path)) for error in VALIDATOR.iter_errors(load(text)))


def loader_accepts(text, folder):
    (folder / "ops.yaml").write_text(text)
    try:
        parse_native_yaml(folder / "ops.yaml", TAGS)
    except InputError:
        return False
    return True


def test_the_command_prints_it_and_it_is_well_formed(capsys):
    assert main(["schema"]) == 0
    assert capsys.readouterr().out == PATH.read_text(), "run .venv/bin/python -m tools.update_keys"
    jsonschema.Draft7Validator.check_schema(SCHEMA)


def test_the_tags_are_those_of_the_torch_that_is_named(tmp_path, capsys):
    (source_tree(tmp_path, "") / "native/tags.yaml").write_text("- {tag: mine, desc: Mine.}\n")
    assert main(["schema", "--aten", str(tmp_path)]) == 0
    validator = jsonschema.Draft7Validator(json.loads(capsys.readouterr().out))
    assert validator.is_valid(load(F + "tags: mine"))
    assert not validator.is_valid(load(F + "tags: pointwise"))


@pytest.mark.long
def test_it_accepts_aten():
    text = (ATEN / "native/native_functions.yaml").read_bytes()
    assert text.count(b"\n- func:") > 2500
    assert refused(text) == []


def test_it_accepts_our_operator_files():
    folders = ("examples/quickstart", "examples/ops", "tests/library/features", "benchmarks/op_library")
    files = [path for folder in folders for path in (ROOT / folder).glob("*.yaml") if "derivatives" not in path.name]
    assert len(files) >= 9
    assert {path.name: faults for path in files if (faults := refused(path.read_text()))} == {}


def test_it_accepts_the_manual_and_random_operators():
    blocks = re.findall(r"^```yaml\n(- func:.*?)^```", (ROOT / "docs/operators.md").read_text(), re.M | re.S)
    assert blocks
    for text in (*blocks, random_operators(1, 200)):
        assert refused(text) == [], text


@pytest.mark.parametrize(
    "text",
    [
        *(
            (CASES / f"{name}.yaml").read_text()
            for name in ("dispatch_keys_no_space", "variants_no_space", "schema_extra_spaces")
        ),
        "- func: f() -> ()",
        "- func: ' f ( Tensor  self ,int[2] k = [1, 2] )->( Tensor a , Tensor b ) '",
        "- func: >\n    f(Tensor self,\n      int k) -> Tensor\n",
        """- func: f(Tensor self, str s="a, (b] \\" c", str t='x"') -> Tensor""",
        "- func: f(Tensor(a -> *) self) -> Tensor(a)[]",
        F + "dispatch: {}",
        F + "dispatch: {'CPU , CUDA': a::b::kernel}",
        F + "variants: [function, method]",
        F + "tags: [pointwise, core]",
        F + "tags: []",
        F + "device_guard: 'Off'",
        "- &first {func: f() -> (), device_check: NoCheck}\n- {<<: *first, func: g() -> ()}",
    ],
    ids=lambda text: text.strip()[-30:],
)
def test_it_accepts_what_the_loader_does(text, tmp_path):
    assert loader_accepts(text, tmp_path)
    assert refused(text) == []


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("func: f() -> ()", ""),
        ("- variants: function", "0"),
        (F + "dispach: {CPU: k}", "0"),
        (F + "CPU: k", "0"),
        ("- func: f(Tensr self) -> Tensor", "0/func"),
        ("- func: f(Tensor self, Int k) -> Tensor", "0/func"),
        ("- func: f(Tensor self) -> (Tensor, tensor)", "0/func"),
        ("- func: f(Tensor self)", "0/func"),
        ("- func: f(Tensor self -> Tensor", "0/func"),
        ("- func: my-op(Tensor self) -> Tensor", "0/func"),
        (F + "dispatch:", "0/dispatch"),
        (F + "dispatch: {cpu: k}", "0/dispatch"),
        (F + "dispatch: {'CPU, CDUA': k}", "0/dispatch"),
        (F + "dispatch: {CPU: 'k,'}", "0/dispatch/CPU"),
        (F + "dispatch: {'CPU, CUDA': 'a b'}", "0/dispatch/CPU, CUDA"),
        (F + "device_guard: Flase", "0/device_guard"),
        (F + "device_check: False", "0/device_check"),
        (F + "variants: function, metod", "0/variants"),
        (F + "tags: [core, pointwize]", "0/tags/1"),
        (F + "autogen: f out", "0/autogen"),
        (F + "vmap: my rule", "0/vmap"),
        (OUT + "precomputed: dim -> int dim", "0/precomputed"),
        (OUT + "precomputed: [dim -> integer dim]", "0/precomputed/0"),
        (OUT + "ufunc_inner_loop: f (Floats)", "0/ufunc_inner_loop"),
        (OUT + "ufunc_inner_loop: {Generik: f (Float)}", "0/ufunc_inner_loop"),
    ],
)
def test_it_refuses_a_mistake_as_the_loader_does(text, place, tmp_path):
    assert not loader_accepts(text, tmp_path)
    assert refused(text) == [place]
