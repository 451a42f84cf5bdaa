"""Narrows ATen's umbrella headers, such as `Functions.h`, to the operators that one source names.

Some of PyTorch's templates and hand-written headers include the umbrellas. With the whole ones in its header set, a
source would be compiled again after an edit of any operator. A name keeps all its overloads, so each call in the source
still resolves to the same function.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from torchgen_lib.aten.slicing import GeneratedHeaders
from torchgen_lib.cpp.used_names import UsedNames
from torchgen_lib.emit.includes import headers_of
from torchgen_lib.emit.output import AnyTask, Task
from torchgen_lib.model.operator import NativeFunction, OperatorSet

_FUNCTIONS = "ATen/Functions.h"
_KERNELS = "ATen/NativeFunctions.h"
_STRUCTS = "ATen/Operators.h"
_REDISPATCH = "ATen/RedispatchFunctions.h"
_UMBRELLAS = (_FUNCTIONS, _KERNELS, _STRUCTS, _REDISPATCH)
# What the names of an operator's C++ functions may add to the operator's own.
_SUFFIXES = ("", "_out", "_outf", "_symint", "_symint_out", "_symint_outf")


class NarrowUmbrellas:
    """Makes header sets in which the umbrella headers declare only what a source uses."""

    def __init__(self, headers: GeneratedHeaders, operators: OperatorSet) -> None:
        self._headers = headers
        self._by_function_name: dict[str, list[NativeFunction]] = {}
        self._by_struct_name: dict[str, list[NativeFunction]] = {}
        for f in operators.native_functions:
            self._by_struct_name[f.func.name.identifier] = [f]
            for suffix in _SUFFIXES:
                self._by_function_name.setdefault(f.func.name.cpp_name + suffix, []).append(f)

        self._by_kernel_name: dict[str, list[NativeFunction]] = {}
        by_name = {f.func.name: f for f in operators.native_functions}
        for backend in operators.backend_indices.values():
            for name, kernel in backend.index.items():
                self._by_kernel_name.setdefault(kernel.kernel, []).append(by_name[name])

    def header_set(self, used: UsedNames, includes: Iterable[str]) -> list[AnyTask]:
        """Returns the headers of ATen that a source with these names and includes needs besides the core headers."""
        by_scope = dict(used.functions)
        structs = _named(by_scope.pop("_ops", ()), self._by_struct_name)
        kernels = _named(by_scope.pop("native", ()), self._by_kernel_name)
        redispatched = _named(by_scope.pop("redispatch", ()), self._by_function_name)
        called = _named(set().union(*by_scope.values()), self._by_function_name)

        umbrellas = [
            self._including(_FUNCTIONS, headers_of(called, "")),
            self._including(_KERNELS, headers_of(kernels, "_native")),
            self._including(_STRUCTS, headers_of(structs + redispatched, "_ops")),
            Task(_REDISPATCH, self._headers.all[_REDISPATCH].output, redispatched),
        ]
        needed = [path for path in includes if path not in _UMBRELLAS]
        for umbrella in umbrellas:
            needed += umbrella.includes
        return umbrellas + self._headers.beyond_core(needed)

    def _including(self, path: str, includes: Sequence[str]) -> AnyTask:
        """Returns an umbrella header with these includes in place of its own."""
        whole = self._headers.all[path]
        return Task(path, whole.output, whole.content, includes)


def _named(names: Iterable[str], operators: Mapping[str, Sequence[NativeFunction]]) -> list[NativeFunction]:
    """Returns the operators that these names stand for, each once, in an order that depends on no other operator."""
    found: list[NativeFunction] = []
    for name in sorted(names):
        found += operators.get(name, ())
    return list(dict.fromkeys(found))
