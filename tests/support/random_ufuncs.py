"""Seeded ufuncs of random expressions, and the C++ that calls their functions one plain number at a time.

No expression has undefined behaviour or a transcendental function, so each has exactly one right value.
"""

import random
from typing import NamedTuple

# What the function computes in, for each dtype of a kind.
KINDS = {
    "floating": {"Float": "float", "Half": "float", "BFloat16": "float", "Double": "double"},
    "integral": {
        "Bool": "bool",
        "Byte": "uint8_t",
        "Char": "int8_t",
        "Short": "int16_t",
        "Int": "int32_t",
        "Long": "int64_t",
    },
    "complex": {"ComplexFloat": "c10::complex<float>", "ComplexDouble": "c10::complex<double>"},
}
_SCHEMA = "(Tensor self, Tensor other, Scalar s, float d, int n, bool flag) -> Tensor"
_PARAMETERS = "T a, T b, T s, double d, int64_t n, bool flag"


class Ufunc(NamedTuple):
    name: str
    types: dict[str, str]
    """The C++ type of each dtype."""
    body: str


# A grammar for each kind: {x} is any value, {t} one of type T, and {c} a condition. The first list has the leaves.
_CONDITIONS = (
    ["a > 0", "a >= 0", "a < b", "b > d", "a == b", "b != s", "a <= 0.1", "flag"],
    ["{x} < {x}", "{x} >= {x}", "{x} == {x}", "{x} != {x}", "{c} && {c}", "{c} || {c}", "!{c}"],
)
_REAL_OPERATIONS = [
    *("{x} + {x}", "{x} - {x}", "{x} * {x}", "{x} * {x} + {x}", "-{x}", "abs({x})", "{t}"),
    *("minimum({x}, {x})", "maximum({x}, {x})", "clamp({t}, {x}, {x})", "where({c}, {x}, {x})", "{c} ? {x} : {x}"),
    *("{x} * {c}", "({c} + {c}) / 2", "{c} - {c}", "floor({x})", "ceil({x})", "trunc({x})"),
]
_GRAMMARS = {
    "floating": {
        "x": (
            ["a", "a", "a", "b", "b", "b", "s", "d", "n", "2", "0.1", "0.1f", "T(3)", "-0.0f"],
            [*_REAL_OPERATIONS, "{x} / {t}", "{t} / {x}", "sqrt({x})", "rsqrt({t})", "fmod({x}, {t})"],
        ),
        "t": (["a", "b"], ["T({x})"]),
        "c": _CONDITIONS,
    },
    "integral": {
        "x": (
            ["a", "a", "a", "b", "b", "b", "s", "n", "2", "255", "-1", "T(3)"],
            [
                *_REAL_OPERATIONS,
                *("{x} / 3", "{x} % 7", "{x} / maximum({x}, 1)", "b > 0 ? fmod({x}, b) : {x}", "pow({x}, {t})"),
                *("{x} & {x}", "{x} ^ {x}", "{x} >> 2", "int64_t({x} % 1000 * 0.37)"),
            ],
        ),
        "t": (["a", "b"], ["T({x})"]),
        "c": _CONDITIONS,
    },
    "complex": {
        "x": (
            ["a", "a", "b", "b", "s", "T(2)", "T(0.1, -3)", "T(d)"],
            ["{x} + {x}", "{x} - {x}", "{x} * {x}", "{x} * {x} + {x}", "{x} / {x}", "-{x}", "where({c}, {x}, {x})"],
        ),
        "c": (["a.real() > 0", "b.imag() < d", "flag"], ["{x} == {x}", "{x}.real() < {x}.imag()"]),
    },
}


def _expression(rng, grammar, symbol, depth):
    leaves, operations = grammar[symbol]
    if depth == 0 or (depth < 3 and rng.random() < 0.2):
        return f"({rng.choice(leaves)})"
    first, *rest = rng.choice(operations).split("{")
    return "(" + first + "".join(_expression(rng, grammar, part[0], depth - 1) + part[2:] for part in rest) + ")"


def _function_of_a(rng, grammar, depth):
    while True:
        expression = _expression(rng, grammar, "x", depth)
        if expression.count("(a)") >= depth - 1:
            return expression


def random_ufuncs(seed, count):
    rng = random.Random(seed)
    ufuncs = []
    for number in range(count):
        kind = ["floating", "integral", "floating", "integral", "floating", "complex"][number % 6]
        types = dict(rng.sample(sorted(KINDS[kind].items()), 2 if kind == "complex" else 3))
        first, result = (_function_of_a(rng, _GRAMMARS[kind], depth) for depth in (2, 3))
        ufuncs.append(Ufunc(f"random_{number}", types, f"a = {first}; return {result} + b;"))
    return ufuncs


def operator_file(ufuncs):
    return "".join(f"- func: {u.name}{_SCHEMA}\n  ufunc_inner_loop: {u.name} ({', '.join(u.types)})\n" for u in ufuncs)


def header(ufuncs, namespace):
    functions = "".join(
        f"template <class T> C10_HOST_DEVICE T {u.name}({_PARAMETERS}) {{ {u.body} }}\n" for u in ufuncs
    )
    start = f"namespace {namespace}::ufunc {{\nusing namespace torchgen_lib::math;"
    # Random expressions give a compiler much to warn of, which it does not do in a system header.
    return f"#pragma once\n#pragma GCC system_header\n#include <torchgen_lib/ufunc.h>\n{start}\n{functions}}}\n"


def reference_source(ufuncs, namespace):
    """Returns C++ that defines `NAME_DTYPE(out, a, b, s, d, n, flag, count)` for ctypes. It goes after the header."""
    return "".join(
        f'extern "C" void {u.name}_{dtype}({type}* out, const {type}* a, const {type}* b, const {type}* s, double d,\n'
        "    int64_t n, bool flag, int64_t count) {\n"
        f"  for (int64_t i = 0; i < count; ++i) out[i] = {namespace}::ufunc::{u.name}(a[i], b[i], *s, d, n, flag);\n"
        "}\n"
        for u in ufuncs
        for dtype, type in u.types.items()
    )
