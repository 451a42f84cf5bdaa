"""The rules' reference is up to date, and Bazel's and Buck2's macros agree.

Both sets of macros take their attributes from the same declarations. What can still go wrong is that one set lacks a
macro, or accepts an attribute and never reads it.
"""

import ast

import pytest

from tools import rules_reference
from tools.rules_reference import ROOT, exported_macros, loaded_names

MACROS = {macro.name: macro for macro in rules_reference.read_macros()}
BAZEL = exported_macros(ROOT / "rules/defs.bzl") | exported_macros(ROOT / "rules/generate.bzl")
BUCK2 = exported_macros(ROOT / "rules/buck/defs.bzl")


def test_the_reference_is_up_to_date():
    advice = "run: .venv/bin/python -m tools.rules_reference"
    assert rules_reference.PAGE.read_text() == rules_reference.render_page(), advice


def test_buck2_has_the_same_macros():
    assert BUCK2.keys() == BAZEL.keys()


def definition(file, name):
    """Returns the function or the rule of this name in a .bzl file, or None if the name is something else."""
    for statement in ast.parse(file.read_text()).body:
        match statement:
            case ast.FunctionDef() if statement.name == name:
                return statement
            case ast.Assign(targets=[ast.Name(id=target)], value=ast.Call(func=ast.Name(id="rule"))) if target == name:
                return statement
    return None


def names_in(node):
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def attributes_read(file, name, seen):
    """Returns every NAME of an `attrs.NAME` in a function, and in the functions that it calls."""
    if (file, name) in seen:
        return set()
    seen.add((file, name))
    function = definition(file, name)
    if not isinstance(function, ast.FunctionDef):
        return set()

    read = set()
    loaded = loaded_names(file)
    for node in ast.walk(function):
        match node:
            case ast.Attribute(value=ast.Name(id="attrs")):
                read.add(node.attr)
            case ast.Call(func=ast.Name(id=callee)):
                read |= attributes_read(*loaded.get(callee, (file, callee)), seen)
    return read


def macros_with_a_signature():
    """Lists all but Bazel's `torch_op_selection`, which is a rule and has a test of its own."""
    for name, file in BAZEL.items():
        if name != "torch_op_selection":
            yield pytest.param(name, file, id=f"bazel-{name}")
    for name, file in BUCK2.items():
        yield pytest.param(name, file, id=f"buck2-{name}")


@pytest.mark.parametrize(("name", "file"), list(macros_with_a_signature()))
def test_a_macro_takes_the_documented_attributes_and_reads_each(name, file):
    assert name.upper() in names_in(definition(file, name))
    unread = MACROS[name].attributes.keys() - attributes_read(file, name, set())
    assert unread <= {"name"}


def test_bazels_selection_rule_has_the_documented_attributes():
    rule = definition(BAZEL["torch_op_selection"], "torch_op_selection").value
    (attrs,) = (keyword.value for keyword in rule.keywords if keyword.arg == "attrs")
    assert {"name", *(key.value for key in attrs.keys)} == MACROS["torch_op_selection"].attributes.keys()
