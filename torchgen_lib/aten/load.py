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
from torchgen_lib.model.operator import OperatorSet
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location, collecting, did_you_mean
from torchgen_lib.support.source_text import read_source

# Each is also the name of a device type.
_KEYS = [key.name for key in ATEN_KEYS.values() if key.structured]


def declaration_files(folder: str) -> list[str]:
    return sorted(glob.glob(os.path.join(glob.escape(folder), "*", "aot.py")))


def load_aot_stubs(paths: Iterable[str], operators: OperatorSet) -> list[AotStub]:
    """Raises `InputError` with the faults of every file."""
    stubs: dict[tuple[str, str], AotStub] = {}
    faults: list[Diagnostic] = []
    for path in paths:
        with collecting(faults):
            for declaration in _declarations(path):
                stub = _stub(declaration, path, operators)
                if stubs.setdefault((stub.key, str(stub.function.func.name)), stub) is not stub:
                    raise _fault(path, "ATEN_OP", f"'{stub.function.func.name}' has a {stub.key} stub already")
    if faults:
        raise InputError(*faults)
    return [stubs[key] for key in sorted(stubs)]


def _declarations(path: str) -> list[object]:
    try:
        module = SimpleNamespace(**runpy.run_path(path))
        return list(module.declarations()) if hasattr(module, "declarations") else [module]
    except Exception as error:
        message = f"cannot run this declaration: {type(error).__name__}: {error}"
        raise InputError(Diagnostic(Location(path, 0), message)) from None


def _stub(declaration: object, path: str, operators: OperatorSet) -> AotStub:
    name, key = (_text(declaration, constant, path) for constant in ("ATEN_OP", "DISPATCH_KEY"))
    if key not in _KEYS:
        raise _fault(path, "DISPATCH_KEY", f"'{key}' can have no stub", f"expected one of: {', '.join(_KEYS)}")
    unconditional = _switch(declaration, "UNCONDITIONAL", False, path)
    if _switch(declaration, "STRUCTURED", True, path):
        # With no overload, the name is that of the one structured operator that has it.
        groups = {str(group.functional.func.name): group for group in operators.groups if group.structured}
        found = [full for full in groups if name in (full, full.partition(".")[0])]
        if len(found) != 1:
            help = f"name one of: {', '.join(found)}" if found else did_you_mean(name, groups)
            raise _fault(path, "ATEN_OP", f"'{name}' does not name one structured operator", help)
        group = groups[found[0]]
        return AotStub(key, name.replace(".", "_"), group.functional, group, unconditional)
    functions = {str(f.func.name): f for f in operators.native_functions}
    if name not in functions:
        raise _fault(path, "ATEN_OP", f"there is no operator '{name}'", did_you_mean(name, functions))
    f = functions[name]
    returns_new_tensors = f.func.returns and all(r.type.text == "Tensor" and not r.annotation for r in f.func.returns)
    if f.is_structured_variant or f.func.mutations or not returns_new_tensors:
        message = "with `STRUCTURED = False`, an operator must be unstructured and functional, and return new tensors"
        raise _fault(path, "ATEN_OP", message)
    return AotStub(key, name.replace(".", "_"), f, None, unconditional)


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
    """At the first line that has the constant, if any has."""
    for number, line in enumerate(read_source(path).split("\n"), 1):
        if constant in line:
            return InputError(Diagnostic(Location(path, number, line.index(constant) + 1, line), message, help))
    return InputError(Diagnostic(Location(path, 0), message, help))
