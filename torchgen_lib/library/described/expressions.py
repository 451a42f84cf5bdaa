"""Turns Python's syntax tree into a typed `Expression`, and refuses what a description cannot say."""

from __future__ import annotations

import ast
import math
from collections.abc import Mapping, Sequence

from torchgen_lib.library.described import arithmetic, calls
from torchgen_lib.library.described.syntax import DEEPEST_NESTING, TOO_DEEP, WRITE_A_META_KERNEL, Source
from torchgen_lib.library.described.typing_rules import (
    Misuse,
    as_type,
    conditional,
    is_given,
    item_type,
    noun,
    unwrapped,
)
from torchgen_lib.model.results import (
    BOOL,
    DEVICE,
    DEVICES,
    DTYPE,
    DTYPES,
    FLOAT,
    INT,
    INTS,
    MEMORY_FORMAT,
    MEMORY_FORMATS,
    SIZE,
    SIZES,
    STR,
    Expression,
    Loop,
    constant,
)
from torchgen_lib.support.diagnostics import did_you_mean

MOST_OPERATIONS = 2000
_LARGEST_INTEGER = 2**62 - 1
_CONSTANTS = {
    **{name: constant(DTYPE, name) for name in DTYPES},
    **{name: constant(MEMORY_FORMAT, name) for name in MEMORY_FORMATS},
    **{name: constant(DEVICE, name) for name in DEVICES},
}


