"""Calls every overload of every binding in many ways, and records the operator and the arguments that it passes on.

No kernel runs, so this also reaches the private functions that OpInfo lacks, and those that need a GPU.
"""

from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from typing import Any

import node_suite
import torch
from interception import Functions, OperatorCall, Operators, Subclass, summary
from method_tables import METHODS, Binding
from outcome import Call, Outcome
from probe import Probe
from recorder import Case
from signatures import Parameter, Signature, tensor, value_for, wheel_signatures
from torch.fx.experimental.symbolic_shapes import ShapeEnv

Arguments = dict[str, Any]

_NO_PARAMETERS = Signature("()", [])
_MODE = "function mode"
_KEYWORDS = "keywords"
_OPTIONS = {"device", "dtype", "layout"}
# Their results are addresses.
_UNREPEATABLE = {"const_data_ptr", "data_ptr"}


def record(probe: Probe) -> None:
    signatures = wheel_signatures()
    shapes = ShapeEnv()
    symbols = [shapes.create_unbacked_symint() for _ in range(32)]
    for binding in probe.library.bindings:
        if binding.name in _UNREPEATABLE:
            continue
        for signature in signatures.get(binding.name, []):
            _record_signature(probe, binding, signature, symbols)
        if _NO_PARAMETERS not in signatures.get(binding.name, []):
            _record_signature(probe, binding, _NO_PARAMETERS, symbols)


def _record_signature(probe: Probe, binding: Binding, signature: Signature, symbols: list[torch.SymInt]) -> None:
    def attempt(variant: str, detail: str, arguments: Arguments) -> tuple[Outcome, list[OperatorCall]]:
        case = Case(str(binding), variant, signature.text, detail)
        return _record_call(probe, case, _call(binding, signature, variant, arguments))

    variant = "deprecated" if signature.text.endswith("|deprecated") else "positional"
    outcome, calls = attempt(variant, "", _all_but_out(signature))
    if outcome.get("raised", "").startswith("TypeError"):
        return  # This is a method's signature and the binding is a function, or the reverse.
    if probe.has_node_classes and calls:
        node_suite.record_operator(probe, Case(str(binding), "", signature.text, ""), calls[0])
    for variant, detail, arguments in (*_right_calls(signature, symbols), *_wrong_calls(signature)):
        attempt(variant, detail, arguments)
    for detail, arguments in _calls_with_a_subclass(binding, signature):
        attempt("subclass", detail, arguments)
    attempt(_MODE, "", _values(signature, lambda _: True))


def _values(signature: Signature, is_given: Callable[[Parameter], bool]) -> Arguments:
    parameters = enumerate(signature.parameters)
    return {each.name: value_for(each, position) for position, each in parameters if is_given(each)}


def _all_but_out(signature: Signature) -> Arguments:
    return _values(signature, lambda parameter: parameter.name != "out")


def _with_out(signature: Signature) -> Arguments:
    """Leaves out the options of a factory, which would be refused because `out` has others."""
    return _values(signature, lambda parameter: not (parameter.has_default and parameter.name in _OPTIONS))


def _required(signature: Signature) -> Arguments:
    return _values(signature, lambda parameter: not parameter.has_default)


def _right_calls(signature: Signature, symbols: list[torch.SymInt]) -> Iterator[tuple[str, str, Arguments]]:
    yield "defaults", "", _required(signature)
    yield _KEYWORDS, "", _all_but_out(signature)
    for position, parameter in enumerate(signature.parameters):
        name = parameter.name
        value = value_for(parameter, position)
        if name == "out":
            yield "out=", "with defaults", _required(signature) | {name: value}
            yield "out=", "with all", _values(signature, lambda _: True)
            yield "out=", "", _with_out(signature)
        elif parameter.type == "bool":
            # All other bools are False, so two that are swapped show.
            yield "one bool", name, _all_but_out(signature) | {name: True}
            yield "one bool", f"{name} with out", _with_out(signature) | {name: True}
        elif parameter.has_default:
            yield "one optional", name, _required(signature) | {name: value}
        if parameter.is_nullable:
            yield "None", name, _all_but_out(signature) | {name: None}
        if parameter.type == "SymInt":
            yield "symbolic", name, _all_but_out(signature) | {name: symbols[position]}
        if parameter.type == "SymIntArrayRef":
            yield "symbolic", name, _all_but_out(signature) | {name: [symbols[position], *value[1:]]}


def _wrong_calls(signature: Signature) -> Iterator[tuple[str, str, Arguments]]:
    yield "wrong call", "unknown keyword", _required(signature) | {"unknown": 1}
    for parameter in signature.parameters:
        yield "wrong call", f"type of {parameter.name}", _required(signature) | {parameter.name: object()}
    if required := _required(signature):
        required.popitem()
        yield "wrong call", "one too few", required


def _calls_with_a_subclass(binding: Binding, signature: Signature) -> Iterator[tuple[str, Arguments]]:
    if binding.owner == METHODS:
        yield "self", _required(signature) | {"": tensor(0).as_subclass(Subclass)}
    for position, parameter in enumerate(signature.parameters):
        value = value_for(parameter, position)
        if isinstance(value, torch.Tensor):
            yield parameter.name, _required(signature) | {parameter.name: value.as_subclass(Subclass)}
        elif "Tensor" in parameter.type:
            value[-1] = value[-1].as_subclass(Subclass)
            yield parameter.name, _required(signature) | {parameter.name: value}


def _call(binding: Binding, signature: Signature, variant: str, arguments: Arguments) -> Call:
    """Passes arguments by position as far as it can. The argument with the empty name is a method's tensor."""
    keywords = dict(arguments)
    positional = []
    if binding.owner == METHODS:
        positional.append(keywords.pop("", tensor(0)))
    for parameter in signature.parameters:
        if variant == _KEYWORDS or parameter.is_keyword_only or parameter.name not in keywords:
            break
        positional.append(keywords.pop(parameter.name))
    return Call(binding.function, tuple(positional), keywords)


def _record_call(probe: Probe, case: Case, call: Call) -> tuple[Outcome, list[OperatorCall]]:
    probe.begin(case)
    outcome: Outcome = {}
    result = None
    operators = Operators()
    functions = Functions() if case.variant == _MODE else nullcontext()
    # The probe records an error.
    with torch.inference_mode(), operators, functions, suppress(Exception):
        result = probe.run(case, call, outcome)
    with torch._C.DisableTorchFunction():
        outcome["result"] = summary(result)
        for index, passed in enumerate(operators.calls):
            outcome[f"call {index}"] = f"{passed.operator} {summary(passed.args)} {summary(passed.kwargs)}"
    probe.write(case, outcome)
    return outcome, operators.calls
