"""How an operator file's entries become operators, which differs between ATen and a library.

Which keys each kind of file takes is in `keys.py`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from torchgen_lib.load.autogen import derive_forms
from torchgen_lib.load.entry import Entry
from torchgen_lib.load.families import Family


class Dialect(NamedTuple):
    """The two steps of loading that differ. Each function also takes the known tags, and may raise a `Fault`."""

    expand: Callable[[Entry, Collection[str]], list[Entry]]
    """Returns the forms that one entry declares. A library's ufunc, for example, declares three."""
    derive: Callable[[Family, Collection[str]], list[Entry]]
    """Returns the forms to add to a family, such as those that `autogen` names."""


NATIVE_FUNCTIONS = Dialect(expand=lambda entry, tags: [entry], derive=derive_forms)
"""The dialect of ATen's `native_functions.yaml`."""
