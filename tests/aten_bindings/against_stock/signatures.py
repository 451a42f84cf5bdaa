"""Reads the signatures that the wheel's argument parsers know, and makes arguments that fit them.

They are strings in libtorch_python.so, so nothing here comes from the generator under test.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch

_SIGNATURE = re.compile(rb"\0(\w+)\(([ -~]*)\)(\|\w+)?(?=\0)")
_PARAMETER = re.compile(r"(?P<type>[\w:<>]+)(\[(?P<size>\d+)\])?(?P<nullable>\?)? (?P<name>\w+)(?P<default>=.*)?")


class Parameter(NamedTuple):
    name: str
    type: str
    size: int
    """The length of a list."""
    is_nullable: bool
    has_default: bool
    is_keyword_only: bool


class Signature(NamedTuple):
    text: str
    parameters: list[Parameter]


def wheel_signatures() -> dict[str, list[Signature]]:
    """Returns the signatures by the name of their function. A function and a method of one name share the list."""
    library = (Path(torch.__file__).parent / "lib/libtorch_python.so").read_bytes()
    signatures = defaultdict(list)
    for name, inside, suffix in sorted(set(_SIGNATURE.findall(library))):
        if b" cdata" in inside:
            continue  # PyTorch's hand-written constructors take this number for an address.
        if (parameters := _parameters(inside.decode())) is not None:
            signatures[name.decode()].append(Signature(f"({inside.decode()}){suffix.decode()}", parameters))
    return signatures


def _parameters(text: str) -> list[Parameter] | None:
    """Returns None for a string that only looks like a signature, or has a type that only hand-written code takes."""
    parameters = []
    is_keyword_only = False
    for part in filter(None, text.split(", ")):
        if part == "*":
            is_keyword_only = True
            continue
        match = _PARAMETER.fullmatch(part)
        if not match or match["type"] not in _VALUES:
            return None
        size = int(match["size"] or 2)
        is_nullable, has_default = bool(match["nullable"]), bool(match["default"])
        parameters.append(Parameter(match["name"], match["type"], size, is_nullable, has_default, is_keyword_only))
    return parameters


def tensor(number: int) -> torch.Tensor:
    """Its shape tells it from the tensor of any other number."""
    return torch.zeros(number + 1)


def value_for(parameter: Parameter, position: int) -> Any:
    """Returns a value that differs from the default, and from that of any other position. A bool is always False."""
    return _VALUES[parameter.type](10 * (position + 1), parameter.size)


def _tensors(number: int, size: int) -> list[torch.Tensor]:
    return [tensor(number + index) for index in range(size)]


def _integers(number: int, size: int) -> list[int]:
    return list(range(number, number + size))


_DTYPES = (torch.float64, torch.float16, torch.bfloat16)
_VALUES: dict[str, Callable[[int, int], Any]] = {
    "ArrayRef<double>": lambda number, _: [number + 0.25, number + 0.75],
    "Device": lambda *_: torch.device("meta"),
    "DeviceIndex": lambda number, _: number,
    "Generator": lambda number, _: torch.Generator().manual_seed(number),
    "IntArrayRef": _integers,
    "Layout": lambda *_: torch.sparse_coo,
    "MemoryFormat": lambda *_: torch.channels_last,
    "Scalar": lambda number, _: number + 0.5,
    "ScalarList": lambda number, _: [number + 0.5, number + 1],
    "ScalarType": lambda number, _: _DTYPES[number % len(_DTYPES)],
    "Storage": lambda number, _: torch.UntypedStorage(number),
    "Stream": lambda *_: torch.Stream("cpu"),
    "SymInt": lambda number, _: number,
    "SymIntArrayRef": _integers,
    "Tensor": lambda number, _: tensor(number),
    "TensorList": _tensors,
    "bool": lambda *_: False,
    "c10::List<::std::optional<Tensor>>": _tensors,
    "c10::string_view": lambda number, _: f"text{number}",
    "double": lambda number, _: number + 0.5,
    "int64_t": lambda number, _: number,
}
