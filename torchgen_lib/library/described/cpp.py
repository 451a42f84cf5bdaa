"""The C++ of `results` and `checks`: two functions for each operator, and the calls of them.

The Meta kernel calls `results_of_NAME` to make the results. Every other kernel's wrapper calls the same function to
check them, so the two cannot disagree. The classes that it uses are in `detail/described_results.h`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import ExitStack

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.literals import string_literal
from torchgen_lib.cpp.types import result_type
from torchgen_lib.emit.text import function, in_namespace, paragraphs, return_statement, tuple_parts
from torchgen_lib.emit.writer import Writer
from torchgen_lib.library.described.cpp_expressions import CppExpressions
from torchgen_lib.library.described.names import (
    LocalNames,
    arguments_in,
    expressions_in_checks,
    expressions_in_results,
    shown_arguments,
)
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.results import Expression, Result, TensorDescription
from torchgen_lib.model.schema import Argument, Return

# The functions have a namespace to themselves, where no operator's name can hide theirs.
_NAMESPACE = "torchgen_lib::descriptions"


def headers(functions: Iterable[NativeFunction]) -> set[str]:
    """Returns the headers that `definitions` needs."""
    found = set()
    for f in functions:
        if f.checks:
            found.add("torchgen_lib/detail/described_checks.h")
        if f.results:
            found.add("torchgen_lib/detail/described_results.h")
    return found


def definitions(functions: Iterable[NativeFunction], writer: type[CppExpressions] = CppExpressions) -> str:
    """Returns the functions of these operators' descriptions. They must stand before the calls of them."""
    parts = []
    for f in dict.fromkeys(functions):
        if f.checks:
            parts.append(_checks_function(f, writer))
        if f.results:
            parts.append(_ResultsFunction(f, writer).definition())
    if not parts:
        return ""
    return in_namespace(_NAMESPACE, in_namespace("", paragraphs(["namespace d = torchgen_lib::described;", *parts])))


def check_inputs(f: NativeFunction) -> list[str]:
    """Returns the statement that applies `checks`, for the start of a wrapper, or none."""
    if not f.checks:
        return []
    arguments = [a.name for a in arguments_in(f, expressions_in_checks(f))]
    return [f"{_NAMESPACE}::checks_of_{f.func.name.identifier}({', '.join(arguments)});"]


def check_results(f: NativeFunction, result: str) -> list[str]:
    """Returns the statement that holds a kernel's `result` to the description, or none. It may replace a tensor."""
    if not f.results:
        return []
    return [_call_results_function(f, "Check", tuple_parts(result, len(f.results)))]


def meta_statements(f: NativeFunction) -> list[str]:
    """Returns the statements with which the Meta kernel makes and returns the results."""
    signature = dispatcher_signature(f)
    statements = []
    variables, returned = [], []
    for number, result in enumerate(f.func.returns):
        variable = signature.local(f"result{number}")
        statements.append(f"{result_type(result.type)} {variable}{{}};")
        variables.append(variable)
        is_new = result in f.func.new_results
        returned.append(variable if is_new else f.func.returned_argument(result).name)
    return [*statements, _call_results_function(f, "Make", variables), *return_statement(returned)]


def _call_results_function(f: NativeFunction, task: str, results: Sequence[str]) -> str:
    arguments = [f"torchgen_lib::described::Task::{task}", *(a.name for a in _parameters_of_results(f)), *results]
    return f"{_NAMESPACE}::results_of_{f.func.name.identifier}({', '.join(arguments)});"


def _parameters_of_results(f: NativeFunction) -> list[Argument]:
    used = arguments_in(f, expressions_in_results(f))
    return [a for a in f.func.arguments if a in used or a in f.func.tensors]


def _checks_function(f: NativeFunction, writer: type[CppExpressions]) -> str:
    expressions = writer(LocalNames(f, lambda a: a.name))
    statements = []
    for check in f.checks:
        arguments = [expressions.text(check.condition), string_literal(f"{f.qualified_name}: {check.message}")]
        for a in shown_arguments(f, check.condition):
            arguments += [f'"{a.schema_name}"', a.name]
        statements.append(f"d::check({', '.join(arguments)});")
    parameters = [f"const auto& {a.name}" for a in arguments_in(f, expressions_in_checks(f))]
    return function(f"void checks_of_{f.func.name.identifier}({', '.join(parameters)})", statements)


