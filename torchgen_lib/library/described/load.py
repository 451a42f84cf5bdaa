"""Reads an entry's `results` and `checks` against its schema."""

from __future__ import annotations

import ast
import keyword
from collections.abc import Sequence
from dataclasses import replace

from torchgen_lib.library.described.expressions import ExpressionReader
from torchgen_lib.library.described.syntax import Source
from torchgen_lib.library.described.tensors import Names, TensorReader
from torchgen_lib.library.described.typing_rules import argument_expression
from torchgen_lib.load.entry import Entry
from torchgen_lib.load.families import Family
from torchgen_lib.load.library_keys import check_nodes, descriptions_in
from torchgen_lib.load.yaml.node import Fault, Node, key_of
from torchgen_lib.load.yaml.values import as_list, both, each
from torchgen_lib.model.dispatch import IMPLICIT, META
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.results import BOOL, INT, SIZE, Check, Expression, Result
from torchgen_lib.model.schema import FunctionSchema, Return

_VALUE_TYPES = {"int": (INT,), "SymInt": (INT, SIZE), "bool": (BOOL,), "SymBool": (BOOL,)}
_TENSOR_TYPES = ("Tensor", "Tensor?", "Tensor[]", "Tensor?[]")
_NAME_A_META_KERNEL = "name a `Meta` kernel in place of `results`"


def with_descriptions(entry: Entry) -> Entry:
    """Returns the entry with the expressions of its `results` and `checks`. Raises the faults in them together."""
    if "results" not in entry.fields and "checks" not in entry.fields:
        return entry
    results, checks = both(lambda: _read_results(entry), lambda: _read_checks(entry))
    return entry._replace(function=replace(entry.function, results=results, checks=checks))


def share_checks(families: Sequence[Family]) -> dict[NativeFunction, Entry]:
    """Returns each form of a structured operator with the `checks` of the others too, since they share its kernel."""
    revised = {}
    for family in families:
        forms = [entry for entry in family.values() if entry.function.is_structured_variant]
        checks = dict.fromkeys(check for entry in forms for check in entry.function.checks)
        for entry in forms:
            f = entry.function
            applicable = tuple(check for check in checks if _has_the_arguments_of(f.func, check))
            if applicable != f.checks:
                revised[f] = entry._replace(function=replace(f, checks=applicable))
    return revised


def _has_the_arguments_of(func: FunctionSchema, check: Check) -> bool:
    named = {e.text for e in check.condition.walk() if e.operation == "argument"}
    return named <= {a.schema_name for a in func.arguments}


def _arguments_of(func: FunctionSchema) -> Names:
    """Returns the arguments by their names in Python, where `lambda` is `lambda_`."""
    names = {}
    for a in func.arguments:
        name = f"{a.schema_name}_" if keyword.iskeyword(a.schema_name) else a.schema_name
        names[name] = argument_expression(a)
    return names


def _read_checks(entry: Entry) -> tuple[Check, ...]:
    if "checks" not in entry.fields:
        return ()
    if entry.function.manual_kernel_registration:
        raise entry.fault("checks", "`checks` cannot guard kernels that you register yourself", "remove one of the two")
    names = _arguments_of(entry.function.func)
    return tuple(each(lambda node: _read_check(node, names), check_nodes(entry.fields["checks"])))


def _read_check(node: Node, names: Names) -> Check:
    source = Source(node)
    reader = ExpressionReader(source, dict(names))
    match source.tree:
        case ast.Tuple([condition, ast.Constant(str(message))]) if message.isprintable():
            return Check(message, reader.whole(condition, BOOL))
        case ast.Tuple():
            help = 'write `condition, "message"`, and give each condition a line that starts with `- `'
            raise source.fault(source.tree, "a check is one condition, and perhaps a message", help)
    return Check(f"expected {' '.join(source.text_of(source.tree).split())}", reader.whole(source.tree, BOOL))


def _read_results(entry: Entry) -> tuple[Result, ...]:
    if "results" not in entry.fields:
        return ()
    _check_takes_results(entry)
    func = entry.function.func
    nodes = as_list(entry.fields["results"], "a list")
    if func.returns_nothing and nodes:
        raise entry.fault("results", f"'{entry.name}' returns nothing", "remove `results`: it needs no Meta kernel")
    if not func.returns_nothing and len(nodes) != len(func.returns):
        results = "1 result" if len(func.returns) == 1 else f"{len(func.returns)} results"
        help = "write one entry for each; to describe a `Tensor[]` tensor by tensor, make its entry a list"
        raise entry.fault("results", f"'{entry.name}' has {results}, but `results` lists {len(nodes)}", help)
    names = _arguments_of(func)
    return tuple(each(lambda pair: _read_result(func, *pair, names), zip(func.returns, nodes, strict=False)))


def _check_takes_results(entry: Entry) -> None:
    f = entry.function
    if META in f.dispatch_keys:
        raise entry.fault("results", "`results` and `dispatch` both give the Meta kernel", "remove one of the two")
    if f.manual_kernel_registration:
        message = "`results` cannot be checked against kernels that you register yourself"
        raise entry.fault("results", message, "name them under `dispatch`, or register a Meta kernel too")
    if f.ufunc_inner_loop:
        raise entry.fault("results", "a ufunc's results follow from its inputs", "remove `results`")
    if f.decomposes:
        help = f"remove `results`, or name a kernel for a key other than {IMPLICIT}"
        raise entry.fault("results", f"'{entry.name}' decomposes, so what it calls gives its shapes", help)
    if f.is_structured_variant and f.func.mutations:
        help = "move it there: the other forms use it too"
        raise entry.fault("results", "a structured operator has `results` in its functional form", help)


def _read_result(func: FunctionSchema, result: Return, node: Node, names: Names) -> Result:
    type = result.type.text
    is_list = result.type.is_list
    if type not in (*_VALUE_TYPES, *_TENSOR_TYPES) or (result.is_write and is_list):
        raise Fault(node, f"`results` cannot describe a result of the type {result}", _NAME_A_META_KERNEL)
    if result.annotation and not result.is_write:
        raise Fault(node, "`results` cannot describe a view", _NAME_A_META_KERNEL)
    if isinstance(node.value, list) and not is_list:
        raise Fault(node, f"this result is one {type}, so its entry is one mapping", "remove the brackets")

    descriptions = descriptions_in(node)
    if type in _VALUE_TYPES:
        return Result(value=_read_value(type, node, descriptions[0], names))
    written = argument_expression(func.returned_argument(result)) if result.is_write else None
    if written and type == "Tensor?":
        if node.value:
            raise Fault(node, f"this result is the argument '{written.text}', which may be None", "write `{}`")
        return Result(written=written)
    tensors = [TensorReader(func, result, node, fields, names).read(written) for fields in descriptions]
    return Result(tuple(tensors), written=written)


def _read_value(type: str, node: Node, fields: dict[str, Node], names: Names) -> Expression:
    help = "write `value: EXPRESSION`"
    for key, value in fields.items():
        if key != "value":
            raise Fault(key_of(value), f"a result of the type {type} has no `{key}`", help)
    if "value" not in fields:
        raise Fault(node, f"this result of the type {type} needs a `value`", help)
    source = Source(fields["value"])
    if type == "int" and ExpressionReader(source, dict(names)).whole(source.tree).type == SIZE:
        help = "declare the result as SymInt: a compiled graph takes an int for a constant"
        raise Fault(fields["value"], "a result of the type int cannot be dynamic", help)
    return ExpressionReader(source, names).whole(source.tree, *_VALUE_TYPES[type])
