"""The operators, indexed once in the ways that the files need them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from torchgen_lib.model.dispatch import DISPATCH_KEYS
from torchgen_lib.model.operator import OperatorSet
from torchgen_lib.model.registration import Registration, RegistrationIndex

T = TypeVar("T")


class OperatorIndex:
    """All is sorted by root name, so that moving one operator past another in the YAML changes no file."""

    def __init__(self, operators: OperatorSet, dispatch_keys: Sequence[str]) -> None:
        index = RegistrationIndex(operators)
        self.operators = operators
        self.functions = sorted(operators.native_functions, key=lambda f: f.root_name)
        self.by_root = by_root(self.functions, lambda f: f.root_name)
        self.structured_by_root = by_root((g for g in operators.groups if g.structured), lambda g: g.root_name)
        self.kernels_by_root = by_root((r for key in DISPATCH_KEYS for r in index.named(key)), registration_root)
        self.registrations = {key: index.for_key(key) for key in dispatch_keys}


def registration_root(registration: Registration) -> str:
    return registration.function.func.name.root


def by_root(items: Iterable[T], root: Callable[[T], str]) -> dict[str, list[T]]:
    found: dict[str, list[T]] = {}
    for item in items:
        found.setdefault(root(item), []).append(item)
    return dict(sorted(found.items()))
