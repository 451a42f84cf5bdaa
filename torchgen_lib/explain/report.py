"""The records that `explain` reports about an operator. With `--json`, each is an object with these fields."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

ANY_KEY = "Default"
"""The `Formula.key` of a formula that is not for one dispatch key, as `derivatives.yaml` calls it."""


class Kernel(NamedTuple):
    """What is registered for an overload on one dispatch key."""

    key: str
    name: str | None
    """The qualified C++ name, or None for a kernel that is generated and has no name."""
    why: str
    """The origin: direct, structured, structured delegate, ufunc, composite, autogen, view copy or generated.

    A library can also have `from results`, and on the key `Autocast`, `inputs to POLICY` or `turns autocast off`.
    """


class Formula(NamedTuple):
    """One line of an entry in a derivatives file."""

    names: str
    """What stands before the colon, such as `self, other`."""
    text: str
    key: str
    """The dispatch key, or `Default`."""
    place: str
    """The formula's place. Every place in a report has the form `file:line`."""


class PythonBinding(NamedTuple):
    """One signature of a generated Python function or method, through which a call reaches an overload."""

    owner: str
    """The module or class that has the function, such as `torch`, `torch.Tensor` or `torch._C._nn`."""
    signature: str
    """The signature as PyTorch's parser reads it. It starts with the function's name."""
    function: str
    """The C++ function that Python calls."""
    file: str
    """The file of the `bindings` command that defines it."""


class Overload(NamedTuple):
    """One entry of an operator file."""

    name: str
    schema: str
    place: str
    signatures: Sequence[str]
    """The declarations of its C++ functions and methods."""
    kernels: Sequence[Kernel]
    runs: Mapping[str, str | None]
    """The key whose kernel runs on each of CPU, CUDA and Meta, or None if none does."""
    registered_by_hand: bool
    formulas: Sequence[Formula] = ()
    formulas_of: str | None = None
    """The operator whose entry has the formulas."""
    nodes: Sequence[str] = ()
    """The classes of ATen's backward nodes, which Python shows as `grad_fn`."""
    bindings: Sequence[PythonBinding] | None = None
    """The ways in which Python calls an overload of ATen's, besides `torch.ops`. It is None for a library's."""


class Finding(NamedTuple):
    """A piece of code in the source tree, and what it leads to."""

    kind: str
    """The kind of code, such as `kernel`, `helper`, `stub` or `module`."""
    name: str
    place: str
    notes: Sequence[str] = ()
    leads_to: Sequence[Finding] = ()
    keys: Sequence[str] = ()
    """The dispatch keys, if it is a kernel that the YAML names."""


class Report(NamedTuple):
    """The whole report on the overloads that the user asked about."""

    operator: str
    overloads: Sequence[Overload]
    files: Sequence[str]
    """The generated files that an edit of these overloads can change."""
    changes_core: bool
    """True if a new signature would change the core headers, which nearly every source includes."""
    autograd_files: Sequence[str] = ()
    """The files of the `autograd` command that such an edit can change."""
    python: Sequence[Finding] = ()
    cpp: Sequence[Finding] = ()
    not_found: Sequence[str] = ()
    """The kernels that have no definition in the source tree."""


def as_json(value: object) -> object:
    """Returns the value with a dict in place of each record, since `json` would write a record as a list."""
    if isinstance(value, (Kernel, Formula, PythonBinding, Overload, Finding, Report)):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [as_json(item) for item in value]
    return value
