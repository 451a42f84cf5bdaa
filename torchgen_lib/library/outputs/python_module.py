"""`<module>.py`: loads the shared library, and has a Python function for each operator."""

from __future__ import annotations

import keyword
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from torchgen_lib.emit.output import Task, fill_own_template, writes_text
from torchgen_lib.library.python_set_up import hidden_builtins, list_items, overload_attribute, set_up_parts
from torchgen_lib.library.python_signatures import (
    Overload,
    docstring,
    exported_names,
    overloads_by_name,
    parameter_list,
    python_default,
    python_names,
    python_parameters,
)
from torchgen_lib.library.stable.python import StableModule
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument
from torchgen_lib.support.code_template import indent

_STABLE_READS = {"autocast", "manual_kernel_registration", "structured", "structured_delegate"}
_READS = {"checks", "dispatch_keys", "doc", "generated", "results", "tags", *_STABLE_READS}


class PythonModule(NamedTuple):
    """A library's Python module."""

    name: str
    """The name by which it is imported, such as `myops` or `package._ops`."""
    namespace: str
    functions: Sequence[NativeFunction]
    """The operators of all the library's files."""
    stable: StableModule | None = None
    """It is None unless the library uses the stable ABI."""
    optional_libraries: Sequence[str] | None = None
    """As in `LibraryInputs`."""


@writes_text(_READS)
def python_module(task: Task[PythonModule]) -> str:
    """Returns the module: the functions, and then the code that loads the library and prepares PyTorch for it."""
    module = task.content
    by_name = overloads_by_name(module.functions)
    function_names = python_names(by_name)
    definitions = []
    operators = []
    for name, overloads in by_name.items():
        definitions.append(_definition(function_names[name], overloads, calls_directly=not module.stable))
        operators.append(f"{function_names[name]}: [{list_items(_operator_names(overloads))}],")
    renaming = [name for name in by_name if _renames_parameters(by_name[name])]
    parts = set_up_parts(module.functions, renaming, module.stable, module.optional_libraries)
    return fill_own_template(
        "library/Module.py.in",
        module=module.name,
        namespace=module.namespace,
        names=exported_names(by_name),
        definitions="\n\n\n".join(definitions),
        hidden_builtins=hidden_builtins(function_names.values(), parts),
        parts=parts,
        functions=operators,
    )


def _operator_names(overloads: Sequence[Overload]) -> list[str]:
    """Returns the names of the operators that one function calls, such as `scale` and `scale.out`."""
    names = []
    for overload in overloads:
        names.append(str(overload.function.func.name))
        if overload.out:
            names.append(str(overload.out.func.name))
    return names


def _has_own_parameters(overloads: Sequence[Overload]) -> bool:
    """True if the function has one signature, and Python can spell it. Any other takes `*args, **kwargs`."""
    if len(overloads) > 1:
        return False
    neighbours = pairwise(overloads[0].function.func.positional)
    return not any(first.default is not None and second.default is None for first, second in neighbours)


def _renames_parameters(overloads: Sequence[Overload]) -> bool:
    """True if a parameter has another name in Python than in the schema, as `lambda_` has."""
    if not _has_own_parameters(overloads):
        return False
    return any(name != parameter for name, parameter in python_parameters(overloads[0]).items())


def _renamed_keywords(overloads: Sequence[Overload]) -> dict[str, str]:
    """Returns the schema's name for each parameter such as `lambda_`, unless a schema has an argument of that name."""
    pairs: list[tuple[str, str]] = []
    for overload in overloads:
        pairs += python_parameters(overload).items()
    schema_names = {name for name, _ in pairs}
    return {parameter: name for name, parameter in pairs if parameter not in schema_names}


def _definition(function_name: str, overloads: Sequence[Overload], *, calls_directly: bool) -> str:
    """Returns the function for one operator name. If it has several signatures, PyTorch chooses among them."""
    overload = overloads[0]
    body = [docstring(overloads)]
    if _has_own_parameters(overloads):
        parameters = parameter_list(overload, _parameter)
        names = python_parameters(overload)
        if overload.out:
            out_is_given = " or ".join(f"{names[a.schema_name]} is not None" for a in overload.out.func.out)
            body.append(f"if {out_is_given}:")
            body += [f"    {line}" for line in _call(overload.out, names, calls_directly)]
        body += _call(overload.function, names, calls_directly)
    else:
        parameters = "*args, **kwargs"
        for parameter, name in _renamed_keywords(overloads).items():
            body.append(f'if "{parameter}" in kwargs:')
            body.append(f'    kwargs["{name}"] = kwargs.pop("{parameter}")')
        body.append(f"return {_attribute('_ops', overload.function.func.name.name)}(*args, **kwargs)")
    return f"def {function_name}({parameters}):\n" + indent("\n".join(body), "    ")


def _parameter(argument: Argument) -> str:
    if argument.default is None:
        return argument.name
    return f"{argument.name}={python_default(argument)}"


def _call(f: NativeFunction, parameters: Mapping[str, str], is_direct: bool) -> list[str]:
    """Returns statements that call exactly this overload, which spares PyTorch from trying each of them."""
    arguments = [parameters[a.schema_name] for a in f.func.positional]
    for a in f.func.keyword_only + f.func.out:
        name = a.schema_name
        if parameters[name] == name:
            arguments.append(f"{name}={name}")
        else:
            arguments.append(f'**{{"{name}": {parameters[name]}}}')
    operator = _attribute(_attribute("_ops", f.func.name.name), overload_attribute(f))
    values = ", ".join(arguments)
    if not is_direct:
        return [f"return {operator}({values})"]
    return ["if _is_compiling():", f"    return {operator}({values})", f'return _direct["{f.func.name}"]({values})']


def _attribute(owner: str, name: str) -> str:
    """Returns `owner.name`, or a call of `getattr` if the name is a Python keyword."""
    if keyword.iskeyword(name):
        return f'_builtins.getattr({owner}, "{name}")'
    return f"{owner}.{name}"
