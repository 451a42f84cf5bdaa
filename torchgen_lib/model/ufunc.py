"""The inner loops of a pointwise operator."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

UFUNC_DISPATCH_KEYS = ("CPU", "CUDA")
LOOP_KINDS = (
    "Generic",
    "ScalarOnly",
    "CPUScalar",
    "CPUVector",
    "CUDAFunctor",
    "CUDAFunctorOnSelf",
    "CUDAFunctorOnOther",
)

_INTEGRAL = ("Byte", "Char", "Short", "Int", "Long")
_FLOATING = ("Float", "Double")
_COMPLEX = ("ComplexFloat", "ComplexDouble")
_FLOAT8 = tuple(f"Float8_{layout}" for layout in ("e5m2", "e5m2fnuz", "e4m3fn", "e4m3fnuz", "e8m0fnu", "e5m3fnu"))
DTYPES = ("Bool", *_INTEGRAL, "Half", "BFloat16", *_FLOATING, "ComplexHalf", *_COMPLEX, *_FLOAT8)
DTYPE_CLASSES: Mapping[str, tuple[str, ...]] = {
    "Integral": _INTEGRAL,
    "Floating": _FLOATING,
    "Complex": _COMPLEX,
    "All": _INTEGRAL + _FLOATING,
    "AllAndComplex": _INTEGRAL + _FLOATING + _COMPLEX,
    "FloatingAndComplex": _FLOATING + _COMPLEX,
}


class UfuncInnerLoop(NamedTuple):
    """One line of `ufunc_inner_loop`: `Generic: add (Floating, Half)`."""

    kind: str
    name: str
    dtypes: tuple[str, ...]


def loop_for(loops: Iterable[UfuncInnerLoop], dtype: str, *kinds: str) -> UfuncInnerLoop | None:
    """The loop that serves `dtype`, of the first of `kinds` that has one."""
    serving = {loop.kind: loop for loop in loops if dtype in loop.dtypes}
    return next((serving[kind] for kind in kinds if kind in serving), None)
