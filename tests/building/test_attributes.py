"""The table of a library's attributes, which pyproject.toml, CMake and `load` share."""

import re
from pathlib import Path

import pytest

from tests.support.libraries import write_files
from tests.support.trees import ROOT
from torchgen_lib.building.attributes import AttributeFault, Attributes, read_attributes

TABLE = {"namespace": "demo", "ops": ["a.yaml"]}


@pytest.fixture
def folder(tmp_path):
    write_files(tmp_path / "sub", {"a.yaml": "", "a.h": ""})
    return write_files(tmp_path, dict.fromkeys(["a.yaml", "a.h", "k.cpp", "k.cu", 'q".h'], ""))


def test_paths_start_from_the_folder_and_one_path_is_a_list(folder):
    table = {**TABLE, "derivatives": Path("sub/a.yaml"), "srcs": ("k.cpp", "./k.cpp", folder / "a.h")}
    attributes = read_attributes(table, str(folder))
    assert attributes.derivatives == [f"{folder}/sub/a.yaml"]
    assert attributes.srcs == [f"{folder}/k.cpp", f"{folder}/a.h"]


@pytest.mark.parametrize(
    ("keys", "module"), [({}, "demo"), ({"name": "n", "module": None}, "n"), ({"name": "n", "module": "p.m"}, "p.m")]
)
def test_the_modules_name(keys, module, folder):
    assert read_attributes(TABLE | keys, str(folder)).module == module


@pytest.mark.parametrize(
    ("key", "value", "problem"),
    [
        ("cuda-srcs", [], "unknown key; did you mean 'cuda_srcs'?"),
        ("deps", [], "use includes and linkopts"),
        ("namespace", "torch", "is taken"),
        ("namespace", 1, "expected a string, not 1"),
        ("module", "a.class", "cannot name a Python module"),
        ("name", "a-b", "cannot name a Python module"),
        ("ops", [], "give one or more YAML files"),
        ("ops", ["a.yaml", "sub/a.yaml"], "are both named 'a'"),
        ("hdrs", ["a.h", "sub/a.h"], "are both named 'a.h'"),
        ("hdrs", ['q".h'], "an #include cannot spell"),
        ("srcs", ["*.cpp"], "patterns are not expanded"),
        ("srcs", ["sub"], "there is no file"),
        ("srcs", ["k.cu"], "belongs in cuda_srcs"),
        ("srcs", [["k.cpp"]], "expected a path or a list of paths"),
        ("includes", ["a.h"], "there is no folder"),
        ("copts", "-g -O3", "one argument in each string"),
        ("shards", True, "expected a whole number"),
        ("stable_abi", 2.11, "in quotes"),
        ("stable_abi", "2.10", "the oldest torch"),
        ("glue_srcs", ["k.cpp"], "only a library with stable_abi has glue"),
        ("glue_torches", ["torch>=2.11"], "neither a folder nor a version like torch==2.11.0"),
    ],
)
def test_a_fault_names_its_key(key, value, problem, folder):
    with pytest.raises(AttributeFault, match=f"^{key}: .*{re.escape(problem)}"):
        read_attributes(TABLE | {key: value}, str(folder))


@pytest.mark.parametrize("key", TABLE)
def test_a_required_key(key, folder):
    with pytest.raises(AttributeFault, match=f"^{key}: this key is required"):
        read_attributes({other: TABLE[other] for other in TABLE if other != key}, str(folder))


def test_every_attribute_of_the_macro_is_a_key_and_every_key_is_on_the_page():
    starlark = (ROOT / "rules/private/library/attributes.bzl").read_text()
    macros = set(re.findall(r'^    "(\w+)": (?:optional|required)\(', starlark, re.M))
    assert macros - set(Attributes._fields) == {"name", "deps", "cuda_deps"}
    page = (ROOT / "docs/packaging.md").read_text()
    assert [key for key in Attributes._fields if f"`{key}`" not in page] == []
