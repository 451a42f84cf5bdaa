"""How a macro reads its attributes. Bazel's and Buck2's macros share this Starlark."""

import pytest
import starlark

from tools.rules_reference import ROOT, evaluate_text

CALL = """
load("//rules/private:attributes.bzl", "read_attributes")
load("//rules/private/library:attributes.bzl", "TORCH_OP_SOURCES")
attrs = read_attributes(TORCH_OP_SOURCES, "myops", dict({arguments}))
"""


def read(arguments):
    return evaluate_text(CALL.format(arguments=arguments), ROOT / "rules/call.bzl")["attrs"]


def test_defaults_are_filled_in_and_common_attributes_are_set_apart():
    assert read('namespace = "n", ops = ["a.yaml"], shards = 2, tags = ["t"], visibility = ["//a"]') == {
        "name": "myops",
        "module": None,
        "namespace": "n",
        "ops": ["a.yaml"],
        "derivatives": None,
        "hdrs": [],
        "shards": 2,
        "stable_abi": None,
        "common": {"tags": ["t"], "visibility": ["//a"]},
        "private": {"tags": ["t"], "visibility": ["//visibility:private"]},
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ('namespace = "n", op = []', "torch_op_sources has no attribute `op`. It takes name, module, namespace, "),
        ('namespace = "n", ops = [], srcs = []', "torch_op_sources has no attribute `srcs`"),
        ("ops = []", "torch_op_sources needs the attribute `namespace`"),
    ],
    ids=["misspelt", "of another macro", "missing"],
)
def test_a_wrong_call_fails_in_the_macros_name(arguments, message):
    with pytest.raises(starlark.StarlarkError, match=message):
        read(arguments)
