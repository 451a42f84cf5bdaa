"""`<module>.py`: loads the shared library, and has a Python function for each operator."""

from __future__ import annotations

import keyword
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from torchgen_lib.emit.output import Task, fill_own_template, writes_text
from torchgen_lib.library.model import is_only_an_effect, returns_untraceable_values
from torchgen_lib.library.python_signatures import (
    Overload,
    docstring,
    exported_names,
    overloads_by_name,
    parameter_list,
    python_default,
    python_name,
)
from torchgen_lib.model.operator import RANDOM_TAG, NativeFunction
from torchgen_lib.model.schema import Argument
from torchgen_lib.support.code_template import indent


class PythonModule(NamedTuple):
    """A library's Python module."""

    name: str
    namespace: str
    functions: Sequence[NativeFunction]
    """The operators of all the library's files."""


@writes_text({"doc", "tags", "dispatch_keys"})
def python_module(task: Task[PythonModule]) -> str:
    """Returns the module. Its template has the code that loads the library and prepares `torch.compile` for it."""
    module = task.content
    functions = module.functions
    by_name = overloads_by_name(functions)
    definitions = [_definition(name, overloads) for name, overloads in by_name.items()]
    return fill_own_template(
        "library/Module.py.in",
        module=module.name,
        namespace=module.namespace,
        names=exported_names(by_name),
        operators=[f'("{module.namespace}::{f.func.name.name}", "{f.func.name.overload_name}"),' for f in functions],
        effects=_list_items(f.qualified_name for f in functions if is_only_an_effect(f)),
        random=_list_items(_random_operators(functions)),
        uncompiled=_list_items(_untraceable_operators(functions)),
        definitions="\n\n\n".join(definitions),
    )


def _list_items(names: Iterable[str]) -> str:
    """Returns the items of a Python list that has each name once, such as `"a", "b"`."""
    return ", ".join(f'"{name}"' for name in dict.fromkeys(names))


def _random_operators(functions: Iterable[NativeFunction]) -> list[str]:
    """Returns the names in `torch.ops` of the calls that a compiled graph may hold for a random operator."""
    names = []
    for f in functions:
        if RANDOM_TAG in f.tags:
            names.append(f"{f.namespace}.{f.func.name.name}")
            if f.func.mutations:
                names += ["higher_order.auto_functionalized", "higher_order.auto_functionalized_v2"]
    return names


def _untraceable_operators(functions: Iterable[NativeFunction]) -> list[str]:
    """Returns the names in `torch.ops` by which a program may call an operator whose values tracing would get wrong."""
    names = []
    for f in functions:
        if returns_untraceable_values(f):
            operator = f"{f.namespace}.{f.func.name.name}"
            names += [operator, f"{operator}.{_overload_attribute(f)}"]
    return names


def _definition(name: str, overloads: Sequence[Overload]) -> str:
    """Returns the function for one operator name. If it has several signatures, PyTorch chooses among them."""
    body = [docstring(overloads)]
    if len(overloads) > 1:
        parameters = "*args, **kwargs"
        body.append(f"return {_attribute('_ops', name)}(*args, **kwargs)")
    else:
        [overload] = overloads
        parameters = parameter_list(overload, _parameter)
        if overload.out:
            out_is_given = " or ".join(f"{python_name(a.name)} is not None" for a in overload.out.func.out)
            body.append(f"if {out_is_given}:")
            body.append(f"    return {_call(overload.out)}")
        body.append(f"return {_call(overload.function)}")
    return f"def {python_name(name)}({parameters}):\n" + indent("\n".join(body), "    ")


def _parameter(argument: Argument) -> str:
    name = python_name(argument.name)
    if argument.default is None:
        return name
    return f"{name}={python_default(argument.default)}"


def _call(f: NativeFunction) -> str:
    """Returns a call of exactly this overload, which spares PyTorch from trying each of them."""
    arguments = [python_name(a.name) for a in f.func.positional]
    for a in f.func.keyword_only + f.func.out:
        if keyword.iskeyword(a.name):
            arguments.append(f'**{{"{a.name}": {python_name(a.name)}}}')
        else:
            arguments.append(f"{a.name}={a.name}")
    operator = _attribute("_ops", f.func.name.name)
    return f"{_attribute(operator, _overload_attribute(f))}({', '.join(arguments)})"


def _overload_attribute(f: NativeFunction) -> str:
    """Returns the overload's name in `torch.ops`, where an overload without a name is called `default`."""
    return f.func.name.overload_name or "default"


def _attribute(owner: str, name: str) -> str:
    """Returns `owner.name`, or a call of `getattr` if the name is a Python keyword."""
    if keyword.iskeyword(name):
        return f'_builtins.getattr({owner}, "{name}")'
    return f"{owner}.{name}"
