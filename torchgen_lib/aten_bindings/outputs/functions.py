"""`python_torch_functions_<i>.cpp`, `python_variable_methods.cpp`, and `python_nn_functions.cpp` and its like.

Each has the Python functions of one namespace, and the table that lists them.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from torchgen_lib.aten_autograd.model import is_traced
from torchgen_lib.aten_bindings.calls import callee, named_tuple_getter, overload_statements
from torchgen_lib.aten_bindings.layout import TORCH, Namespace
from torchgen_lib.aten_bindings.model import Binding, result_names
from torchgen_lib.cpp.literals import string_literal
from torchgen_lib.emit import reads
from torchgen_lib.emit.includes import headers_of
from torchgen_lib.emit.output import Placeholders, Task, TemplateOutput, fills_template
from torchgen_lib.emit.text import function, in_namespace, include_lines, paragraphs, schema_comment
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.own_templates import own_template

_READS = reads.CPP_TYPES | {"variants", "manual_cpp_binding", "category_override"}


class Shard(NamedTuple):
    """The bindings that go into one file."""

    namespace: Namespace
    number: int
    bindings: Sequence[Binding]


def functions_source(namespace: Namespace) -> TemplateOutput[Shard]:
    """Returns the output of a namespace's files. Each namespace has a template of its own."""
    return fills_template(f"{namespace.stem}.cpp", _READS)(_placeholders)


def includes_of(shard: Shard) -> list[str]:
    """Returns the generated headers that declare what the shard calls."""
    if shard.namespace.is_tensor:
        return []  # `Tensor`'s own header includes that of every method.
    functions = _operators(shard.bindings)
    headers = headers_of([f for f in functions if not f.manual_cpp_binding], "_ops")
    return headers + headers_of([f for f in functions if f.manual_cpp_binding and "method" not in f.variants], "")


def _placeholders(task: Task[Shard]) -> Placeholders:
    namespace, number, bindings = task.content
    functions = _operators(bindings)
    heads = [_head(binding, namespace) for binding in bindings]
    definitions = [_definition(binding, head, namespace) for binding, head in zip(bindings, heads, strict=True)]
    return {
        "ops_headers": include_lines(task.includes),
        "shard_id": f"_{number}",
        "py_forwards": [f"{head};" for head in heads],
        "py_method_defs": [_table_entry(binding, namespace) for binding in bindings],
        "py_methods": paragraphs([*_helpers(task.content, functions), _getter_declarations(functions), *definitions]),
    }


def _operators(bindings: Iterable[Binding]) -> list[NativeFunction]:
    functions = []
    for binding in bindings:
        for overload in binding.overloads:
            functions.append(overload.plain.function)
            if overload.out:
                functions.append(overload.out.function)
    return functions


def _helpers(shard: Shard, functions: Iterable[NativeFunction]) -> list[str]:
    """Returns the hand-written C++ of the bindings. It is pasted in, as PyTorch's build knows no header of ours."""
    if not shard.bindings:
        return []
    calls = own_template("aten_bindings/calls.inc").substitute(
        module_object=shard.namespace.cpp_object,
        module_name=shard.namespace.name,
    )
    helpers = [calls.rstrip()]
    # Only the templates of namespaces with factories include the headers that these need.
    if any(f.func.tensor_options for f in functions):
        helpers.append(own_template("aten_bindings/factories.inc").pattern.rstrip())
    return helpers


def _getter_declarations(functions: Iterable[NativeFunction]) -> str:
    """Declares the named tuples that this file returns. In a shared header, a new one would recompile every file."""
    getters = sorted({named_tuple_getter(f) for f in functions if result_names(f)})
    return in_namespace("generated", "\n".join([f"PyTypeObject* {getter}();" for getter in getters]))


def _head(binding: Binding, namespace: Namespace) -> str:
    """Returns the head of the function that Python calls."""
    if not namespace.is_tensor:
        parameters = "PyObject*, PyObject*, PyObject*"
        if binding.needs_parser:
            parameters = "PyObject*, PyObject* args, PyObject* kwargs"
    elif not binding.needs_parser:
        parameters = "PyObject* self, PyObject*"
    else:
        parameters = "PyObject* self, PyObject* args, PyObject* kwargs"
    return f"static PyObject* {binding.cpp_name}({parameters})"


def _table_entry(binding: Binding, namespace: Namespace) -> str:
    """Returns the function's `PyMethodDef`."""
    name = binding.name
    pointer = binding.cpp_name
    if namespace.is_tensor and not binding.needs_parser:
        return f'{{"{name}", {pointer}, METH_NOARGS, nullptr}},'
    # If `a & b` gets NotImplemented from `a`, Python goes on to ask `b`.
    if name.startswith("__") and name.endswith("__"):
        pointer = f"TypeError_to_NotImplemented_<{pointer}>"
    flags = "METH_VARARGS | METH_KEYWORDS"
    if namespace == TORCH:
        flags += " | METH_STATIC"
    return f'{{"{name}", castPyCFunctionWithKeywords({pointer}), {flags}, nullptr}},'


def _definition(binding: Binding, head: str, namespace: Namespace) -> str:
    is_method = namespace.is_tensor
    if not binding.needs_parser:
        return function(head, _statements_without_parser(binding, is_method))
    name = binding.name
    signatures = "\n".join([f"    {string_literal(overload.signature)}," for overload in binding.overloads])
    run_parameters = "PythonArgs& r, at::Tensor* self" if is_method else "PythonArgs& r"
    self_object = "self" if is_method else "nullptr"
    traceable = "true" if all(map(is_traced, _operators([binding]))) else "false"
    return f"""\
static constexpr const char* signatures_of_{name}[] = {{
{signatures}
}};
{function(f"static PyObject* run_{name}({run_parameters})", _run_statements(binding, is_method))}
{head} {{
  static Signatures signatures(signatures_of_{name}, /*traceable=*/{traceable});
  return signatures.parse_and_run<{_argument_slots(binding)}>(run_{name}, {self_object}, args, kwargs);
}}"""


def _argument_slots(binding: Binding) -> int:
    """Returns how many arguments the parser needs room for, at most.

    Each call clears that room, so it is kept small. Each size is compiled anew, so it is rounded up.
    """
    most_commas = max(overload.signature.count(",") for overload in binding.overloads)
    return 4 * math.ceil((most_commas + 1) / 4)


def _run_statements(binding: Binding, is_method: bool) -> list[str]:
    """Returns the statements that call the operator of whichever signature the parser has chosen."""
    *earlier, last = binding.overloads
    statements = []
    for number, overload in enumerate(earlier):
        statements.append(f"if (r.idx == {number}) {{")
        statements += ["  " + line for line in overload_statements(overload, is_method)]
        statements.append("}")
    return statements + overload_statements(last, is_method)


def _statements_without_parser(binding: Binding, is_method: bool) -> list[str]:
    f = binding.overloads[0].plain.function
    arguments = [callee(f)]
    if is_method:
        arguments = ["self", f'"{binding.name}"', *arguments]
    if result_names(f):
        arguments.append(f"generated::{named_tuple_getter(f)}")
    return [schema_comment(f), f"return call_without_arguments({', '.join(arguments)});"]
