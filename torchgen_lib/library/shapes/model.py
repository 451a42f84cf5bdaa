"""Decides which of a library's operators get a generated Meta kernel, and of which kind."""

from __future__ import annotations

from typing import NamedTuple

from torchgen_lib.library.model import (
    integers_become_float,
    is_only_an_effect,
    is_pointwise_family,
    pure_form,
    registered_forms,
)
from torchgen_lib.model.dispatch import META
from torchgen_lib.model.operator import Forms, NativeFunction
from torchgen_lib.model.schema import SchemaKind
from torchgen_lib.model.types import NONE


class PointwiseShape(NamedTuple):
    """The Meta kernel of a functional pointwise operator."""

    function: NativeFunction
    is_ufunc: bool
    """True if the result follows TensorIterator's rules. Otherwise the real kernel is run on a small sample."""
    integers_become_float: bool
    """True if integer inputs give a floating-point result, as for `torch.sin`."""


class WrittenShape(NamedTuple):
    """The Meta kernel of an operator that returns nothing, or only the arguments that it writes."""

    function: NativeFunction
    functional: NativeFunction | None = None
    """The form whose results the written arguments must fit. Without it, the kernel leaves them as they are."""
    casts: bool = False
    """True if a result may be cast to the written argument's dtype. Otherwise the two dtypes must be equal."""


class DescribedShape(NamedTuple):
    """The Meta kernel of an operator that has `results`."""

    function: NativeFunction


ShapeKernel = DescribedShape | PointwiseShape | WrittenShape
"""A generated Meta kernel. Unlike a structured operator's meta function, it takes symbolic sizes."""


def shape_kernels(forms: Forms) -> list[ShapeKernel]:
    """Returns the Meta kernels to generate for a family. A structured form that gets none runs its meta function."""
    is_pointwise = is_pointwise_family(forms)
    kernels = []
    for f in registered_forms(forms):
        kernel = _shape_kernel(f, forms, is_pointwise)
        if kernel is not None:
            kernels.append(kernel)
    return kernels


def _shape_kernel(f: NativeFunction, forms: Forms, is_pointwise: bool) -> ShapeKernel | None:
    if META in f.dispatch_keys:
        return None
    if f.results:
        return DescribedShape(f)
    if is_only_an_effect(f):
        # Without a Meta kernel, a composite kernel would have its effect while the call is traced.
        return WrittenShape(f)
    if f.has_fallback:
        return None
    pure = pure_form(forms)
    if f is pure and is_pointwise:
        loops = forms[SchemaKind.out].ufunc_inner_loop if SchemaKind.out in forms else ()
        return PointwiseShape(f, bool(loops), integers_become_float(loops))

    func = f.func
    if not func.mutations or any(r.type != NONE for r in func.new_results):
        return None
    is_a_form = func.kind in (SchemaKind.inplace, SchemaKind.out)
    returns_all_it_writes = is_a_form and len(func.returns) == len(func.mutations)
    if pure and returns_all_it_writes and _knows_its_shapes(pure, is_pointwise):
        return WrittenShape(f, pure, casts=is_pointwise)
    if func.out or f.is_structured_variant:
        return None
    return WrittenShape(f)


def _knows_its_shapes(pure: NativeFunction, is_pointwise: bool) -> bool:
    """True if a functional form gives its results' shapes on the Meta key, without calling a form that writes."""
    if pure.generated:
        return False
    return is_pointwise or bool(pure.results) or pure.has_fallback or META in pure.dispatch_keys
