"""What PyTorch's own parser of schemas refuses. It would abort the process as the library loads."""

from __future__ import annotations

import re
from collections.abc import Iterator

from torchgen_lib.model.schema import Argument, FunctionSchema
from torchgen_lib.model.schema_parser import list_items

_WORDS = "and as assert break continue def del elif else for global if import in is not or pass raise return while with"
_RESERVED = frozenset((*_WORDS.split(), "Ellipsis", "False", "None", "NoneType", "True"))
_LISTS_WITH_DEFAULTS = re.compile(r"(int|SymInt)\[\d*\]\??|(float|bool)\[\d*\]")
_ESCAPE = re.compile(r"""\\([0-7]{3}|[\\'"abfnrtv])""")


def registration_problems(func: FunctionSchema) -> Iterator[str]:
    name, overload = func.name.name, func.name.overload_name
    for word in (name, overload, *(each.name for each in func.arguments), *(each.name for each in func.returns)):
        if word in _RESERVED:
            yield f"'{word}' is a keyword in PyTorch's schemas, and cannot be a name"
    if overload == "default" or overload.startswith("__"):
        yield f"'{overload}' cannot name an overload: torch.ops uses that name"
    for argument in func.arguments:
        type = argument.type
        if type.base == "DimVector" or type.text.count("[") > 1:
            yield f"PyTorch cannot pass `{type} {argument.name}` to a kernel outside ATen"
        elif argument.default not in (None, "None") and not _is_readable_default(argument):
            yield f"PyTorch cannot read the default in `{argument}`"


def _is_readable_default(argument: Argument) -> bool:
    type, default = argument.type, argument.default or ""
    if type.base == "SymBool" or ("[" in type.text and not _LISTS_WITH_DEFAULTS.fullmatch(type.text)):
        return False
    if type.base == "str":
        return "\\" not in _ESCAPE.sub("", default)
    numbers = [item for item in (list_items(default) if default[0] == "[" else [default]) if item.lstrip("-").isdigit()]
    return all(len(number) < 21 and -(2**63) <= int(number) < 2**63 for number in numbers)
