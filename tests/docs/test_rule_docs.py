"""The reference of the rules, and the Buck2 macros, against the Bazel macros. Their Starlark is also valid Python."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
REFERENCE = (ROOT / "docs/rules.md").read_text()
MACROS = {
    "torch_op_library": "library/library.bzl",
    "torch_op_sources": "library/sources.bzl",
    "torch_backend_library": "backend/library.bzl",
    "torch_backend_sources": "backend/sources.bzl",
    "torch_lazy_library": "backend/library.bzl",
    "torch_lazy_sources": "backend/sources.bzl",
    "executorch_kernel_library": "executorch/library.bzl",
    "executorch_kernel_sources": "executorch/sources.bzl",
    "executorch_selection_test": "executorch/selection_test.bzl",
    "aten_library": "aten/library.bzl",
    "aten_sources": "aten/sources.bzl",
}


def section(heading):
    return REFERENCE.partition(f"# {heading}\n")[2]


def documented(heading):
    """The first two columns of the first table under a heading."""
    table = re.search(r"^\|.*?\n\n", section(heading) + "\n", re.MULTILINE | re.DOTALL)[0]
    return {name: second.strip() for name, second in re.findall(r"^\| `(\w+)` \|([^|]*)\|", table, re.MULTILINE)}


def statements(path):
    return ast.parse((ROOT / "rules" / path).read_text()).body


def parameters(path, function):
    """Each parameter's default, as Python spells it."""
    (found,) = (node for node in statements(path) if isinstance(node, ast.FunctionDef) and node.name == function)
    pairs = zip(found.args.kwonlyargs, found.args.kw_defaults, strict=True)
    return {argument.arg: ast.unparse(default) if default else "" for argument, default in pairs}


def macro(name):
    return parameters(f"private/{MACROS[name]}", name)


def exported(path):
    return {node.targets[0].id for node in statements(path) if isinstance(node, ast.Assign)}


def selection_attributes():
    text = (ROOT / "rules/private/selection/rule.bzl").read_text().partition("torch_op_selection = rule(")[2]
    return re.findall(r'"(\w+)": attr\.', text.partition("\n)\n")[0])


def test_every_macro_has_a_section():
    assert exported("defs.bzl") | exported("generate.bzl") == set(re.findall(r"^## `(\w+)`$", REFERENCE, re.MULTILINE))


def test_operator_libraries():
    assert {name: default.strip("`") for name, default in documented("`torch_op_library`").items()} == macro(
        "torch_op_library"
    )
    sentence = re.search(r"It takes (.*), as above", section("`torch_op_sources`"))[1]
    assert re.findall(r"`(\w+)`", sentence) == list(macro("torch_op_sources"))
    assert macro("torch_op_sources").items() <= macro("torch_op_library").items()


def test_backends():
    backend, lazy = (
        {name: default.strip("`") for name, default in documented(f"`torch_{kind}_library`").items()}
        for kind in ("backend", "lazy")
    )
    assert backend == macro("torch_backend_library")
    assert backend | lazy == macro("torch_lazy_library")
    sentence = re.search(r"It takes (.*?), as\sabove", section("`torch_backend_sources`"))[1]
    sources = {name: backend[name] for name in re.findall(r"`(\w+)`", sentence)}
    assert sources == macro("torch_backend_sources")
    assert sources | lazy == macro("torch_lazy_sources")


def test_executorch():
    library = {name: default.strip("`") for name, default in documented("`executorch_kernel_library`").items()}
    assert library == macro("executorch_kernel_library")
    sentence = re.search(r"It takes (.*?), as\sabove", section("`executorch_kernel_sources`"), re.DOTALL)[1]
    assert {name: library[name] for name in re.findall(r"`(\w+)`", sentence)} == macro("executorch_kernel_sources")
    test = {name: default.strip("`") for name, default in documented("`executorch_selection_test`").items()}
    assert test == macro("executorch_selection_test")


def test_aten():
    assert list(documented("`aten_sources`")) == list(macro("aten_sources"))
    assert [*documented("`aten_sources`"), *documented("`aten_library`")] == list(macro("aten_library"))


def test_selections_and_settings():
    assert list(documented("`torch_op_selection`")) == selection_attributes()
    assert list(documented("Settings")) == list(parameters("private/repositories/all.bzl", "torchgen_repositories"))


@pytest.mark.parametrize("name", MACROS)
def test_a_buck2_macro_has_the_same_attributes(name):
    assert parameters(f"buck/private/{MACROS[name]}", name) == macro(name)


def test_buck2_has_the_same_macros():
    assert exported("buck/defs.bzl") == exported("defs.bzl") | exported("generate.bzl")
    assert list(parameters("buck/private/selection/rule.bzl", "torch_op_selection")) == ["name", *selection_attributes()]