class ExpressionReader:
    """Reads the expression of one `Source`. `names` has the arguments and variables, and gains those of `:=`."""

    def __init__(self, source: Source, names: dict[str, Expression]) -> None:
        self.source = source
        self._names = names
        self._depth = 0

    def whole(self, part: ast.expr, *types: str) -> Expression:
        """Returns an expression that is not part of another. It must have one of the `types`, if any are given."""
        expression = self.typed(part, *types) if types else self.value(part)
        # `a < b < c` and `a in (b, c)` repeat an operand, so an expression can be far larger than its text.
        level = [expression]
        operations = 0
        for _ in range(2 * DEEPEST_NESTING):
            level = [operand for each in level for operand in each.operands]
            operations += len(level)
            if operations > MOST_OPERATIONS:
                message = f"this expression has more than {MOST_OPERATIONS} operations"
                raise self.source.fault(part, message, WRITE_A_META_KERNEL)
        if level:
            raise self.source.fault(part, TOO_DEEP, WRITE_A_META_KERNEL)
        return expression

    def typed(self, part: ast.expr, *types: str) -> Expression:
        """Returns the expression as the first of the `types` that it can have."""
        if types == (BOOL,):
            return self.condition(part)
        try:
            return as_type(self.value(part), *types)
        except Misuse as misuse:
            raise self.source.fault(part, misuse.message, misuse.help) from None

    def value(self, part: ast.expr) -> Expression:
        """Returns the expression. If it is an optional, using it raises an error where it is None."""
        return unwrapped(self.optional(part), self.source.text_of(part))

    def optional(self, part: ast.expr) -> Expression:
        """Returns the expression, which may be an optional."""
        if self._depth == DEEPEST_NESTING:
            raise self.source.fault(part, TOO_DEEP, WRITE_A_META_KERNEL)
        self._depth += 1
        try:
            return self._read(part)
        except Misuse as misuse:
            raise self.source.fault(part, misuse.message, misuse.help) from None
        finally:
            self._depth -= 1

    def loop(self, clauses: Sequence[ast.comprehension]) -> Loop:
        """Returns the `for` of a comprehension, and adds its variable to the names."""
        clause = clauses[0]
        if len(clauses) > 1 or clause.ifs or clause.is_async or not isinstance(clause.target, ast.Name):
            message = "a `for` here has one variable, and no `if` or second `for`"
            raise self.source.fault(clause.target, message, "to use two lists, write `i in range(len(a))`")
        items = self.value(clause.iter)
        try:
            self._define(clause.target, item_type(items))
        except Misuse as misuse:
            raise self.source.fault(clause.iter, misuse.message, misuse.help) from None
        return Loop(clause.target.id, items)

    def _inner(self) -> ExpressionReader:
        """Returns a reader for a part that may not be evaluated, and whose names therefore end with it."""
        inner = ExpressionReader(self.source, dict(self._names))
        inner._depth = self._depth
        return inner

    def _read(self, part: ast.expr) -> Expression:
        match part:
            case ast.Constant(value):
                return _literal(value)
            case ast.Name(name):
                return self._name(name)
            case ast.Attribute(ast.Name("torch"), name) if "torch" not in self._names:
                return _constant_named(name, _CONSTANTS)
            case ast.Attribute():
                return calls.attribute(self, part)
            case ast.Call():
                return calls.call(self, part)
            case ast.List(items) | ast.Tuple(items):
                return arithmetic.list_of([self._item(item) for item in items])
            case ast.ListComp() | ast.GeneratorExp():
                inner = self._inner()
                loop = inner.loop(part.generators)
                item = inner.typed(part.elt, INT, BOOL)
                return Expression("for", f"{item.type}[]", (loop.items, item), loop.variable)
            case ast.Subscript(items, index):
                return self._subscript(self.value(items), index)
            case ast.UnaryOp(ast.Not(), operand):
                return Expression("not", BOOL, (self.condition(operand),))
            case ast.UnaryOp(operator, operand):
                return arithmetic.unary(operator, self.value(operand))
            case ast.BinOp(left, operator, right):
                return arithmetic.binary(operator, self.value(left), self.value(right))
            case ast.BoolOp(operator, operands):
                word = "and" if isinstance(operator, ast.And) else "or"
                return arithmetic.chain(word, [self.condition(operand) for operand in operands])
            case ast.Compare(first, operators, others):
                pairs = zip([first, *others], operators, others, strict=False)
                return arithmetic.chain("and", [self._comparison(*pair) for pair in pairs])
            case ast.IfExp(test, body, orelse):
                return conditional(self.condition(test), self._inner().value(body), self._inner().value(orelse))
            case ast.NamedExpr(target, value):
                size = self.typed(value, INT, SIZE)
                self._define(target, INT)
                return Expression(":=", SIZE, (size,), target.id)
        raise Misuse("a description cannot have this kind of expression")

    def condition(self, part: ast.expr) -> Expression:
        """Returns a bool. Python's truth of other values is refused, since it takes None and 0 alike."""
        expression = self.optional(part)
        text = self.source.text_of(part)
        if expression.type == f"{BOOL}?":
            return Expression("and", BOOL, (is_given(expression), unwrapped(expression, text)))
        if expression.type != BOOL:
            help = "compare it with something"
            if expression.type.endswith("?"):
                help = f"write `{text} is not None`, as in `{text} if {text} is not None else ...`"
            raise self.source.fault(part, f"expected a condition, not {noun(expression.type)}", help)
        return expression

    def _name(self, name: str) -> Expression:
        expression = self._names.get(name) or _constant_named(name, {**_CONSTANTS, **self._names})
        if not expression.type:
            help = "it can use tensors, numbers, bools, lists of those, strings, dtypes, devices and memory formats"
            raise Misuse(f"a description cannot use the argument '{name}', because of its type", help)
        return expression

    def _define(self, target: ast.Name, type: str) -> None:
        if target.id in self._names:
            raise self.source.fault(target, f"the name '{target.id}' is taken", "choose another")
        if not target.id.isascii() or "__" in target.id:
            raise self.source.fault(target, "a name here has ASCII letters, digits and single underscores")
        self._names[target.id] = Expression("variable", type, text=target.id)

    def _item(self, part: ast.expr) -> Expression:
        if isinstance(part, ast.Starred):
            return self.typed(part.value, INTS, SIZES)
        return self.typed(part, INT, SIZE)

    def _subscript(self, items: Expression, index: ast.expr) -> Expression:
        type = item_type(items)
        if not isinstance(index, ast.Slice):
            position = self.typed(index, INT)
            if items.operation == "shape":
                return Expression("size", INT, (*items.operands, position))
            return Expression("item", type, (items, position))
        if index.step:
            raise self.source.fault(index.step, "a slice here cannot have a step", "list the items, or use `range`")
        start = self.typed(index.lower, INT) if index.lower else constant(INT, 0)
        stop = self.typed(index.upper, INT) if index.upper else Expression("len", INT, (items,))
        return Expression("slice", items.type, (items, start, stop))

    def _comparison(self, left: ast.expr, operator: ast.cmpop, right: ast.expr) -> Expression:
        if isinstance(operator, (ast.Is, ast.IsNot)):
            if not isinstance(right, ast.Constant) or right.value is not None:
                raise Misuse("`is` can only compare with None", "write `==`")
            operand = self.optional(left)
            if not operand.type.endswith("?"):
                raise self.source.fault(left, "this is never None", "only an optional argument can be")
            test = Expression("is None", BOOL, (operand,))
        elif isinstance(operator, (ast.In, ast.NotIn)):
            if not isinstance(right, (ast.List, ast.Tuple, ast.Set)) or not right.elts:
                raise self.source.fault(right, "`in` needs its choices spelt out", "write `any(a == b for b in ...)`")
            operand = self.value(left)
            tests = [arithmetic.comparison(ast.Eq(), operand, self.value(choice)) for choice in right.elts]
            test = arithmetic.chain("or", tests)
        else:
            return arithmetic.comparison(operator, self.value(left), self.value(right))
        if isinstance(operator, (ast.IsNot, ast.NotIn)):
            return Expression("not", BOOL, (test,))
        return test


def _literal(value: object) -> Expression:
    if isinstance(value, bool):
        return constant(BOOL, value)
    if isinstance(value, int) and value <= _LARGEST_INTEGER:
        return constant(INT, value)
    if isinstance(value, float) and math.isfinite(value):
        return constant(FLOAT, value)
    if isinstance(value, (int, float)):
        raise Misuse("this number is too large")
    if isinstance(value, str) and value.isprintable():
        return constant(STR, value)
    if value is None:
        raise Misuse("None can only follow `is` or `is not`", "for a result that may be None, use `when`")
    raise Misuse("a description cannot have this constant")


def _constant_named(name: str, known: Mapping[str, Expression]) -> Expression:
    if name not in known:
        help = did_you_mean(name, known) or "a description can use the operator's arguments, and dtypes such as int64"
        raise Misuse(f"unknown name '{name}'", help)
    return known[name]
