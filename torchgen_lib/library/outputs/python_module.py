"""The functions of a library's Python module, and their types."""

from __future__ import annotations

import keyword
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from torchgen_lib.emit.output import Task, fill_own_template, writes_text
from torchgen_lib.library.model import RANDOM_TAG, is_only_an_effect, returns_untraceable_values
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument, FunctionSchema
from torchgen_lib.model.schema_parser import list_items, string_value
from torchgen_lib.model.types import TENSOR, Type
from torchgen_lib.support.code_template import indent

_TYPES = {
    "Tensor": "_torch.Tensor",
    "Scalar": "_builtins.complex",
    "SymInt": "_builtins.int | _torch.SymInt",
    "SymBool": "_builtins.bool | _torch.SymBool",
    "ScalarType": "_torch.dtype",
    "Layout": "_torch.layout",
    "Device": "_torch.device | _builtins.str | _builtins.int",
    "DeviceIndex": "_builtins.int",
    "MemoryFormat": "_torch.memory_format",
    "QScheme": "_torch.qscheme",
    "Generator": "_torch.Generator",
    "Storage": "_torch.UntypedStorage",
    "Stream": "_torch.Stream",
    "DimVector": "_builtins.list[_builtins.int]",
}
_NAMED_DEFAULTS = {
    "Mean": "1",
    "long": "_torch.int64",
    "float": "_torch.float32",
    "strided": "_torch.strided",
    "contiguous_format": "_torch.contiguous_format",
}
_DOCSTRING_ESCAPES = {ord("\\"): "\\\\", **{code: f"\\x{code:02x}" for code in range(32) if code != ord("\n")}}


class _Overload(NamedTuple):
    function: NativeFunction
    out: NativeFunction | None = None
    """Its out= form, which the same Python signature serves."""


class Module(NamedTuple):
    """A library's Python module."""

    name: str
    namespace: str
    functions: Sequence[NativeFunction]


@writes_text({"doc", "tags", "dispatch_keys"})
def module_file(task: Task[Module]) -> str:
    """Returns `<module>.py`, which loads the library and has a function for each operator."""
    name, namespace, functions = task.content
    return fill_own_template(
        "library/Module.py.in",
        module=name,
        namespace=namespace,
        names=exported_names(functions),
        operators=[f'("{namespace}::{f.func.name.name}", "{f.func.name.overload_name}"),' for f in functions],
        effects=effects(functions),
        random=random_operators(functions),
        uncompiled=uncompiled_operators(functions),
        definitions=definitions(functions),
    )


@writes_text({"doc"})
def stub_file(task: Task[Sequence[NativeFunction]]) -> str:
    """Returns `<module>.pyi`, with the functions' types."""
    functions = task.content
    return fill_own_template("library/Module.pyi.in", names=exported_names(functions), definitions=stubs(functions))


def python_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def exported_names(functions: Iterable[NativeFunction]) -> list[str]:
    return [f'"{python_name(name)}"' for name in _by_name(functions)]


def effects(functions: Iterable[NativeFunction]) -> str:
    return ", ".join(f'"{f.qualified_name}"' for f in functions if is_only_an_effect(f))


def random_operators(functions: Iterable[NativeFunction]) -> str:
    """The names in `torch.ops` of the calls that a compiled graph may hold for a random operator."""
    names = []
    for f in functions:
        if RANDOM_TAG in f.tags:
            names.append(f"{f.namespace}.{f.func.name.name}")
            if f.func.mutations:
                names += ["higher_order.auto_functionalized", "higher_order.auto_functionalized_v2"]
    return ", ".join(f'"{name}"' for name in dict.fromkeys(names))


def uncompiled_operators(functions: Iterable[NativeFunction]) -> str:
    """The names in `torch.ops` by which a program may call an operator whose values tracing would get wrong."""
    names = []
    for f in filter(returns_untraceable_values, functions):
        name = f.func.name
        names += [f"{f.namespace}.{name.name}", f"{f.namespace}.{name.name}.{name.overload_name or 'default'}"]
    return ", ".join(f'"{name}"' for name in dict.fromkeys(names))


def definitions(functions: Iterable[NativeFunction]) -> str:
    return "\n\n\n".join(_definition(name, overloads) for name, overloads in _by_name(functions).items())


def stubs(functions: Iterable[NativeFunction]) -> str:
    texts = []
    for name, overloads in _by_name(functions).items():
        decorator = "@_typing.overload\n" if len(overloads) > 1 else ""
        for overload in overloads:
            head = (
                f"def {python_name(name)}({_parameters(overload, typed=True)}) -> {_returns(overload.function.func)}:"
            )
            texts.append(f"{decorator}{head}\n{indent(_docstring([overload]), '    ')}")
    return "\n\n".join(texts)


