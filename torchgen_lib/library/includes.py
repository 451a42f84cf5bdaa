"""Chooses the headers for the sources that hold the user's own C++: formulas and ufuncs."""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.cpp.conventions import api_overloads
from torchgen_lib.library.operator_file import OperatorFile, Shard
from torchgen_lib.library.user_headers import UserHeaders, own_names
from torchgen_lib.model.derivative import AutogradKernel, DifferentiabilityInfo, backward_scope, forward_scope
from torchgen_lib.model.operator import NativeFunction, fault_at
from torchgen_lib.model.registration import Registration
from torchgen_lib.support.diagnostics import Diagnostic


class IncludeChooser:
    """Gives a source only the headers that it needs, so that an edit of another header does not compile it again."""

    def __init__(self, user_headers: UserHeaders, files: Iterable[OperatorFile]) -> None:
        self.missing_ufuncs: list[Diagnostic] = []
        """A fault for each function that `for_ufuncs` has found in no header."""
        self._user_headers = user_headers
        self._api_headers: dict[str, str] = {}
        """The generated header that declares each of the library's C++ functions, by the function's name."""
        for file in files:
            for shard in file.shards:
                self._add_api_of(shard)

    def _add_api_of(self, shard: Shard) -> None:
        header = shard.header
        for f in shard.functions:
            for overload in api_overloads(f):
                self._api_headers[overload.name] = header

    def for_autograd(self, shard: Shard, kernels: Iterable[AutogradKernel]) -> list[str]:
        """Returns the shard's own header, then the generated headers and the user's that its formulas need."""
        infos = dict.fromkeys(kernel.info for kernel in kernels)
        with_formulas = [info for info in infos if info.gradients or info.tangents]
        if not with_formulas:
            return [shard.header]
        names: set[str] = set()
        for info in with_formulas:
            names |= _outside_names(info)
        generated = {self._api_headers[name] for name in names if name in self._api_headers}
        generated.discard(shard.header)
        return [shard.header, *sorted(generated), *self._user_headers.for_formulas(names)]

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
                    self.missing_ufuncs.append(_missing_ufunc(f, loop.name))
                headers += found
        return list(dict.fromkeys(headers))


def _outside_names(info: DifferentiabilityInfo) -> set[str]:
    """Returns the names in an entry's formulas that a header may have to declare: all but the formulas' variables."""
    names: set[str] = set()
    for gradient in info.gradients:
        names |= own_names(gradient.formula)
    for tangent in info.tangents:
        names |= own_names(tangent.formula)
    variables = [*backward_scope(info), *forward_scope(info.function)]
    return names - {variable.name for variable in variables}


def _missing_ufunc(f: NativeFunction, name: str) -> Diagnostic:
    help = f"define it in {f.namespace}::ufunc, in a header that `hdrs` or --header names"
    return fault_at(f, f"no header of the library has the ufunc's '{name}'", help)
