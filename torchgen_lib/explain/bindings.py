"""Finds the generated Python functions through which a call reaches one of ATen's overloads."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.aten_bindings.checks import binding_faults
from torchgen_lib.aten_bindings.load import parse_deprecated
from torchgen_lib.aten_bindings.model import namespaces_of
from torchgen_lib.aten_bindings.overloads import BindingFinder
from torchgen_lib.explain.report import PythonBinding
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.versions import TorchVersion


class PythonBindings:
    """The bindings of ATen's operators. `deprecated_path` is that of `deprecated.yaml`, if the file is at hand."""

    def __init__(self, functions: Sequence[NativeFunction], version: TorchVersion, deprecated_path: str | None) -> None:
        self._functions = functions
        self._version = version
        self._deprecated = parse_deprecated(deprecated_path, functions) if deprecated_path else []

    def of(self, f: NativeFunction) -> list[PythonBinding]:
        """Returns each Python signature that calls the overload, in the order in which a function tries them."""
        name = f.func.name.name
        same_name = [other for other in self._functions if other.func.name.name == name and not binding_faults([other])]
        deprecated = [entry for entry in self._deprecated if entry.call.function in same_name]
        found = []
        for namespace in namespaces_of(f):
            members = [other for other in same_name if namespace in namespaces_of(other)]
            for binding in BindingFinder(namespace, self._version).find(members, deprecated):
                for overload in binding.overloads:
                    if overload.plain.function is f or (overload.out and overload.out.function is f):
                        python = PythonBinding(
                            namespace.public_name, overload.signature, binding.cpp_name, namespace.path_of(f)
                        )
                        found.append(python)
        return found
