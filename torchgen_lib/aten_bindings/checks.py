"""Finds the operators for which no binding can be written, although ATen itself accepts them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from torchgen_lib.aten_bindings.layout import SUBMODULES
from torchgen_lib.aten_bindings.model import result_names
from torchgen_lib.aten_bindings.signatures import is_readable
from torchgen_lib.model.operator import NativeFunction, fault_at
from torchgen_lib.support.diagnostics import Diagnostic, did_you_mean

_WITHOUT_BINDING = "or list the operator in torchgen_lib/aten_bindings/exceptions.py, so that it gets no binding"


def binding_faults(functions: Iterable[NativeFunction]) -> list[Diagnostic]:
    """Returns the faults of these operators, each of which is to get a binding."""
    faults: list[Diagnostic] = []
    named_tuples: dict[str, NativeFunction] = {}
    for f in functions:
        faults += _signature_faults(f)
        names = result_names(f)
        if not names:
            continue
        first = named_tuples.setdefault(f.func.kernel_name, f)
        if len(names) != len(f.func.returns):
            faults.append(fault_at(f, "only some of the results have names", "a named tuple needs one for each"))
        elif names != result_names(first):
            message = f"the results have other names than those of '{first.func.name}', at {first.location}"
            faults.append(fault_at(f, message, f"both return torch.return_types.{f.func.kernel_name}"))
    return faults


def unknown_module_warnings(functions: Iterable[NativeFunction]) -> list[Diagnostic]:
    """Returns a warning for each operator whose `python_module` is none that PyTorch has a template for."""
    warnings = []
    for f in functions:
        if f.python_module is not None and f.python_module not in SUBMODULES:
            message = f"'{f.func.name}' gets no Python binding, since torch has no submodule '{f.python_module}'"
            help = did_you_mean(f.python_module, SUBMODULES) or f"the submodules are {', '.join(SUBMODULES)}"
            warnings.append(fault_at(f, message, help)._replace(severity="warning"))
    return warnings


def _signature_faults(f: NativeFunction) -> Iterator[Diagnostic]:
    func = f.func
    for a in func.arguments:
        if not is_readable(a.type.text):
            message = f"Python cannot pass '{a.name}', which has the type {a.type}"
            yield fault_at(f, message, f"use another type, {_WITHOUT_BINDING}")
        if a.name == "requires_grad" and func.tensor_options:
            yield fault_at(f, "the binding of a factory adds the parameter 'requires_grad' itself", "remove it here")
    if len(func.out) > 1 and any(a.type.text != "Tensor" for a in func.out):
        message = "Python passes several out arguments as one tuple of tensors, so none can be a list"
        yield fault_at(f, message, f"change the schema, {_WITHOUT_BINDING}")
    if func.tensor_options and (func.out or [r.type.text for r in func.returns] != ["Tensor"]):
        message = "Python passes tensor options only to an operator that returns one new tensor"
        yield fault_at(f, message, f"change the schema, {_WITHOUT_BINDING}")
