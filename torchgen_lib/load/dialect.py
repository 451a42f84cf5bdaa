"""How an operator file's entries become operators, which differs between ATen and a library.

Which keys each kind of file takes is in `keys.py`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.load.autogen import derive_forms
from torchgen_lib.load.entry import Entry
from torchgen_lib.load.families import Family, Signature, find_families
from torchgen_lib.load.schema_checks import read_schema
from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import FunctionSchema


class Dialect(NamedTuple):
    """The steps of loading that differ, in their order. Each may raise a `Fault`, and two take the known tags."""

    read_schema: Callable[[Node], FunctionSchema]
    """Returns the schema under `func`."""
    expand: Callable[[Entry, Collection[str]], list[Entry]]
    """Returns the forms that one entry declares. A library's ufunc, for example, declares three."""
    find_families: Callable[[Iterable[Entry], Callable[[Fault], None]], dict[Signature, Family]]
    """Sorts the entries into families, and reports faults to the function that it is given."""
    derive: Callable[[Family, Collection[str]], list[Entry]]
    """Returns the forms to add to a family, such as those that `autogen` names."""
    revisions: Sequence[Callable[[Sequence[Family]], Mapping[NativeFunction, Entry]]]
    """Each returns a new entry for the operators that must change because of others, as when two share a C++ name."""
    groups_views: bool
    """True if each view is grouped with its copying and in-place forms."""


NATIVE_FUNCTIONS = Dialect(
    read_schema=read_schema,
    expand=lambda entry, tags: [entry],
    find_families=find_families,
    derive=derive_forms,
    revisions=(),
    groups_views=True,
)
"""The dialect of ATen's `native_functions.yaml`."""