class _ResultsFunction:
    """Writes the function that makes or checks one operator's results."""

    def __init__(self, f: NativeFunction, writer: type[CppExpressions]) -> None:
        self._f = f
        self._names = LocalNames(f, lambda a: a.name)
        self._text = writer(self._names).text
        self._out = Writer()
        self._call, self._tensor = self._names.own("call"), self._names.own("tensor")

    def definition(self) -> str:
        f, out = self._f, self._out
        task = self._names.own("task")
        results = [self._names.own(f"result{number}") for number in range(len(f.results))]
        parameters = [f"d::Task {task}"]
        parameters += [f"const auto& {a.name}" for a in _parameters_of_results(f)]
        parameters += [f"auto& {name}" for name in results]

        with out.block(f"void results_of_{f.func.name.identifier}({', '.join(parameters)})"):
            out.line(f'const d::Call {self._call}{{{task}, "{f.qualified_name}"}};')
            if f.func.tensors:
                with out.block(f"if (!{self._call}.is_described({', '.join(a.name for a in f.func.tensors)}))"):
                    out.line("return;")
            for name in dict.fromkeys(e.text for e in expressions_in_results(f) if e.operation == ":="):
                out.line(f"d::Int {self._names.variable(name)};")
            for number, (result, declared) in enumerate(zip(f.results, f.func.returns, strict=True)):
                self._write_result(result, declared, f"{self._call}.result({number})", results[number])
        return out.text()

    def _write_result(self, result: Result, declared: Return, place: str, variable: str) -> None:
        out = self._out
        if result.value:
            with out.block():
                value = self._names.own("value")
                out.line(f"d::ValueResult {value}({place}, {variable});")
                self._write_sizes(value, result.value)
        elif not result.tensors:
            return  # It is an optional written argument, which the Meta kernel returns as it is.
        elif declared.type.is_list:
            items = self._names.own("items")
            with out.block():
                out.line(f"d::ListResult {items}({place}, {variable});")
                for tensor in result.tensors:
                    self._write_items(tensor, items, has_gaps=declared.type.text == "Tensor?[]")
                out.line(f"{items}.finish();")
        else:
            [tensor] = result.tensors
            with out.block(f"if (d::holds({self._text(tensor.when)}))" if tensor.when else ""):
                out.line(f"d::TensorResult {self._tensor}({place}, {variable});")
                self._write_tensor(tensor, result.written)
            if tensor.when:
                with out.block("else"):
                    out.line(f"d::absent({place}, {variable});")

    def _write_items(self, tensor: TensorDescription, items: str, *, has_gaps: bool) -> None:
        out = self._out
        with ExitStack() as blocks:
            if tensor.loop:
                variable = f"[[maybe_unused]] const auto& {self._names.variable(tensor.loop.variable)}"
                blocks.enter_context(out.block(f"for ({variable} : d::copy({self._text(tensor.loop.items)}))"))
            with out.block(f"if (d::holds({self._text(tensor.when)}))" if tensor.when else ""):
                out.line(f"auto {self._tensor} = {items}.next();")
                self._write_tensor(tensor, None)
            if tensor.when and has_gaps:
                with out.block("else"):
                    out.line(f"{items}.next_is_absent();")

    def _write_tensor(self, tensor: TensorDescription, written: Expression | None) -> None:
        out = self._out
        self._write_sizes(self._tensor, tensor.shape)
        if tensor.strides:
            out.line(f"{self._tensor}.set_strides(d::list({self._text(tensor.strides)}));")
        if tensor.memory_format:
            arguments = [self._text(e) for e in (tensor.memory_format, tensor.preserved) if e]
            out.line(f"{self._tensor}.set_memory_format({', '.join(arguments)});")
        if written:
            is_out = any(a.schema_name == written.text for a in self._f.func.out)
            out.line(f"{self._tensor}.set_argument({self._text(written)}, /*is_resized=*/{str(is_out).lower()});")
        out.line(f"{self._tensor}.finish({self._text(tensor.dtype)}, {self._text(tensor.device)});")

    def _write_sizes(self, target: str, e: Expression) -> None:
        """Writes statements that add a size, or a list of them, in order. A dynamic size is found by its position."""
        out = self._out
        if e.operation == "list":
            for item in e.operands:
                self._write_sizes(target, item)
        elif e.operation == "if":
            condition, if_true, if_false = e.operands
            with out.block(f"if (d::holds({self._text(condition)}))"):
                self._write_sizes(target, if_true)
            with out.block("else"):
                self._write_sizes(target, if_false)
        elif e.operation == ":=":
            self._write_sizes(target, e.operands[0])
            out.line(f"{self._names.variable(e.text)} = {target}.last();")
        elif e.operation == "dynamic":
            out.line(f"{target}.add_dynamic({', '.join(self._text(operand) for operand in e.operands)});")
        else:
            out.line(f"{target}.add({self._text(e)});")
