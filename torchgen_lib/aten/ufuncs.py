"""Finds ATen's ufuncs, and declares the classes that their CPU and CUDA sources both need."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.emit import kernels
from torchgen_lib.emit.output import Placeholders
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunctionsGroup
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.versions import TorchVersion


class Ufunc(NamedTuple):
    """An operator with `ufunc_inner_loop`, on one dispatch key."""

    key: str
    group: NativeFunctionsGroup
    kernel: BackendMetadata
    version: TorchVersion

    @property
    def name(self) -> str:
        return self.group.out.func.name.name


def ufuncs_of(index: OperatorIndex, key: str) -> Iterator[Ufunc]:
    """Yields the ufuncs of the key CPU or CUDA. There are none if the build does not generate that key."""
    for each in index.registrations.get(key, ()):
        if each.function.ufunc_inner_loop and each.group and each.kernel:
            yield Ufunc(key, each.group, each.kernel, index.options.version)


def class_placeholders(ufunc: Ufunc) -> Placeholders:
    """Returns the declarations of the ufunc's meta function and kernel.

    With these, its source includes no generated header, so an edit of another operator never recompiles it.
    """
    registration = Registration(ufunc.key, ufunc.group.out, ufunc.kernel, ufunc.group)
    return {
        "name": ufunc.name,
        "meta_declaration": kernels.meta_class_declaration(ufunc.group),
        "native_declaration": kernels.declaration(registration, ufunc.version, with_defaults=False),
    }
