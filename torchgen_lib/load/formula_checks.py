"""Finds the faults in a formula that show without compiling it, such as a name that is not in scope."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property

from torchgen_lib.load.formula_syntax import syntax_fault
from torchgen_lib.load.reserved import CPP_KEYWORDS
from torchgen_lib.load.yaml.node import Fault, Node, key_of
from torchgen_lib.load.yaml.values import as_text
from torchgen_lib.model.derivative import (
    ELEMENT_WISE,
    FORMULA_TYPES_HELP,
    DifferentiabilityInfo,
    fits_formulas,
    is_builtin,
    is_foreach,
    is_one_tensor,
    outputs_of,
)
from torchgen_lib.model.formula import Name, names_in
from torchgen_lib.model.formula_scope import Role, Variable, backward_scope, condition_scope, forward_scope
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.diagnostics import did_you_mean

_FORWARD_ONLY = (ELEMENT_WISE, "auto_linear")
_SPECIAL = (*_FORWARD_ONLY, "non_differentiable")
# Lower-case words that are not variables of the operator: a foreach formula's index, the flag that says whether the
# graph will run again, and C++'s own words.
_OTHER_WORDS = frozenset(("i", "retain_variables", "nullopt", "int64_t", "size_t", *CPP_KEYWORDS))
_LIKE_SPECIAL = re.compile(r"(?i)(?:auto|non)[\w -]+")
_AFTER_A_TYPE = re.compile(r"\s*[<{]")
_NUMBERED_RESULT = re.compile(r"result\d*")


def formula_faults(node: Node, info: DifferentiabilityInfo, is_forward: bool) -> Iterator[Fault]:
    """Yields the faults of one formula of an entry: a tangent's if `is_forward`, and otherwise a gradient's."""
    formula = as_text(node)
    stripped = formula.strip()
    if stripped in _SPECIAL:
        if not is_forward:
            yield Fault(node, f"`{stripped}` is a formula for an output's tangent, not for a gradient")
        return
    if _LIKE_SPECIAL.fullmatch(stripped) and (help := did_you_mean(stripped, _SPECIAL, cutoff=0.85)):
        yield Fault(node, f"unknown formula '{stripped}'", help)
        return
    if fault := syntax_fault(node):
        yield fault
    checker = _NameChecker(node, info, is_forward)
    for name in names_in(formula):
        if name.is_variable and (fault := checker.fault_of(name)):
            yield fault


def condition_faults(node: Node, f: NativeFunction) -> Iterator[Fault]:
    """Yields the faults of a condition in `output_differentiability`."""
    if fault := syntax_fault(node):
        yield fault
    arguments = {variable.name: variable for variable in condition_scope(f)}
    others = {v.name for v in backward_scope(DifferentiabilityInfo.without_formulas(f)) + forward_scope(f)}
    for name in names_in(as_text(node)):
        if not name.is_variable:
            continue
        if name.text in arguments:
            if fault := _type_fault(node, name, arguments[name.text]):
                yield fault
        elif fault := _renamed_argument_fault(node, name, f):
            yield fault
        elif name.text in others:
            message = f"a condition can read only the arguments, and '{name.text}' is not one"
            yield Fault(node, message, None, name.offset, len(name.text))


def _renamed_argument_fault(node: Node, name: Name, f: NativeFunction) -> Fault | None:
    """Returns the fault for the schema's name of an argument that has another in C++. It could read a macro instead."""
    # The formula may need such a keyword as it is, and the compiler refuses any other use.
    if name.text in CPP_KEYWORDS and name.text not in ("true", "false"):
        return None
    for argument in f.func.inputs:
        if argument.renamed_from == name.text:
            message = f"'{name.text}' is an argument, but means something else in C++"
            return Fault(node, message, f"write `{argument.name}` for the argument", name.offset, len(name.text))
    return None


def _type_fault(node: Node, name: Name, variable: Variable) -> Fault | None:
    """Returns the fault for reading a variable whose tensors are in a container that a node cannot save."""
    if variable.type is None or fits_formulas(variable.type):
        return None
    message = f"a formula cannot read '{name.text}', which is a `{variable.type}`"
    return Fault(node, message, FORMULA_TYPES_HELP, name.offset, len(name.text))


