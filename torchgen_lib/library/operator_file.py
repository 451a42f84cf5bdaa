"""One operator file of a library, cut into shards, with the kernels that it registers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from torchgen_lib.library.model import first_form, is_ufunc
from torchgen_lib.model.dispatch import DISPATCH_KEYS, META
from torchgen_lib.model.operator import Forms, NativeFunction, OperatorSet
from torchgen_lib.model.registration import Registration, RegistrationIndex
from torchgen_lib.support.sharding import shard_names, split_into_shards


class Shard(NamedTuple):
    """The operators of one file that are compiled together."""

    name: str
    """The start of its files' names, such as `softclip_0`."""
    families: Sequence[Forms]
    functions: Sequence[NativeFunction]
    """All the forms in `families`."""

    @property
    def header(self) -> str:
        """Returns the name of the header that declares the shard's operators."""
        return f"{self.name}.h"


class OperatorFile:
    """The operators of one YAML file, in the order in which the generated files have them."""

    def __init__(self, stem: str, operators: OperatorSet, shard_count: int) -> None:
        self.stem = stem
        """The file's name without its folder and its extension."""
        self.operators = operators
        self.shards = _split(stem, operators, shard_count)
        self.functions: list[NativeFunction] = []
        for shard in self.shards:
            self.functions += shard.functions

        index = RegistrationIndex(operators)
        self.named_kernels: list[Registration] = []
        """The registrations whose kernel the YAML names."""
        for key in DISPATCH_KEYS:
            self.named_kernels += index.named(key)
        # A structured operator that names no Meta kernel runs its meta function on that key.
        self._meta_functions = [r for r in index.for_key(META) if r.group and not r.kernel]

    def users_kernels(self) -> list[Registration]:
        """Returns the registrations whose kernel or meta function the library's author has to define."""
        kernels = [r for r in _sorted_for(self.functions, self.named_kernels) if not r.function.generated]
        kernels += _sorted_for(self.functions, self._meta_functions)
        return [r for r in kernels if not is_ufunc(r) and not r.is_existing]

    def registrations_in(self, shard: Shard) -> list[Registration]:
        """Returns the registrations that the shard's generated sources make."""
        registrations = _sorted_for(shard.functions, self.named_kernels + self._meta_functions)
        return [r for r in registrations if not r.function.manual_kernel_registration]


def _split(stem: str, operators: OperatorSet, count: int) -> list[Shard]:
    names = shard_names(stem, count, always_numbered=False)
    parts = split_into_shards(operators.families, lambda forms: first_form(forms).root_name, count)
    shards = []
    for name, families in zip(names, parts, strict=True):
        functions = []
        for forms in families:
            functions += _out_form_last(forms)
        shards.append(Shard(name, families, functions))
    return shards


def _out_form_last(forms: Forms) -> list[NativeFunction]:
    """Returns the forms with out= last. PyTorch tries overloads in order, and out= is the rarer call."""
    return sorted(forms.values(), key=lambda f: bool(f.func.out))


def _sorted_for(functions: Sequence[NativeFunction], registrations: Iterable[Registration]) -> list[Registration]:
    """Returns the registrations that belong to `functions`, sorted by dispatch key and then as `functions` are."""
    positions = {f: position for position, f in enumerate(functions)}
    own = [r for r in registrations if r.function in positions]
    return sorted(own, key=lambda r: (r.key, positions[r.function]))
