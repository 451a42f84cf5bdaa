"""The operators, indexed once in the ways that the files need them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeVar

from torchgen_lib.aten.options import Options
from torchgen_lib.model.aot_stub import AotStub
from torchgen_lib.model.dispatch import DISPATCH_KEYS
from torchgen_lib.model.functionalization import recorded_views
from torchgen_lib.model.operator import NativeFunction, OperatorSet, root_of
from torchgen_lib.model.registration import RegistrationIndex, static_routes

T = TypeVar("T")


class AboutOneOperator(Protocol):
    @property
    def function(self) -> NativeFunction: ...


class OperatorIndex:
    """All is sorted by root name, so that moving one operator past another in the YAML changes no file."""

    def __init__(self, operators: OperatorSet, options: Options, aot_stubs: Sequence[AotStub] = ()) -> None:
        index = RegistrationIndex(operators)
        self.operators = operators
        self.options = options
        self.aot_stubs = aot_stubs
        self.functions = sorted(operators.native_functions, key=root_of)
        self.by_root = by_root(self.functions, root_of)
        self.structured_by_root = by_root((g for g in operators.groups if g.structured), lambda g: g.root_name)
        self.kernels_by_root = by_root((r for key in DISPATCH_KEYS for r in index.named(key)), function_root)
        self.registrations = {key: index.for_key(key) for key in options.dispatch_keys}
        self.views = sorted(recorded_views(operators), key=function_root)
        self.static_routes = static_routes(self.functions, self.registrations, options.static_dispatch_backends)


def function_root(item: AboutOneOperator) -> str:
    return item.function.func.name.root


def by_root(items: Iterable[T], root: Callable[[T], str]) -> dict[str, list[T]]:
    found: dict[str, list[T]] = {}
    for item in items:
        found.setdefault(root(item), []).append(item)
    return dict(sorted(found.items()))
