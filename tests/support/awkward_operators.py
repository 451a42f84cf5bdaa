"""Operators that use the names, types and defaults which generated C++ is most likely to trip over."""

import itertools
import re

from torchgen_lib.model.types import BASE_TYPES

_NOT_CODE = re.compile(r'//.*|/\*.*?\*/|"(?:\\.|[^"\\])*"|^\s*#.*', re.M)
# A parameter cannot hide a member, a qualified name or a namespace.
_UNQUALIFIED = re.compile(r"(?<![\w.:])(?<!->)[A-Za-z_]\w*\b")
_OPTIONS = "ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None"
_CPU = "  dispatch: {CPU: F_cpu, CUDA: F_cuda}\n"

# `F` stands for the operator's name, and `ARGS` for the arguments under test.
COMMON_SHAPES = [
    "- func: F(Tensor self, ARGS) -> Tensor\n" + _CPU + "  autogen: F.out\n  tags: pointwise\n",
    "- func: F(Tensor self, Tensor(a!) state, ARGS) -> (Tensor, Tensor)\n" + _CPU + "  autogen: F_functional, F.out\n",
    "- func: F_(Tensor(a!) self, ARGS) -> Tensor(a!)\n" + _CPU + "  autogen: F, F.out\n",
    f"- func: F(SymInt[] extent, ARGS, *, {_OPTIONS}) -> Tensor\n" + _CPU + "  autogen: F.out\n",
    "- func: F(Tensor self, int axis, ARGS) -> Tensor\n  structured_delegate: F.out\n"
    "- func: F.out(Tensor self, int axis, ARGS, *, Tensor(a!) out) -> Tensor(a!)\n"
    "  structured: True\n  precomputed: [axis -> int wrapped]\n" + _CPU,
]
LIBRARY_SHAPES = [
    *COMMON_SHAPES,
    "- func: F(Tensor self, ARGS) -> (Tensor, Tensor)\n" + _CPU + "  vmap: F_rule\n",
    "- func: F(Tensor self, ARGS) -> Tensor\n  ufunc_inner_loop: loop (Float, Half)\n",
]
ATEN_SHAPES = [
    *COMMON_SHAPES,
    "- func: F(Tensor self, ARGS) -> Tensor\n  variants: function, method\n",
    "- func: F(Tensor(a) self, ARGS) -> Tensor(a)\n  dispatch: {CompositeExplicitAutograd: F}\n"
    "- func: F_copy(Tensor self, ARGS) -> Tensor\n  tags: view_copy\n  autogen: F_copy.out\n"
    "  dispatch: {CompositeExplicitAutogradNonFunctional: F_copy}\n",
    "- func: F(Tensor(a -> *) self, ARGS) -> Tensor(a)[]\n  dispatch: {CompositeExplicitAutograd: F}\n"
    "- func: F_copy(Tensor self, ARGS) -> Tensor[]\n  tags: view_copy\n  autogen: F_copy.out\n"
    "  dispatch: {CompositeExplicitAutogradNonFunctional: F_copy}\n",
]

SUFFIXES = ["", "?", "[]", "[2]", "[]?", "[2]?", "?[]", "[][]", "?[]?"]
TYPES = [base + suffix for base in BASE_TYPES for suffix in SUFFIXES]
VALUES = ["0", "-3", "0.5", "1e-05", "True", "Mean", "long", "strided", "contiguous_format", "'a'"]
DEFAULTS = ["None", "[]", *VALUES, *(f"[{value}]" for value in VALUES), *(f"[{value},{value}]" for value in VALUES)]


def entry(shape, name, arguments):
    return re.sub(r"\bF(?=\b|_)", name, shape).replace("ARGS", ", ".join(arguments))


def unqualified_names(code):
    return set(_UNQUALIFIED.findall(_NOT_CODE.sub(" ", code)))


def chunks(items, size):
    items = iter(items)
    return iter(lambda: list(itertools.islice(items, size)), [])
