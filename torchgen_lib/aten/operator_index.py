"""Indexes ATen's operators once, in the ways that the outputs need them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeVar

from torchgen_lib.aten.options import Options
from torchgen_lib.model.aot_stub import AotStub
from torchgen_lib.model.dispatch import DISPATCH_KEYS
from torchgen_lib.model.functionalization import recorded_views
from torchgen_lib.model.operator import NativeFunction, OperatorSet, root_of
from torchgen_lib.model.registration import Registration, RegistrationIndex, static_routes

T = TypeVar("T")


class OperatorIndex:
    """The operators and options from which each output plans its files.

    Everything is sorted by root name, so reordering the YAML changes no file.
    """

    def __init__(self, operators: OperatorSet, options: Options, aot_stubs: Sequence[AotStub] = ()) -> None:
        self.operators = operators
        self.options = options
        self.aot_stubs = aot_stubs
        self.functions = sorted(operators.native_functions, key=root_of)
        self.methods = [f for f in self.functions if "method" in f.variants]
        self.by_root = group_by_root(self.functions, root_of)

        structured = [group for group in operators.groups if group.structured]
        self.structured_by_root = group_by_root(structured, lambda group: group.root_name)

        registration_index = RegistrationIndex(operators)
        named: list[Registration] = []
        for key in DISPATCH_KEYS:
            named += registration_index.named(key)
        self.kernels_by_root = group_by_root(named, function_root)
        """The kernels that the YAML names, for any key."""
        self.registrations = {key: registration_index.for_key(key) for key in options.dispatch_keys}
        """The registrations of each dispatch key that this build generates."""

        self.views = sorted(recorded_views(operators), key=function_root)
        """The views that functionalization records, so that it can replay them."""
        self.static_routes = static_routes(self.functions, self.registrations, options.static_dispatch_backends)


class AboutOneOperator(Protocol):
    """A record about one operator, such as a `Registration`."""

    @property
    def function(self) -> NativeFunction: ...


def function_root(item: AboutOneOperator) -> str:
    """Returns the root name of the record's operator."""
    return item.function.func.name.root


def group_by_root(items: Iterable[T], root_name: Callable[[T], str]) -> dict[str, list[T]]:
    """Returns the items of each root name, with the names in alphabetical order."""
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault(root_name(item), []).append(item)
    return dict(sorted(groups.items()))
