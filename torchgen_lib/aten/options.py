"""The options with which a build generates ATen."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from torchgen_lib.aten.layout import Layout
from torchgen_lib.model.dispatch import DISPATCH_KEYS
from torchgen_lib.model.selection import EVERYTHING, Selection
from torchgen_lib.model.versions import TorchVersion


class Options(NamedTuple):
    """The settings of one ATen build. A field with no description holds the flag of the same name."""

    version: TorchVersion
    dispatch_keys: tuple[str, ...]
    """The keys that get sources."""
    ignored_keys: tuple[str, ...]
    """The keys whose kernels are not even declared."""
    layout: Layout
    per_operator_headers: bool = True
    selection: Selection = EVERYTHING
    force_schema_registration: bool = False
    skip_dispatcher_op_registration: bool = False
    static_dispatch_backends: tuple[str, ...] = ()
    rocm: bool = False
    aot_declarations: tuple[str, ...] = ()
    """The paths of the `aot.py` files that declare `NativeAotStubs`."""

    def has_direct_api(self, key: str) -> bool:
        """True if the key's kernels can be called without the dispatcher, as in `at::cpu::add`."""
        return DISPATCH_KEYS[key].direct_api or key in self.static_dispatch_backends


def keys_not_asked_for(platforms: Collection[str], version: TorchVersion) -> tuple[str, ...]:
    """Returns the optional dispatch keys that the build leaves out, such as `MPS` unless `platforms` has `mps`."""
    keys = []
    for key in DISPATCH_KEYS.values():
        if key.opt_in and key.opt_in not in platforms and key.name not in version.opt_in_exceptions:
            keys.append(key.name)
    return tuple(keys)
