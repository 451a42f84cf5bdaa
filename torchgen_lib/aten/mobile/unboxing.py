"""Generates the unboxing of lightweight dispatch, by which the lite interpreter calls operators with no dispatcher.

`UnboxingFunctions.h` and its sources have a function for each operator, which takes the arguments from the
interpreter's stack. `RegisterCodegenUnboxedKernels_N.cpp` registers those functions with the interpreter.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.literals import string_literal
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.types import returns_type
from torchgen_lib.emit import reads
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.emit.text import function, paragraphs, schema_comment
from torchgen_lib.model.default_values import Constant, read_default
from torchgen_lib.model.operator import NativeFunction, root_of
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.selection import Selection
from torchgen_lib.support.own_templates import own_template
from torchgen_lib.support.sharding import shard_name, split_into_shards

# With a selection of this many names, builds that were written for PyTorch's tool expect several sources of each kind.
_MANY_NAMES = 100
_FUNCTION_SHARDS = 5
_REGISTRATION_SHARDS = 10
_LIST_ITEMS = {"bool": "bool", "float": "double"}


def plan_unboxing(functions: Iterable[NativeFunction], selection: Selection) -> list[AnyTask]:
    """Returns the tasks for the selected operators that a program calls itself."""
    called = sorted([f for f in functions if _is_called_by_a_program(f, selection)], key=root_of)
    tasks: list[AnyTask] = [Task("UnboxingFunctions.h", header, called)]
    for output, count in ((source, _FUNCTION_SHARDS), (registrations, _REGISTRATION_SHARDS)):
        stem = output.template.removesuffix(".cpp")
        shards = split_into_shards(called, root_of, count if len(selection.written) >= _MANY_NAMES else 1)
        tasks += [Task(f"{shard_name(stem, number)}.cpp", output, shard) for number, shard in enumerate(shards)]
    return tasks


def _is_called_by_a_program(f: NativeFunction, selection: Selection) -> bool:
    if selection.everything:
        return True
    # What the selection says of the overload comes before what it says of all the overloads.
    name = f.qualified_name if f.qualified_name in selection.overloads else f"{f.namespace}::{f.func.name.name}"
    return selection.has(f) and name not in selection.only_called_by_others


@fills_template("UnboxingFunctions.h")
def header(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    declarations = [f"{schema_comment(f)}\nTORCH_API {_head(f)};" for f in task.content]
    helpers = own_template("aten/unboxing.inc").pattern.rstrip()
    return {"declarations": paragraphs([helpers, *declarations])}


@fills_template("UnboxingFunctions.cpp", reads.CPP_TYPES)
def source(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    return {"definitions": paragraphs(map(_definition, task.content))}


@fills_template("RegisterCodegenUnboxedKernels.cpp")
def registrations(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    return {"unboxed_ops": "\n".join(map(_registration, task.content))}


def _head(f: NativeFunction) -> str:
    return f"void {f.func.name.identifier}(Stack & stack)"


def _definition(f: NativeFunction) -> str:
    types = dispatcher_signature(f).types
    count = len(types)
    arguments = [f"\n      helpers::unbox<{type}>(peek(stack, {i}, {count}))" for i, type in enumerate(types)]
    call = f"{operator_struct(f)}::call({','.join(arguments)})"
    statements = [f'RECORD_FUNCTION("{f.func.name.name}", std::vector<c10::IValue>());']
    if f.func.returns:
        # The result is a value, since a reference to an argument would not outlive the `drop`.
        result_type = returns_type(f.func.returns, const_mutable=False, by_reference=False)
        statements += [f"{result_type} result = {call};", f"drop(stack, {count});", "pack(stack, std::move(result));"]
    else:
        statements += [f"{call};", f"drop(stack, {count});"]
    return f"{schema_comment(f)}\n{function(_head(f), statements)}"


def _registration(f: NativeFunction) -> str:
    """Returns the operator with just the parts of its schema that the interpreter reads, so that none is parsed."""
    func = f.func
    arguments = [_input(argument) for argument in func.inputs]
    arguments += [f'at::unboxing::helpers::out("{argument.name}")' for argument in func.out]
    results = [f'c10::Argument("{result.name or ""}")' for result in func.returns]
    return f"""\
OperatorGenerator(
    "{f.namespace}::{func.name.name}", "{func.name.overload_name}",
    {{{", ".join(arguments)}}},
    {{{", ".join(results)}}},
    &at::unboxing::{func.name.identifier}, aliasAnalysisFromSchema()),"""


def _input(argument: Argument) -> str:
    if argument.default is None:
        return f'c10::Argument("{argument.name}")'
    default = read_default(argument.default, argument.type)
    if isinstance(default, list):
        item_type = _LIST_ITEMS.get(argument.type.base, "int64_t")
        items = f"{{{', '.join(map(_constant, default))}}}" if default else ""
        value = f"c10::List<{item_type}>({items})"
    elif argument.type.text == "Device":
        value = f"c10::Device({_constant(default)})"
    else:
        value = _constant(default)
    return f'at::unboxing::helpers::with_default("{argument.name}", {value})'


def _constant(value: Constant) -> str:
    """Returns C++ from which an `IValue` of the right kind is made."""
    if value is None:
        return "::std::nullopt"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return f"int64_t{{{value}}}"
    if isinstance(value, str):
        return string_literal(value)
    if isinstance(value, complex):
        return f"c10::complex<double>({value.real!r}, {value.imag!r})"
    return repr(value)