class _NameChecker:
    """Checks the variables that one formula reads."""

    def __init__(self, node: Node, info: DifferentiabilityInfo, is_forward: bool) -> None:
        f = info.function
        self._node = node
        self._formula = as_text(node)
        self._info = info
        self._function = f
        self._is_forward = is_forward
        self._absent = _absent_in_aten(f, is_forward) if is_builtin(f) else {}
        scope = forward_scope(f) if is_forward else backward_scope(info)
        self._scope = [variable for variable in scope if variable.name not in self._absent]
        self._by_name: dict[str, list[Variable]] = {}
        for variable in self._scope:
            self._by_name.setdefault(variable.name, []).append(variable)

    @cached_property
    def _backward_names(self) -> set[str]:
        """Returns the names that a backward formula could read if every output were differentiable."""
        return {variable.name for variable in backward_scope(DifferentiabilityInfo.without_formulas(self._function))}

    @cached_property
    def _forward_names(self) -> set[str]:
        return {variable.name for variable in forward_scope(self._function)}

    def fault_of(self, name: Name) -> Fault | None:
        """Returns what is wrong with reading this variable here, if anything is."""
        if name.text in self._absent and not self._is_local(name):
            message = f"this formula of '{self._function.func.name}' cannot read '{name.text}'"
            return self._at(name, message, self._absent[name.text])
        meanings = self._by_name.get(name.text, [])
        if len(meanings) > 1:
            message = f"'{name.text}' is both the {meanings[0].role.value} and the {meanings[1].role.value}"
            return self._at(name, message, "rename the argument or the output")
        if not meanings:
            return self._out_of_scope_fault(name)
        return _type_fault(self._node, name, meanings[0]) or self._subscript_fault(name, meanings[0].role)

    def _out_of_scope_fault(self, name: Name) -> Fault | None:
        """Returns the fault for a name that is not in scope, or None if it may be the user's own constant."""
        f = self._function
        if fault := _renamed_argument_fault(self._node, name, f):
            return fault
        if self._is_forward and name.text in self._backward_names:
            return self._at(name, f"'{name.text}' belongs in a backward formula, and this is a forward one")
        if not self._is_forward and name.text in self._forward_names:
            return self._at(name, f"'{name.text}' belongs in a forward formula, and this is a backward one")
        if name.text in self._backward_names:
            return self._at(name, f"'{name.text}' is the gradient of an output that is not differentiable")
        if _NUMBERED_RESULT.fullmatch(name.text) and not self._is_local(name):
            output_names: list[str] = []
            for output in outputs_of(f):
                output_names += output.names
            help = did_you_mean(name.text, output_names)
            return self._at(name, f"'{f.func.name}' has no output named '{name.text}'", help)
        # A library's constants may have any name, so only ATen's formulas are checked for typos.
        if is_builtin(f) and self._is_meant_as_variable(name):
            known = [variable.name for variable in self._scope]
            help = did_you_mean(name.text, known) or f"expected one of: {', '.join(known)}"
            return self._at(name, f"'{f.func.name}' has no argument or output named '{name.text}'", help)
        return None

    def _subscript_fault(self, name: Name, role: Role) -> Fault | None:
        """Returns the fault for an index past the end of `grads` or `grad_input_mask`."""
        if name.subscript is None:
            return None
        if role is Role.grads:
            outputs = outputs_of(self._function)
            count = len(self._info.outputs)
            # A list adds one item for each of its tensors, so the count is then not known.
            has_list = not all(is_one_tensor(outputs[position].type) for position in self._info.outputs)
            if not has_list and name.subscript >= count:
                return self._at(name, f"`grads` has {count} items, one for each differentiable output")
        if role is Role.mask:
            input_names = as_text(key_of(self._node)).split(",")
            if name.subscript >= len(input_names):
                message = f"`grad_input_mask` has no item {name.subscript}"
                return self._at(name, message, "it has one for each name before ':'")
        return None

    def _is_meant_as_variable(self, name: Name) -> bool:
        """True if the name can only be meant as a variable: it is in lower case, and is no type, keyword or local."""
        if not name.text.islower() or name.text in _OTHER_WORDS or self._is_local(name):
            return False
        is_type = _AFTER_A_TYPE.match(self._formula, name.offset + len(name.text))
        may_be_a_lambdas = _start_of_first_lambda(self._formula) < name.offset
        return not is_type and not may_be_a_lambdas

    def _is_local(self, name: Name) -> bool:
        """True if the formula assigns to the name. A lambda in it may have a local variable of any name."""
        return name.text in _assigned_names(self._formula)

    def _at(self, name: Name, message: str, help: str | None = None) -> Fault:
        return Fault(self._node, message, help, name.offset, len(name.text))


def _absent_in_aten(f: NativeFunction, is_forward: bool) -> dict[str, str]:
    """Returns the variables that only a library's formulas have, each with what to write in its place."""
    absent = {}
    if not is_forward:
        if is_foreach(f):
            absent["grad"] = "write `grads[i]`, for the item"
        return absent
    if f.func.name.inplace:
        absent["self"] = absent["self_p"] = "write `result` for the new value, or `original_self_p` for the old"
    else:
        absent["original_self_p"] = "write `self_p`"
        absent["original_self_t"] = "write `self_t`"
    for argument in f.func.tensors:
        if argument.type.is_list and not is_foreach(f):
            advice = f"pass the list `{argument.name}` to a helper that takes its tangents"
            absent[f"{argument.name}_p"] = absent[f"{argument.name}_t"] = advice
    return absent


@cache
def _assigned_names(formula: str) -> frozenset[str]:
    return frozenset(re.findall(r"\b(\w+)\s*=(?=[^=])", formula))


@cache
def _start_of_first_lambda(formula: str) -> int:
    """Returns the offset of the `](` before the first lambda's parameters, or the formula's length if it has none."""
    return len(formula.partition("](")[0])
