"""Loads compiled bindings beside the wheel's, and pairs each with the wheel's binding of the same name.

A function of `torch` calls the pointer in its `PyMethodDef`. With our pointer in the wheel's entry, every alias that
PyTorch made on import, such as `torch.nn.functional.linear` or `Tensor.__pow__`, goes through our binding.
"""

import ctypes
import itertools
from collections.abc import Iterator
from pathlib import Path
from types import BuiltinFunctionType, MethodDescriptorType, ModuleType
from typing import Any, NamedTuple

import torch

FUNCTIONS = "torch"
METHODS = "Tensor"
SUBMODULES = ("_fft", "_linalg", "_nested", "_nn", "_sparse", "_special")

# How many pointers lie between an object's header and its `PyMethodDef*`.
_POINTERS_BEFORE = {BuiltinFunctionType: 0, MethodDescriptorType: 3}


class MethodDef(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("pointer", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


class Binding(NamedTuple):
    owner: str
    """`FUNCTIONS`, `METHODS`, or one of `SUBMODULES`."""
    name: str
    function: Any
    """The wheel's Python object."""
    stock: MethodDef
    ours: MethodDef

    def __str__(self) -> str:
        return f"{self.owner}.{self.name}"


class Library:
    """A shared library of `loader.cpp` and generated sources. Loading it changes nothing in PyTorch."""

    def __init__(self, path: Path) -> None:
        self.native = ctypes.PyDLL(str(path))
        self.module = ModuleType("torch._C")
        """Holds our submodules."""
        self.native.add_submodules(ctypes.py_object(self.module))
        self.bindings = [*self._functions(), *self._methods(), *self._submodule_functions()]
        if different := [str(binding) for binding in self.bindings if binding.ours.flags != binding.stock.flags]:
            raise AssertionError(f"these have other calling conventions than the wheel's: {different}")

    def _functions(self) -> Iterator[Binding]:
        owner = torch._C._VariableFunctions
        self.native.torch_functions.restype = ctypes.POINTER(MethodDef)
        return _paired(FUNCTIONS, owner, self.native.torch_functions(ctypes.py_object(owner)))

    def _methods(self) -> Iterator[Binding]:
        self.native.tensor_methods.restype = ctypes.POINTER(MethodDef)
        if table := self.native.tensor_methods():
            yield from _paired(METHODS, torch._C.TensorBase, table)

    def _submodule_functions(self) -> Iterator[Binding]:
        for owner in SUBMODULES:
            if (module := getattr(self.module, owner, None)) is None:
                continue
            for name, ours in list(vars(module).items()):
                if isinstance(ours, BuiltinFunctionType):
                    stock = getattr(getattr(torch._C, owner), name)
                    yield Binding(owner, name, stock, definition_of(stock), definition_of(ours))
                    # Our binding looks here for the function that it gives to `__torch_function__`.
                    setattr(module, name, stock)


def definition_of(function: Any) -> MethodDef:
    offset = object.__basicsize__ + _POINTERS_BEFORE[type(function)] * ctypes.sizeof(ctypes.c_void_p)
    return ctypes.POINTER(MethodDef).from_address(id(function) + offset)[0]  # type: ignore[no-any-return]


def _paired(owner: str, stock_owner: object, table: Any) -> Iterator[Binding]:
    entries = (table[index] for index in itertools.count())
    for ours in itertools.takewhile(lambda entry: entry.name, entries):
        name = ours.name.decode()
        stock = getattr(stock_owner, name)
        yield Binding(owner, name, stock, definition_of(stock), ours)
