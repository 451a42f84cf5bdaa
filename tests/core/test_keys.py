"""The table of keys agrees with the model, with the files that are made from it, and with what each loader does."""

import dataclasses
import json

import jsonschema
import pytest
import yaml

from tests.support.libraries import write_files
from tests.support.trees import source_tree
from tools.update_keys import SCHEMA, updated_files
from torchgen_lib.cli.main import main
from torchgen_lib.load.keys import KEYS, Refused, Warned
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.model.operator import NativeFunction

NOT_FROM_A_KEY = {"namespace", "dispatch_keys", "abstract", "generated", "location"}
FUNC = "- func: first(Tensor self) -> Tensor\n"


def names_of_keys(kind_of_file, use):
    return [key.name for key in KEYS.values() if isinstance(getattr(key, kind_of_file), use)]


def line_of(name):
    return f"  {name}: {KEYS[name].example}\n"


def test_the_json_schema_and_the_reference_are_current():
    stale = [path.name for path, text in updated_files().items() if path.read_text() != text]
    assert stale == [], "run .venv/bin/python -m tools.update_keys"


def test_each_key_has_a_field_and_each_field_a_key():
    fields = {field.name for field in dataclasses.fields(NativeFunction)}
    assert set(KEYS) - {"dispatch"} == fields - NOT_FROM_A_KEY


@pytest.mark.parametrize("name", KEYS)
def test_the_loader_and_the_json_schema_accept_the_example(name, tmp_path):
    line = line_of(name).strip()
    (tmp_path / "example.yaml").write_text(line)
    assert KEYS[name].kind.read(Document(str(tmp_path / "example.yaml")).root.value[name]) is not None
    entry = {"func": "f() -> ()", **yaml.safe_load(line)}
    jsonschema.Draft7Validator(json.loads(SCHEMA.read_text())).validate([entry])


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    """Returns a function that checks one file against an ATen of one operator, and gives the status and messages."""
    source_tree(tmp_path / "aten", FUNC + "  dispatch: {CPU: first}\n")
    monkeypatch.chdir(tmp_path)

    def check(text, *flags):
        write_files(tmp_path, {"file.yaml": text})
        status = main(["check", "file.yaml", "--aten", "aten", *flags])
        return status, capsys.readouterr().err

    return check


@pytest.mark.parametrize("name", names_of_keys("aten", Refused))
def test_aten_refuses(name, check):
    status, messages = check(FUNC + line_of(name), "--kind", "aten")
    assert status == 1
    assert "error: " + KEYS[name].aten.message.format(key=name, operator="first") in messages


@pytest.mark.parametrize("name", names_of_keys("library", Refused))
def test_a_library_refuses(name, check):
    status, messages = check(FUNC + line_of(name), "--namespace", "mine")
    assert status == 1
    assert "error: " + KEYS[name].library.message.format(key=name, operator="first") in messages


@pytest.mark.parametrize("name", names_of_keys("overlay", Warned))
def test_an_overlay_warns_of_a_value_that_is_not_atens(name, check):
    status, messages = check("- func: first\n  dispatch: {XPU: mine}\n" + line_of(name), "--kind", "overlay")
    assert status == 0
    assert "warning: " + KEYS[name].overlay.message.format(key=name, operator="first") in messages


@pytest.mark.parametrize("name", [name for name in KEYS if name != "func"])
def test_executorch_warns_only_where_the_table_says_so(name, check):
    status, messages = check("- func: mine::first(Tensor self) -> Tensor\n" + line_of(name), "--kind", "executorch")
    assert status == 0
    if isinstance(KEYS[name].executorch, Warned):
        assert "warning: " + KEYS[name].executorch.message.format(key=name, operator="first") in messages
    else:
        assert "warning:" not in messages
