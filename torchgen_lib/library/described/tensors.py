"""Reads the description of one tensor of a result, and fills in what it leaves to a default."""

from __future__ import annotations

import ast

from torchgen_lib.library.described.arithmetic import ZERO, list_of
from torchgen_lib.library.described.expressions import ExpressionReader
from torchgen_lib.library.described.syntax import Source
from torchgen_lib.library.described.typing_rules import argument_expression, conditional, is_given, unwrapped
from torchgen_lib.load.yaml.node import Fault, Node, key_of
from torchgen_lib.model.results import (
    BOOL,
    DEVICE,
    DTYPE,
    INT,
    INTS,
    MEMORY_FORMAT,
    SIZES,
    TENSOR,
    Expression,
    Loop,
    TensorDescription,
    constant,
)
from torchgen_lib.model.schema import FunctionSchema, Return

Names = dict[str, Expression]
"""The arguments and variables that an expression can use."""
_MOST_SIZES = 64


def _or_else(expression: Expression, text: str, default: Expression) -> Expression:
    """Returns the expression, with `default` in its place if it is an optional and is None."""
    if not expression.type.endswith("?"):
        return expression
    return conditional(is_given(expression), unwrapped(expression, text), default)


def _options_of(tensor: Expression) -> tuple[Expression, Expression]:
    return Expression("dtype", DTYPE, (tensor,)), Expression("device", DEVICE, (tensor,))


def _default_options(func: FunctionSchema, written: Expression | None) -> tuple[Expression, Expression]:
    """Returns the dtype and device of the first tensor that the call has, or else those of a factory."""
    dtype, device = Expression("default_dtype", DTYPE), constant(DEVICE, "cpu")
    for a in reversed(func.inputs):
        if a.type.text in ("ScalarType", "ScalarType?") and a.schema_name == "dtype":
            dtype = _or_else(argument_expression(a), a.schema_name, dtype)
        if a is func.device_argument:
            device = _or_else(argument_expression(a), a.schema_name, device)

    tensors = [argument_expression(a) for a in func.tensors if "?[" not in a.type.text]
    if written:
        tensors.insert(0, written)
    # Those after the first few could only matter if all before them were absent.
    for tensor in reversed(tensors[:8]):
        if tensor.type == TENSOR:
            dtype, device = _options_of(tensor)
            continue
        if tensor.type.endswith("?"):
            is_there, first = is_given(tensor), unwrapped(tensor, tensor.text)
        else:
            is_there = Expression(">", BOOL, (Expression("len", INT, (tensor,)), ZERO))
            first = Expression("item", TENSOR, (tensor, ZERO))
        its_dtype, its_device = _options_of(first)
        dtype, device = conditional(is_there, its_dtype, dtype), conditional(is_there, its_device, device)
    return dtype, device


class TensorReader:
    """Reads the mapping that describes one tensor, or with `for` several."""

    def __init__(self, func: FunctionSchema, result: Return, node: Node, fields: dict[str, Node], names: Names) -> None:
        self._func = func
        self._result = result
        self._node = node
        self._fields = fields
        may_be_absent = result.type.text != "Tensor" or "when" in fields
        # A name that `:=` gives has no value for later results if this tensor may not exist.
        self._names = dict(names) if may_be_absent else names

    def read(self, written: Expression | None) -> TensorDescription:
        self._check_keys(is_written=written is not None)
        loop = self._loop()
        when = self._condition()
        like = None
        dtype, device = _default_options(self._func, written)
        if "like" in self._fields:
            reader = self._reader("like")
            like = reader.whole(reader.source.tree, TENSOR)
            dtype, device = _options_of(like)
            if like.operation == "given" and when is None and "?" in self._result.type.text:
                when = is_given(like.operands[0])

        if "shape" in self._fields:
            shape = self._sizes("shape", INTS, SIZES)
        elif like:
            shape = Expression("shape", INTS, (like,))
        elif written and written.type == TENSOR:
            shape = Expression("shape", INTS, (written,))
        else:
            raise Fault(self._node, "this result has no shape", "add `like: ARGUMENT` or `shape: [...]`")

        memory_format = None
        if "memory_format" in self._fields:
            memory_format = self._option("memory_format", constant(MEMORY_FORMAT, "contiguous_format"))
            if memory_format.text == "preserve_format" and like is None:
                message = "this result has no `like`, whose format it could preserve"
                raise Fault(self._fields["memory_format"], message, "add `like: ARGUMENT`")
        return TensorDescription(
            shape,
            self._option("dtype", dtype),
            self._option("device", device),
            strides=self._sizes("strides", INTS) if "strides" in self._fields else None,
            memory_format=memory_format,
            preserved=like if memory_format else None,
            when=when,
            loop=loop,
        )

    def _check_keys(self, *, is_written: bool) -> None:
        refusals = {"value": "a tensor has no `value`"}
        if not self._result.type.is_list:
            refusals["for"] = "only a list of tensors can have `for`"
        if is_written:
            refusals["when"] = "a written argument is always returned, so it cannot have `when`"
        if "memory_format" in self._fields:
            refusals["strides"] = "`memory_format` gives this result's strides already"
        for key, message in refusals.items():
            if key in self._fields:
                raise Fault(key_of(self._fields[key]), message, "remove it")

    def _reader(self, key: str) -> ExpressionReader:
        return ExpressionReader(Source(self._fields[key]), self._names)

    def _loop(self) -> Loop | None:
        if "for" not in self._fields:
            return None
        node = self._fields["for"]
        help = "write `for: x in parts` or `for: i in range(n)`"
        try:
            source = Source(node, before="(0 for ")
        except Fault as fault:
            fault.help = fault.help or help
            raise
        if not isinstance(source.tree, ast.GeneratorExp):
            raise Fault(node, "expected `NAME in LIST`", help)
        clauses = source.tree.generators
        ExpressionReader(source, dict(self._names)).whole(clauses[0].iter)  # Applies the limits.
        return ExpressionReader(source, self._names).loop(clauses)

    def _condition(self) -> Expression | None:
        if "when" not in self._fields:
            return None
        reader = self._reader("when")
        return reader.whole(reader.source.tree, BOOL)

    def _sizes(self, key: str, *types: str) -> Expression:
        """Returns a list that is written as one expression, or as a YAML list of them."""
        node = self._fields[key]
        if not isinstance(node.value, list):
            reader = self._reader(key)
            return reader.whole(reader.source.tree, *types)
        if len(node.value) > _MOST_SIZES:
            raise Fault(key_of(node), f"a tensor has at most {_MOST_SIZES} dimensions")
        lists = []
        for item in node.value:
            source = Source(item, before="[", after="]")
            lists.append(ExpressionReader(source, self._names).whole(source.tree, *types))
        return list_of([size for each in lists for size in (each.operands if each.operation == "list" else [each])])

    def _option(self, key: str, default: Expression) -> Expression:
        """Returns a dtype, device or memory format. As in PyTorch, an optional one that is None means the default."""
        if key not in self._fields:
            return default
        reader = self._reader(key)
        source = reader.source
        optional = reader.optional(source.tree)
        if optional.type == f"{default.type}?":
            return _or_else(optional, source.text_of(source.tree), default)
        return reader.whole(source.tree, default.type)
