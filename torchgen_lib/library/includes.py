"""Chooses the headers for the sources that hold or call the user's own C++: formulas, ufuncs and adapters."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from torchgen_lib.cpp.conventions import api_overloads
from torchgen_lib.library.autograd.formulas import names_in_scope, written_formulas
from torchgen_lib.library.autograd.plain_formulas import has_plain_formulas, is_plain_to_call
from torchgen_lib.library.operator_file import OperatorFile, Shard
from torchgen_lib.library.plain_headers import PlainHeaders
from torchgen_lib.library.user_headers import UserHeaders, own_names
from torchgen_lib.model.derivative import DifferentiabilityInfo
from torchgen_lib.model.operator import NativeFunction, fault_at
from torchgen_lib.model.registration import Registration
from torchgen_lib.support.diagnostics import Diagnostic


class FormulaIncludes(NamedTuple):
    """What the source with a shard's formulas has to include."""

    headers: Sequence[str]
    """The generated headers, and then the user's."""
    are_plain: bool
    """True if the formulas need little more of PyTorch than the class `Tensor`."""


class IncludeChooser:
    """Gives a source only the headers that it needs, so that an edit of another header does not compile it again."""

    def __init__(self, user_headers: UserHeaders, files: Iterable[OperatorFile]) -> None:
        self.missing_functions: list[Diagnostic] = []
        """A fault for each function that `for_ufuncs` or `for_adapters` has found in no header."""
        self._user_headers = user_headers
        self._plain_headers = PlainHeaders(user_headers.paths)
        self._api_headers: dict[str, str] = {}
        """The generated header that declares each of the library's C++ functions, by the function's name."""
        self._plain_to_call: dict[str, bool] = {}
        """Whether a plain formula may call each of those functions, with all its overloads."""
        self._kernel_headers: set[str] = set()
        """The user's headers that declare an existing function."""
        self._kernel_names: set[str] = set()
        """The names of the existing functions, without their namespaces."""
        for file in files:
            for shard in file.shards:
                self._add_api_of(shard)
            for registration in file.named_kernels:
                if registration.kernel and registration.kernel.existing:
                    self._kernel_names.add(registration.kernel.kernel)
                    self._kernel_headers.update(user_headers.declaring_function(registration.kernel.qualified_name))

    def _add_api_of(self, shard: Shard) -> None:
        header = shard.header
        for f in shard.functions:
            for overload in api_overloads(f):
                self._api_headers[overload.name] = header
                others_are_plain = self._plain_to_call.get(overload.name, True)
                self._plain_to_call[overload.name] = others_are_plain and is_plain_to_call(f)

    def for_formulas(self, shard: Shard, infos: Sequence[DifferentiabilityInfo]) -> FormulaIncludes:
        """Returns the generated headers and the user's that these entries' formulas need."""
        if not infos:
            return FormulaIncludes([], are_plain=True)
        names: set[str] = set()
        for info in infos:
            names |= _outside_names(info)
        generated = {self._api_headers[name] for name in names if name in self._api_headers}
        # If a kernel is named like its operator, a formula means the operator, and the kernel's header would hide it.
        names -= {name for name in names if name in self._kernel_names and name in self._api_headers}
        users = self._user_headers.for_formulas(names, self._kernel_headers)
        if self.are_plain(users) and all(has_plain_formulas(info, self._plain_to_call) for info in infos):
            return FormulaIncludes([*sorted(generated), *users], are_plain=True)
        # The user's headers may rely on the shard's own.
        return FormulaIncludes([shard.header, *sorted(generated - {shard.header}), *users], are_plain=False)

    def for_adapters(self, registrations: Iterable[Registration], *, on_cuda: bool) -> list[str]:
        """Returns the user's headers that declare the existing functions among these kernels."""
        headers: set[str] = set()
        for registration in registrations:
            kernel = registration.kernel
            if kernel and kernel.existing:
                found = self._user_headers.for_function(kernel.qualified_name, for_cuda=on_cuda)
                if not found:
                    self.missing_functions.append(_missing_kernel(registration, kernel.qualified_name, on_cuda))
                headers.update(found)
        return self._user_headers.in_order(headers)

    def for_ufuncs(self, registrations: Iterable[Registration], *, on_cuda: bool) -> list[str]:
        """Returns the user's headers that have the functions of these ufuncs."""
        headers = []
        for registration in registrations:
            f = registration.function
            for loop in f.ufunc_inner_loop:
                if loop.kind.startswith("CUDA") and not on_cuda:
                    continue
                found = self._user_headers.declaring([loop.name], for_cuda=on_cuda)
                if not found:
                    self.missing_functions.append(_missing_ufunc(f, loop.name))
                headers += found
        return list(dict.fromkeys(headers))

    def are_plain(self, headers: Collection[str]) -> bool:
        """True if these headers of the user's compile without those of PyTorch."""
        return self._plain_headers.are_plain(headers)


def _outside_names(info: DifferentiabilityInfo) -> set[str]:
    """Returns the names in an entry's formulas that a header may have to declare: all but the formulas' variables."""
    names: set[str] = set()
    for formula in written_formulas(info):
        names |= own_names(formula.text)
    return names - names_in_scope(info)


def _missing_kernel(registration: Registration, name: str, on_cuda: bool) -> Diagnostic:
    help = "name the header that declares it in `hdrs` or with --header"
    if not on_cuda:
        help += "; only a CUDA kernel's header can be a .cuh"
    return fault_at(registration.function, f"no header of the library declares the kernel '{name}'", help)


def _missing_ufunc(f: NativeFunction, name: str) -> Diagnostic:
    help = f"define it in {f.namespace}::ufunc, in a header that `hdrs` or --header names"
    return fault_at(f, f"no header of the library has the ufunc's '{name}'", help)
