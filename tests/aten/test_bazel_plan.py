"""The planning Starlark, which is also valid Python."""

import re
from types import SimpleNamespace

import pytest

from tests.support.bazel.workspace import ROOT
from tools.rules_reference import resolve_label
from torchgen_lib.model.dispatch import ATEN_KEYS


class StarlarkError(Exception):
    pass


def fail(message):
    raise StarlarkError(message)


def execute(path):
    """Runs a .bzl file as Python, and returns its globals."""
    names = {"struct": SimpleNamespace, "fail": fail}
    names["load"] = lambda label, *_: names.update(_public(execute(resolve_label(label, path))))
    exec(path.read_text(), names)
    return names


def _public(names):
    return {name: value for name, value in names.items() if name != "load" and not name.startswith("_")}


STARLARK = execute(ROOT / "rules/private/aten/plan.bzl")


def plan(dispatch_keys=None, shards=None, ufuncs=(), static_dispatch_backends=()):
    attrs = SimpleNamespace(
        dispatch_keys=dispatch_keys,
        shards=shards or {},
        ufuncs=ufuncs,
        static_dispatch_backends=static_dispatch_backends,
    )
    return STARLARK["plan_aten"](attrs)


def test_dispatch_keys_are_the_generators():
    assert sorted(STARLARK["DEFAULT_DISPATCH_KEYS"]) == sorted(k.name for k in ATEN_KEYS.values() if not k.opt_in)
    assert sorted(STARLARK["OPT_IN_DISPATCH_KEYS"]) == sorted(k.name for k in ATEN_KEYS.values() if k.opt_in)


def test_a_ufunc_has_sources_only_for_the_keys_given():
    sources = plan(["CUDA"], {"CUDA": 2}, ["add"]).sources
    assert [source.file for source in sources if source.library.isupper()] == [
        "RegisterCUDA_0.cpp",
        "RegisterCUDA_1.cpp",
        "UfuncCUDA_add.cu",
    ]


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({"dispatch_keys": ["CDUA"]}, "`dispatch_keys` has 'CDUA', which is not one of"),
        ({"dispatch_keys": ["CPU", "CPU"]}, "`dispatch_keys` has 'CPU' twice"),
        ({"dispatch_keys": "CPU"}, "must be a plain list"),
        ({"dispatch_keys": ["CPU"], "shards": {"CUDA": 2}}, "`shards` has 'CUDA', which is not one of"),
        ({"dispatch_keys": ["CPU"], "static_dispatch_backends": ["Meta"]}, "has 'Meta', which is not one of: CPU"),
        ({"shards": 4}, "`shards` must be a dict"),
        ({"shards": {"CPU": "4"}}, "must be a positive integer"),
        ({"ufuncs": ["a b"]}, "`ufuncs` has 'a b', which is not a name"),
    ],
)
def test_wrong_attributes(attributes, expected):
    with pytest.raises(StarlarkError, match=re.escape(expected)):
        plan(**attributes)
