"""The faults inside a formula that can be told without compiling it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache

from torchgen_lib.load.formula_syntax import syntax_fault
from torchgen_lib.load.reserved import CPP_KEYWORDS
from torchgen_lib.load.yaml.document import Fault, Node, key_of
from torchgen_lib.load.yaml.values import as_text
from torchgen_lib.model.derivative import (
    ELEMENT_WISE,
    DifferentiabilityInfo,
    Variable,
    backward_scope,
    forward_scope,
    is_builtin,
    is_foreach,
    outputs_of,
)
from torchgen_lib.model.formula import Name, names_in
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.diagnostics import did_you_mean

_FORWARD_ONLY = (ELEMENT_WISE, "auto_linear")
_SPECIAL = (*_FORWARD_ONLY, "non_differentiable")
# The item of a foreach formula, whether the graph will be run again, and C++'s own words.
_OTHER_WORDS = frozenset(("i", "retain_variables", "nullopt", "int64_t", "size_t", *CPP_KEYWORDS))
_LIKE_SPECIAL = re.compile(r"(?i)(?:auto|non)[\w -]+")
_AFTER_A_TYPE = re.compile(r"\s*[<{]")
_NUMBERED_RESULT = re.compile(r"result\d*")


def formula_faults(node: Node, info: DifferentiabilityInfo, is_forward: bool) -> Iterator[Fault]:
    formula = as_text(node)
    if formula.strip() in _SPECIAL:
        if not is_forward:
            yield Fault(node, f"`{formula.strip()}` is a formula for an output's tangent, not for a gradient")
        return
    if _LIKE_SPECIAL.fullmatch(formula.strip()) and (help := did_you_mean(formula.strip(), _SPECIAL, cutoff=0.85)):
        yield Fault(node, f"unknown formula '{formula.strip()}'", help)
        return
    if fault := syntax_fault(node):
        yield fault
    f = info.function
    # With every output differentiable, so that the gradient of one that is not can be told from a typo.
    backward = {v.name for v in backward_scope(DifferentiabilityInfo.without_formulas(f))}
    forward = {v.name for v in forward_scope(f)}
    scope = list(forward_scope(f) if is_forward else backward_scope(info))
    absent = _absent_in_aten(f, is_forward) if is_builtin(f) else {}
    scope = [v for v in scope if v.name not in absent]
    by_name: dict[str, list[Variable]] = {}
    for variable in scope:
        by_name.setdefault(variable.name, []).append(variable)
    mask_size = as_text(key_of(node)).count(",") + 1
    for name in (name for name in names_in(formula) if name.is_variable):
        meanings = by_name.get(name.text, [])
        if name.text in absent and not _declares(formula, name):
            yield _at(node, name, f"this formula of '{f.func.name}' cannot read '{name.text}'", absent[name.text])
        elif len(meanings) > 1:
            message = f"'{name.text}' is both the {meanings[0].role.value} and the {meanings[1].role.value}"
            yield _at(node, name, message, "rename the argument or the output")
        elif not meanings and name.text in (backward if is_forward else forward):
            kinds = ("backward", "forward") if is_forward else ("forward", "backward")
            yield _at(node, name, f"'{name.text}' belongs in a {kinds[0]} formula, and this is a {kinds[1]} one")
        elif not meanings and name.text in backward:
            yield _at(node, name, f"'{name.text}' is the gradient of an output that is not differentiable")
        elif not meanings and _NUMBERED_RESULT.fullmatch(name.text) and not _declares(formula, name):
            help = did_you_mean(name.text, [n for output in outputs_of(f) for n in output.names])
            yield _at(node, name, f"'{f.func.name}' has no output named '{name.text}'", help)
        elif not meanings and is_builtin(f) and (help := _misspelling(formula, name, scope)):
            yield _at(node, name, f"'{f.func.name}' has no argument or output named '{name.text}'", help)
        elif name.text == "grads" and name.subscript is not None and name.subscript >= _grad_count(info):
            yield _at(node, name, f"`grads` has {_grad_count(info)} items, one for each differentiable output")
        elif name.text == "grad_input_mask" and (name.subscript or 0) >= mask_size:
            yield _at(
                node, name, f"`grad_input_mask` has no item {name.subscript}", "it has one for each name before ':'"
            )


def _absent_in_aten(f: NativeFunction, is_forward: bool) -> dict[str, str]:
    """The variables that only a library's formulas have, and what to write in their place."""
    if not is_forward:
        return {"grad": "write `grads[i]`, for the item"} if is_foreach(f) else {}
    if f.func.name.inplace:
        absent = dict.fromkeys(("self", "self_p"), "write `result` for the new value, or `original_self_p` for the old")
    else:
        absent = {f"original_self{suffix}": f"write `self{suffix}`" for suffix in ("_p", "_t")}
    for name in (a.name for a in f.func.tensors if a.type.is_list and not is_foreach(f)):
        absent |= dict.fromkeys(
            (f"{name}_p", f"{name}_t"), f"pass the list `{name}` to a helper that takes its tangents"
        )
    return absent


def _at(node: Node, name: Name, message: str, help: str | None = None) -> Fault:
    return Fault(node, message, help, name.offset, len(name.text))


def _misspelling(formula: str, name: Name, scope: Sequence[Variable]) -> str | None:
    """PyTorch's own constants have capitals, so such a word is meant as a variable. A library's may be anything."""
    if not name.text.islower() or name.text in _OTHER_WORDS or _declares(formula, name):
        return None
    is_type = _AFTER_A_TYPE.match(formula, name.offset + len(name.text))
    if is_type or _first_lambda(formula) < name.offset:  # After that, it may be the lambda's own variable.
        return None
    return did_you_mean(name.text, [v.name for v in scope]) or f"expected one of: {', '.join(v.name for v in scope)}"


def _declares(formula: str, name: Name) -> bool:
    """A lambda in the formula may have a local variable of any name."""
    return name.text in _assigned_names(formula)


@cache
def _assigned_names(formula: str) -> frozenset[str]:
    return frozenset(re.findall(r"\b(\w+)\s*=(?=[^=])", formula))


@cache
def _first_lambda(formula: str) -> int:
    """Returns the offset of its parameters, or the formula's length."""
    return len(formula.partition("](")[0])


def _grad_count(info: DifferentiabilityInfo) -> float:
    outputs = outputs_of(info.function)
    return float("inf") if any(outputs[i].type.is_list for i in info.outputs) else len(info.outputs)
