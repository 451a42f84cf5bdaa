"""`<module>.pyi`: the types of the module's functions, for editors and type checkers."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.emit.output import Task, fill_own_template, writes_text
from torchgen_lib.library.python_signatures import (
    Overload,
    docstring,
    exported_names,
    overloads_by_name,
    parameter_list,
    python_default,
    python_names,
)
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument, FunctionSchema
from torchgen_lib.model.types import TUPLE, Type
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
    "ConstQuantizerPtr": "_builtins.int",
    "None": "None",
    **{name: f"_builtins.{name}" for name in ("int", "float", "complex", "bool", "str")},
}


@writes_text({"doc"})
def python_stub(task: Task[Sequence[NativeFunction]]) -> str:
    """Returns the stub file, with one typed definition for each signature of each function."""
    by_name = overloads_by_name(task.content)
    function_names = python_names(by_name)
    definitions = []
    for name, overloads in by_name.items():
        decorator = "@_typing.overload\n" if len(overloads) > 1 else ""
        for overload in overloads:
            definitions.append(decorator + _definition(function_names[name], overload))
    return fill_own_template(
        "library/Module.pyi.in", names=exported_names(by_name), definitions="\n\n".join(definitions)
    )


def _definition(name: str, overload: Overload) -> str:
    parameters = parameter_list(overload, _typed_parameter)
    returns = _return_type(overload.function.func)
    body = indent(docstring([overload]), "    ")
    return f"def {name}({parameters}) -> {returns}:\n{body}"


def _typed_parameter(argument: Argument) -> str:
    text = f"{argument.name}: {_python_type(argument.type, '_typing.Sequence')}"
    if argument.default is None:
        return text
    return f"{text} = {python_default(argument)}"


def _return_type(func: FunctionSchema) -> str:
    types = [_python_type(r.type, "_builtins.list") for r in func.returns]
    if not types:
        return "None"
    if len(types) == 1:
        return types[0]
    return f"_builtins.tuple[{', '.join(types)}]"


def _python_type(type: Type, list_type: str) -> str:
    """Returns the annotation for a schema type. `list_type` is the generic class that stands for its lists."""
    if type.elem is None:
        return _python_base_type(type, list_type)
    element = _python_type(type.elem, list_type)
    if type.is_optional:
        return f"{element} | None"
    if type.size and type.base == "int":
        # A caller may give one number for all the items of a list such as `int[2]`.
        return f"{element} | {list_type}[{element}]"
    return f"{list_type}[{element}]"


def _python_base_type(type: Type, list_type: str) -> str:
    parts = [_python_type(part, list_type) for part in type.parts]
    if type.base == TUPLE:
        return f"_builtins.tuple[{', '.join(parts) or '()'}]"
    if type.base == "Dict":
        return f"_builtins.dict[{', '.join(parts)}]"
    if type.base == "Union":
        return f"_typing.Union[{', '.join(parts)}]"
    if type.is_class:
        return "_torch.ScriptObject"
    return _TYPES.get(type.base, "_typing.Any")
