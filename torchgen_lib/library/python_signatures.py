"""The names, parameters and docstrings of a library's Python functions, for its module and its stub file."""

from __future__ import annotations

import keyword
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.schema_parser import list_items, string_value
from torchgen_lib.model.types import TENSOR, Type

_NAMED_DEFAULTS = {
    "Mean": "1",
    "long": "_torch.int64",
    "float": "_torch.float32",
    "strided": "_torch.strided",
    "contiguous_format": "_torch.contiguous_format",
}
_OPTIONAL_TENSOR = Type("Tensor?", "Tensor", TENSOR)
# A docstring keeps its line breaks, but needs an escape for a backslash and for every other control character.
_DOCSTRING_ESCAPES = {code: f"\\x{code:02x}" for code in range(32) if code != ord("\n")}
_DOCSTRING_ESCAPES[ord("\\")] = "\\\\"


class Overload(NamedTuple):
    """One Python signature of a function."""

    function: NativeFunction
    out: NativeFunction | None = None
    """The out= form with the same inputs. The signature has its out arguments too, with the default None."""


def overloads_by_name(functions: Iterable[NativeFunction]) -> dict[str, list[Overload]]:
    """Returns the Python signatures of each operator name, sorted by name."""
    found: dict[str, list[Overload]] = {}
    # The position of each overload that has no out= form yet, by its name and its inputs.
    unpaired: dict[object, int] = {}
    for f in sorted(functions, key=lambda f: (f.func.name.name, bool(f.func.out))):
        func = f.func
        overloads = found.setdefault(func.name.name, [])
        name_and_inputs = (func.name.name, func.positional, func.keyword_only)
        if not func.out:
            unpaired.setdefault(name_and_inputs, len(overloads))
            overloads.append(Overload(f))
        elif name_and_inputs in unpaired and all(a.type == TENSOR for a in func.out):
            position = unpaired.pop(name_and_inputs)
            overloads[position] = Overload(overloads[position].function, out=f)
        else:
            overloads.append(Overload(f))
    return found


def python_name(name: str) -> str:
    """Returns the name as Python can spell it: `lambda` becomes `lambda_`."""
    return f"{name}_" if keyword.iskeyword(name) else name


def exported_names(names: Iterable[str]) -> list[str]:
    """Returns the items of `__all__` for these operator names."""
    return [f'"{python_name(name)}"' for name in names]


def parameter_list(overload: Overload, spell: Callable[[Argument], str]) -> str:
    """Returns the parameters, such as `self, limit=1, *, out=None`. `spell` gives the text of each."""
    func = overload.function.func
    keyword_only = [*func.keyword_only, *func.out]
    if overload.out:
        for a in overload.out.func.out:
            keyword_only.append(a._replace(type=_OPTIONAL_TENSOR, default="None"))
    parameters = [spell(a) for a in func.positional]
    if keyword_only:
        parameters.append("*")
        parameters += [spell(a) for a in keyword_only]
    return ", ".join(parameters)


def python_default(default: str) -> str:
    """Returns a schema's default value as a Python expression: `[1,2]` becomes `(1, 2)`."""
    if default.startswith(("'", '"')) and "\\" in default:
        return repr(string_value(default))  # Octal escapes are bytes to PyTorch, but characters to Python.
    if not default.startswith("["):
        return _NAMED_DEFAULTS.get(default, default)
    items = [python_default(item) for item in list_items(default)]
    if len(items) == 1:
        return f"({items[0]},)"
    return f"({', '.join(items)})"


def docstring(overloads: Sequence[Overload]) -> str:
    """Returns a docstring, with its quotes, that has each different `doc` of the overloads and then their schemas."""
    functions = []
    for overload in overloads:
        functions.append(overload.function)
        if overload.out:
            functions.append(overload.out)
    docs = dict.fromkeys(f.doc for f in functions if f.doc)
    schemas = "\n".join(f"{f.namespace}::{f.func}" for f in functions)
    text = "\n\n".join([*docs, schemas])
    escaped = text.translate(_DOCSTRING_ESCAPES).replace('"""', r"\"\"\"")
    return f'"""{escaped}\n"""'
