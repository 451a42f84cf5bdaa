"""Any valid schema prints back to itself, and means to PyTorch's parser what it means to ours."""

import ast
import random
import re

import pytest

from tests.support.parser_mutations import try_schema
from tests.support.random_schemas import random_schema
from torchgen_lib import FunctionSchema
from torchgen_lib.load.schema_checks import read_schema
from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.model.schema_parser import STRING, list_items, string_value

# PyTorch keeps these as numbers.
NAMED = {"Mean": 1, "long": 4, "float": 6, "strided": 0, "contiguous_format": 0}
TORCH_TYPES = {"Scalar": "number", "DeviceIndex": "int", "SymInt": "int", "SymBool": "bool"}


def valid_schemas(seed, count=3000):
    """The commands refuse Dimname by the version of torch, which the loader does not know."""
    rng = random.Random(seed)
    found = {}
    for text in (random_schema(rng) for _ in range(count)):
        try:
            found[text] = read_schema(Node(text, None))
        except Fault:
            continue
    assert len(found) > count // 10
    return {text: func for text, func in found.items() if "Dimname" not in text}


@pytest.mark.parametrize("seed", range(3))
def test_it_prints_back_however_it_is_spaced(seed):
    rng = random.Random(seed)

    def spaced(match):
        return match[1] or rng.choice(["", " ", "\n  "]) + match[2] + rng.choice(["", " ", "\t"])

    for text, func in valid_schemas(seed).items():
        assert str(func) == text
        assert FunctionSchema.parse(re.sub(rf"({STRING})| ?(->|::|[][,()=*?!|]) ?", spaced, text)) == func


def value_of(default, type):
    if default == "None":
        return None
    if type.is_optional:
        return value_of(default, type.elem)
    if type.is_list:
        items = list_items(default) if default[0] == "[" else [default] * type.size
        return [value_of(item, type.elem) for item in items]
    if type.base == "str":
        return string_value(default)
    value = NAMED[default] if default in NAMED else ast.literal_eval(default)
    return float(value) if type.base == "float" else value


def type_name(type):
    if type.elem is None:
        return TORCH_TYPES.get(type.base, type.base)
    return f"{'Optional' if type.is_optional else 'List'}[{type_name(type.elem)}]"


def ours(item, func):
    default = getattr(item, "default", None)
    annotation = item.annotation
    size = (item.type.elem if item.type.is_optional else item.type).size
    # PyTorch's Python API does not show the alias sets of a list's items.
    aliases = (
        annotation
        and not item.type.is_list
        and (set(annotation.alias_set), set(annotation.alias_set_after or annotation.alias_set))
    )
    facts = (
        item.name or "",
        type_name(item.type),
        size,
        item.is_write,
        aliases or None,
        item in func.keyword_only + func.out,
    )
    return (*facts, default and repr(value_of(default, item.type)))


def theirs(item):
    alias = item.alias_info
    names = (
        alias
        and alias.before_set
        and tuple({n.split("::")[-1] for n in s} for s in (alias.before_set, alias.after_set))
    )
    facts = (item.name, str(item.real_type), item.N, bool(alias and alias.is_write), names or None, item.kwarg_only)
    return (*facts, repr(item.default_value) if item.has_default_value() else None)


@pytest.mark.reference
@pytest.mark.parametrize("seed", range(3))
def test_pytorch_reads_the_same(seed):
    import torch  # It takes seconds, which the other tests need not wait for.

    edited = filter(None, map(try_schema, range(seed * 3000, (seed + 1) * 3000)))
    for text, func in {**valid_schemas(seed), **{str(f): f for f in edited if "Dimname" not in str(f)}}.items():
        parsed = torch._C.parse_schema(text)
        name = f"{func.namespace}::{func.name.name}" if func.namespace else func.name.name
        assert (parsed.name, parsed.overload_name) == (name, func.name.overload_name)
        assert list(map(theirs, parsed.arguments)) == [ours(a, func) for a in func.arguments], text
        assert list(map(theirs, parsed.returns)) == [ours(r, func) for r in func.returns], text
