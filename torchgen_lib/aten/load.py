"""Reads the `aot.py` files of `torch/_native/ops`, in which PyTorch declares its ahead-of-time kernels.

A declaration is a Python module, or one of the objects that the module's `declarations()` returns, so each file is run.
"""

from __future__ import annotations

import glob
import os
import runpy
from collections.abc import Iterable
from types import SimpleNamespace

from torchgen_lib.model.aot_stub import AotStub
from torchgen_lib.model.dispatch import ATEN_KEYS
from torchgen_lib.model.operator import NativeFunction, NativeFunctionsGroup, OperatorSet
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location, collecting, did_you_mean
from torchgen_lib.support.source_text import read_source

# The keys that can have a stub. Each is also the name of a device type.
_KEYS = [key.name for key in ATEN_KEYS.values() if key.structured]


def declaration_files(folder: str) -> list[str]:
    """Returns the path of each `OP/aot.py` in the folder."""
    return sorted(glob.glob(os.path.join(glob.escape(folder), "*", "aot.py")))


def load_aot_stubs(paths: Iterable[str], operators: OperatorSet) -> list[AotStub]:
    """Returns the stubs that the files declare, in a fixed order. Raises `InputError` with the faults of them all."""
    stubs: dict[tuple[str, str], AotStub] = {}
    faults: list[Diagnostic] = []
    for path in paths:
        with collecting(faults):
            for declaration in _declarations(path):
                stub = _stub(declaration, path, operators)
                operator = str(stub.function.func.name)
                if (stub.key, operator) in stubs:
                    raise _fault(path, "ATEN_OP", f"'{operator}' has a {stub.key} stub already")
                stubs[stub.key, operator] = stub
    if faults:
        raise InputError(*faults)
    return [stubs[key] for key in sorted(stubs)]


def _declarations(path: str) -> list[object]:
    try:
        module = SimpleNamespace(**runpy.run_path(path))
        if hasattr(module, "declarations"):
            return list(module.declarations())
        return [module]
    except Exception as error:
        message = f"cannot run this declaration: {type(error).__name__}: {error}"
        raise InputError(Diagnostic(Location(path, 0), message)) from None


def _stub(declaration: object, path: str, operators: OperatorSet) -> AotStub:
    name = _text(declaration, "ATEN_OP", path)
    key = _text(declaration, "DISPATCH_KEY", path)
    if key not in _KEYS:
        raise _fault(path, "DISPATCH_KEY", f"'{key}' can have no stub", f"expected one of: {', '.join(_KEYS)}")
    unconditional = _switch(declaration, "UNCONDITIONAL", False, path)
    cpp_name = name.replace(".", "_")
    if _switch(declaration, "STRUCTURED", True, path):
        group = _structured_operator(name, path, operators)
        return AotStub(key, cpp_name, group.functional, group, unconditional)
    return AotStub(key, cpp_name, _unstructured_operator(name, path, operators), None, unconditional)


def _structured_operator(name: str, path: str, operators: OperatorSet) -> NativeFunctionsGroup:
    """Returns the structured operator of this name. The name may leave out the overload if only one fits."""
    groups = {str(group.functional.func.name): group for group in operators.groups if group.structured}
    found = [full_name for full_name in groups if full_name == name or full_name.startswith(f"{name}.")]
    if len(found) != 1:
        help = f"name one of: {', '.join(found)}" if found else did_you_mean(name, groups)
        raise _fault(path, "ATEN_OP", f"'{name}' does not name one structured operator", help)
    return groups[found[0]]


def _unstructured_operator(name: str, path: str, operators: OperatorSet) -> NativeFunction:
    functions = {str(f.func.name): f for f in operators.native_functions}
    if name not in functions:
        raise _fault(path, "ATEN_OP", f"there is no operator '{name}'", did_you_mean(name, functions))
    f = functions[name]
    results = f.func.returns
    returns_new_tensors = bool(results) and all(r.type.text == "Tensor" and not r.annotation for r in results)
    if f.is_structured_variant or f.func.mutations or not returns_new_tensors:
        message = "with `STRUCTURED = False`, an operator must be unstructured and functional, and return new tensors"
        raise _fault(path, "ATEN_OP", message)
    return f


def _text(declaration: object, constant: str, path: str) -> str:
    value = getattr(declaration, constant, None)
    if not isinstance(value, str):
        raise _fault(path, constant, f"a declaration needs {constant}, a string")
    return value


def _switch(declaration: object, constant: str, default: bool, path: str) -> bool:
    value = getattr(declaration, constant, default)
    if not isinstance(value, bool):
        raise _fault(path, constant, f"{constant} must be True or False")
    return value


def _fault(path: str, constant: str, message: str, help: str | None = None) -> InputError:
    """Returns an error that points at the first line with the constant, or at the file if no line has it."""
    for number, line in enumerate(read_source(path).split("\n"), 1):
        if constant in line:
            return InputError(Diagnostic(Location(path, number, line.index(constant) + 1, line), message, help))
    return InputError(Diagnostic(Location(path, 0), message, help))
