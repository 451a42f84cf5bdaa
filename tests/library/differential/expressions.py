"""Random element-wise expressions, with their derivatives.

`text`, `gradients` and `tangent` use only what reads the same in Python and in ATen's C++.
"""

from typing import NamedTuple


class Expression(NamedTuple):
    kind: str
    operands: tuple = ()
    name: str = ""


# The derivative of each function of one operand, `{0}`.
_SLOPES = {
    "sin": "{0}.cos()",
    "cos": "(-{0}.sin())",
    "tanh": "(1 - {0}.tanh() * {0}.tanh())",
    "sigmoid": "({0}.sigmoid() * (1 - {0}.sigmoid()))",
}
_TEXTS = {
    **{function: f"{{0}}.{function}()" for function in (*_SLOPES, "conj", "abs")},
    "add": "({0} + {1})",
    "subtract": "({0} - {1})",
    "multiply": "({0} * {1})",
    "scale": "({0} * {name})",
    "shift": "({0} + {name})",
    "select": "{0}.where({name} > 0, {1})",
}
_UFUNC_TEXTS = {
    **_TEXTS,
    **{function: f"{function}({{0}})" for function in (*_SLOPES, "abs")},
    "select": "where({name} > 0, {0}, {1})",
}
_BINARY = ("add", "subtract", "multiply", "select")
REAL = (*_SLOPES, *_BINARY, "multiply", "scale", "shift")
# `conj` and `abs` are not holomorphic.
COMPLEX = ("sin", "add", "subtract", "multiply", "scale", "shift", "conj", "abs")


def variable(name):
    return Expression("variable", name=name)


def random_expression(random, tensors, numbers, kinds):
    """Reads every tensor, so that it has their broadcast shape."""

    def grow(depth):
        if depth == 0:
            return variable(random.choice(tensors))
        kind = random.choice(kinds)
        operands = tuple(grow(random.randrange(depth)) for _ in range(2 if kind in _BINARY else 1))
        name = random.choice(tensors if kind == "select" else [*numbers, "0.5", "2"])
        return Expression(kind, operands, name)

    expression = grow(2)
    for name in tensors:
        expression = Expression(random.choice(("add", "subtract", "multiply")), (expression, variable(name)))
    return expression


def text(expression, templates=_TEXTS):
    if expression.kind == "variable":
        return expression.name
    operands = [text(operand, templates) for operand in expression.operands]
    return templates[expression.kind].format(*operands, name=expression.name)


def ufunc_text(expression):
    return text(expression, _UFUNC_TEXTS)


def gradients(expression, grad):
    """Yields each use of a tensor, with its share of the gradient."""
    kind, operands, name = expression
    if kind == "variable":
        yield name, grad
        return
    first, last = text(operands[0]), text(operands[-1])
    if kind in _SLOPES:
        shares = [f"({grad} * {_SLOPES[kind].format(first)}.conj())"]
    else:
        shares = {
            "conj": [f"{grad}.conj()"],
            "abs": [f"(({grad} + {grad}.conj()) / 2 * {first}.sgn())"],
            "add": [grad, grad],
            "subtract": [grad, f"(-{grad})"],
            "multiply": [f"({grad} * {last}.conj())", f"({grad} * {first}.conj())"],
            "scale": [f"({grad} * {name})"],
            "shift": [grad],
            "select": [f"({grad} * ({name} > 0))", f"({grad} * ({name} <= 0))"],
        }[kind]
    for operand, share in zip(operands, shares, strict=True):
        yield from gradients(operand, share)


def tangent(expression):
    kind, operands, name = expression
    if kind == "variable":
        return f"{name}_t"
    first, last = text(operands[0]), text(operands[-1])
    first_t, last_t = tangent(operands[0]), tangent(operands[-1])
    if kind in _SLOPES:
        return f"({first_t} * {_SLOPES[kind].format(first)})"
    if kind == "abs":
        return f"(({first_t} * {first}.sgn().conj() + {first_t}.conj() * {first}.sgn()) / 2)"
    if kind == "multiply":
        return f"({first_t} * {last} + {first} * {last_t})"
    if kind == "shift":
        return first_t
    return _TEXTS[kind].format(first_t, last_t, name=name)


def random_integer_expression(random, tensors, depth=3):
    """A ufunc's text, and the Python that computes it on int64 tensors. No value is too large for an `int`."""
    if depth == 0:
        name = random.choice(tensors)
        return name, name
    operands = [random_integer_expression(random, tensors, random.randrange(depth)) for _ in range(2)]
    cpp, python = random.choice(
        [
            ("({0} + {1})", "({0} + {1})"),
            ("({0} - {1})", "({0} - {1})"),
            ("({0} * 3 + {1})", "({0} * 3 + {1})"),
            ("minimum({0} + {1}, 100)", "({0} + {1}).clamp(max=100)"),
            ("maximum({0}, {1})", "{0}.maximum({1})"),
            ("(({0} + {1}) / 2)", "({0} + {1}).div(2, rounding_mode='trunc')"),
            ("({0} / (abs({1}) + 1))", "{0}.div({1}.abs() + 1, rounding_mode='trunc')"),
            ("(({0} > 9) + ({1} >= 9))", "(({0} > 9).long() + ({1} >= 9).long())"),
            ("where({0} < {1}, {0}, 7)", "{0}.where({0} < {1}, 7)"),
        ]
    )
    return cpp.format(operands[0][0], operands[1][0]), python.format(operands[0][1], operands[1][1])
