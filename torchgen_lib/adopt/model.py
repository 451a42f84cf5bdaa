"""What PyTorch's dispatcher knows of a built library, read from the report of `describe_library.py`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from torchgen_lib.adopt.schema_text import as_declared

# The lines of the dispatcher's dump of an operator. A kernel that another has replaced has `(inactive)` after its key.
_DEFINITION = re.compile(r"^debug: (?:registered at )?(?P<place>.*)", re.M)
_KERNEL = re.compile(r"^(?P<key>\w+)(?:\[alias\])?: (?:registered at )?(?P<place>.*?) :: .* \[ (?P<state>.*)\]$", re.M)


class BuiltKernel(NamedTuple):
    """The kernel that one dispatch key has for an operator."""

    key: str
    place: str
    """The file and line of its registration. In C++ that is the line of the `TORCH_LIBRARY` block."""
    in_python: bool
    falls_through: bool


class BuiltOperator(NamedTuple):
    """One overload that the library defines."""

    name: str
    """The name with its namespace and overload, such as `myops::scale.Tensor`."""
    schema: str
    place: str
    position: int
    """Its place among the overloads of its name, in the order in which PyTorch tries them."""
    tags: tuple[str, ...]
    kernels: tuple[BuiltKernel, ...]
    is_custom_op: bool
    """True if `torch.library.custom_op` has defined it."""
    missing_module: str | None
    """The module that its C++ names with `set_python_module`, if that module was not imported."""

    @property
    def namespace(self) -> str:
        return self.name.partition("::")[0]


def operator_from(record: Mapping[str, Any]) -> BuiltOperator:
    """Returns the operator that a record of the report describes."""
    definition = _DEFINITION.search(record["dump"])
    in_python = record["in_python"]
    kernels = []
    for line in _KERNEL.finditer(record["dump"]):
        key = line["key"]
        # A key with no place has a kernel that PyTorch added by itself.
        place = in_python.get(key, line["place"])
        if place is not None:
            kernels.append(BuiltKernel(key, place, key in in_python, "fallthrough" in line["state"]))
    return BuiltOperator(
        name=record["name"],
        schema=as_declared(record["schema"], record["defaults"]),
        place=record["defined_in_python"] or (definition["place"] if definition else ""),
        position=record["position"],
        tags=tuple(dict.fromkeys(record["tags"])),
        kernels=tuple(kernels),
        is_custom_op=record["is_custom_op"],
        missing_module=record["missing_module"],
    )
