"""The inner loops of a ufunc, which is a pointwise operator whose kernels are generated around one C++ function."""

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
"""The keys that `ufunc_inner_loop` can have."""

_INTEGRAL = ("Byte", "Char", "Short", "Int", "Long")
_FLOATING = ("Float", "Double")
_COMPLEX = ("ComplexFloat", "ComplexDouble")
_FLOAT8 = tuple(f"Float8_{layout}" for layout in ("e5m2", "e5m2fnuz", "e4m3fn", "e4m3fnuz", "e8m0fnu", "e5m3fnu"))
DTYPES = ("Bool", *_INTEGRAL, "Half", "BFloat16", *_FLOATING, "ComplexHalf", *_COMPLEX, *_FLOAT8)
"""The dtypes that a loop can list, in the order in which generated code handles them."""
DTYPE_CLASSES: Mapping[str, tuple[str, ...]] = {
    "Integral": _INTEGRAL,
    "Floating": _FLOATING,
    "Complex": _COMPLEX,
    "All": _INTEGRAL + _FLOATING,
    "AllAndComplex": _INTEGRAL + _FLOATING + _COMPLEX,
    "FloatingAndComplex": _FLOATING + _COMPLEX,
}
"""The words with which a loop can list several dtypes at once."""


class UfuncInnerLoop(NamedTuple):
    """One line of `ufunc_inner_loop`, such as `Generic: add (Floating, Half)`."""

    kind: str
    """The line's key, which is one of `LOOP_KINDS`."""
    name: str
    """The name of the C++ function or functor."""
    dtypes: tuple[str, ...]
    """The dtypes that it serves, with a class such as `Floating` spelt out."""


def loop_for(loops: Iterable[UfuncInnerLoop], dtype: str, *kinds: str) -> UfuncInnerLoop | None:
    """Returns the loop for `dtype` whose kind comes first in `kinds`, or None if there is no such loop."""
    serving = {loop.kind: loop for loop in loops if dtype in loop.dtypes}
    for kind in kinds:
        if kind in serving:
            return serving[kind]
    return None
