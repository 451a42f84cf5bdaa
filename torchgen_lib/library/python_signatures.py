"""The names, parameters and docstrings of a library's Python functions, for its module and its stub file."""

from __future__ import annotations

import json
import keyword
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from torchgen_lib.model.default_values import PYTHON_DTYPES, Constant, read_default
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.types import TENSOR, Type

# The generated module's own globals, and the names that mean something to Python in any module.
_MODULE_NAMES = frozenset(
    (
        *("_builtins", "_direct", "_is_compiling", "_ops", "_set_up", "_torch", "_typing"),
        *("__all__", "__builtins__", "__debug__", "__dir__", "__doc__", "__file__", "__getattr__", "__loader__"),
        *("__name__", "__package__", "__path__", "__spec__"),
    )
)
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
    """Returns the name as the Python module can spell it: `lambda` becomes `lambda_`."""
    return f"{name}_" if keyword.iskeyword(name) or name in _MODULE_NAMES else name


def python_names(names: Iterable[str]) -> dict[str, str]:
    """Returns a Python name of its own for each of these operator or argument names. `lambda_` keeps its name."""
    found = {name: name for name in names}
    taken = set(found)
    for name in found:
        if python_name(name) != name:
            while found[name] in taken:
                found[name] += "_"
            taken.add(found[name])
    return found


def python_parameters(overload: Overload) -> dict[str, str]:
    """Returns the name of each parameter of the Python function, by the argument's name in the schema."""
    return python_names(a.schema_name for a in (overload.out or overload.function).func.arguments)


def exported_names(names: Iterable[str]) -> list[str]:
    """Returns the items of `__all__` for these operator names."""
    return [f'"{name}"' for name in python_names(names).values()]


def parameter_list(overload: Overload, spell: Callable[[Argument], str]) -> str:
    """Returns the parameters, such as `self, limit=1, *, out=None`.

    `spell` gives the text of each. It gets the argument with its Python name as `name`.
    """
    func = overload.function.func
    keyword_only = [*func.keyword_only, *func.out]
    if overload.out:
        for a in overload.out.func.out:
            keyword_only.append(a._replace(type=_OPTIONAL_TENSOR, default="None"))
    names = python_parameters(overload)
    positional = list(func.positional)
    # PyTorch lets a required list follow a default, but Python does not.
    required = [position for position, a in enumerate(positional) if a.default is None]
    for position in range(max(required, default=0)):
        positional[position] = positional[position]._replace(default=None)
    parameters = [spell(a._replace(name=names[a.schema_name])) for a in positional]
    if keyword_only:
        parameters.append("*")
        parameters += [spell(a._replace(name=names[a.schema_name])) for a in keyword_only]
    return ", ".join(parameters)


def python_default(argument: Argument) -> str:
    """Returns a Python expression for the value that PyTorch gives the argument's default: `(1, 2)` for `[1,2]`."""
    default, base = argument.default, argument.type.base
    assert default is not None
    value = read_default(default, argument.type)
    if not isinstance(value, list):
        return _python_constant(value, base)
    if not default.startswith("[") and value and base == "int":
        return _python_constant(value[0], base)  # PyTorch repeats one int to fill a list of its size, but no SymInt.
    items = [_python_constant(item, base) for item in value]
    if len(items) == 1:
        return f"({items[0]},)"
    return f"({', '.join(items)})"


def _python_constant(value: Constant, base: str) -> str:
    if isinstance(value, str):
        text = json.dumps(value, ensure_ascii=False)
        return f"_torch.device({text})" if base == "Device" else text
    if isinstance(value, complex):
        return f"{value.imag!r}j"
    if type(value) is int:
        if base == "ScalarType" and 0 <= value < len(PYTHON_DTYPES):
            return f"_torch.{PYTHON_DTYPES[value]}"
        if value == 0 and base in ("Layout", "MemoryFormat"):
            return "_torch.strided" if base == "Layout" else "_torch.contiguous_format"
    return repr(value)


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
