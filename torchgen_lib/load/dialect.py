"""What differs between ATen's operator file and a library's."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from torchgen_lib.load.autogen import derive_forms
from torchgen_lib.load.entry import Entry
from torchgen_lib.load.families import Family


class Dialect(NamedTuple):
    """Each function also takes the known tags, and may raise a `Fault`."""

    expand: Callable[[Entry, Collection[str]], list[Entry]]
    """The forms that one entry declares."""
    derive: Callable[[Family, Collection[str]], list[Entry]]
    """The forms to add to those that an operation declares."""


NATIVE_FUNCTIONS = Dialect(lambda entry, _: [entry], derive_forms)