def _by_name(functions: Iterable[NativeFunction]) -> dict[str, list[_Overload]]:
    found: dict[str, list[_Overload]] = {}
    # Where each overload stands that has no out= form yet, by its name and its inputs.
    unpaired: dict[object, int] = {}
    for f in sorted(functions, key=lambda f: (f.func.name.name, bool(f.func.out))):
        func = f.func
        overloads = found.setdefault(func.name.name, [])
        key = (func.name.name, func.positional, func.keyword_only)
        if not func.out:
            unpaired.setdefault(key, len(overloads))
        elif key in unpaired and all(a.type == TENSOR for a in func.out):
            place = unpaired.pop(key)
            overloads[place] = _Overload(overloads[place].function, f)
            continue
        overloads.append(_Overload(f))
    return found


def _definition(name: str, overloads: Sequence[_Overload]) -> str:
    first = overloads[0]
    if len(overloads) > 1:
        parameters, body = "*args, **kwargs", [f"return {_attribute('_ops', name)}(*args, **kwargs)"]
    else:
        parameters, body = _parameters(first, typed=False), [f"return {_call(first.function)}"]
    if len(overloads) == 1 and first.out:
        given = " or ".join(f"{python_name(a.name)} is not None" for a in first.out.func.out)
        body = [f"if {given}:", f"    return {_call(first.out)}", *body]
    return f"def {python_name(name)}({parameters}):\n" + indent("\n".join([_docstring(overloads), *body]), "    ")


def _attribute(owner: str, name: str) -> str:
    return f'_builtins.getattr({owner}, "{name}")' if keyword.iskeyword(name) else f"{owner}.{name}"


def _call(f: NativeFunction) -> str:
    """Of the overload itself, which spares PyTorch from trying each."""
    name = f.func.name
    arguments = [python_name(a.name) for a in f.func.positional]
    for a in f.func.keyword_only + f.func.out:
        arguments.append(f'**{{"{a.name}": {a.name}_}}' if keyword.iskeyword(a.name) else f"{a.name}={a.name}")
    return f"{_attribute(_attribute('_ops', name.name), name.overload_name or 'default')}({', '.join(arguments)})"


def _parameters(overload: _Overload, *, typed: bool) -> str:
    func = overload.function.func
    optional_out = (
        [a._replace(type=Type("Tensor?", "Tensor", TENSOR), default="None") for a in overload.out.func.out]
        if overload.out
        else []
    )
    keywords = [_parameter(a, typed) for a in (*func.keyword_only, *func.out, *optional_out)]
    return ", ".join([*(_parameter(a, typed) for a in func.positional), *["*"] * bool(keywords), *keywords])


def _parameter(argument: Argument, typed: bool) -> str:
    text = python_name(argument.name) + (f": {_type(argument.type, '_typing.Sequence')}" if typed else "")
    return text if argument.default is None else f"{text}{' = ' if typed else '='}{_default(argument.default)}"


def _default(default: str) -> str:
    if default[0] in "'\"" and "\\" in default:
        return repr(string_value(default))  # Octal escapes are bytes to PyTorch, but characters to Python.
    if default[0] != "[":
        return _NAMED_DEFAULTS.get(default, default)
    items = list(map(_default, list_items(default)))
    return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"


def _type(type: Type, sequence: str) -> str:
    if type.elem is None:
        return _TYPES.get(type.base, f"_builtins.{type.base}")
    elem = _type(type.elem, sequence)
    if type.is_optional:
        return f"{elem} | None"
    # One number stands for every item of a sized list.
    return f"{elem} | {sequence}[{elem}]" if type.size and type.base in ("int", "SymInt") else f"{sequence}[{elem}]"


def _returns(func: FunctionSchema) -> str:
    types = [_type(r.type, "_builtins.list") for r in func.returns]
    return f"_builtins.tuple[{', '.join(types)}]" if len(types) > 1 else types[0] if types else "None"


def _docstring(overloads: Sequence[_Overload]) -> str:
    functions = [f for overload in overloads for f in overload if f]
    docs = dict.fromkeys(f.doc for f in functions if f.doc)
    text = "\n\n".join([*docs, "\n".join(f"{f.namespace}::{f.func}" for f in functions)])
    return '"""' + text.translate(_DOCSTRING_ESCAPES).replace('"""', '\\"\\"\\"') + '\n"""'
