"""An operator library, and the kernels that its operators get without asking."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.model.derivative import AUTOGRAD, AutogradKernel, DifferentiabilityInfo
from torchgen_lib.model.dispatch import IMPLICIT, IMPLICIT_NESTED, META
from torchgen_lib.model.functionalization import MutationKernel
from torchgen_lib.model.operator import Forms, NativeFunction, OperatorSet
from torchgen_lib.model.schema import SchemaKind
from torchgen_lib.model.types import TENSOR
from torchgen_lib.model.ufunc import DTYPE_CLASSES, UfuncInnerLoop

Derivatives = Mapping[NativeFunction, Sequence[DifferentiabilityInfo]]


class Library(NamedTuple):
    namespace: str
    files: Mapping[str, OperatorSet]
    """By the stem of each file's name."""
    derivatives: Derivatives


class PointwiseShape(NamedTuple):
    """The Meta kernel of a functional pointwise operator."""

    function: NativeFunction
    integers_become_float: bool


class WrittenShape(NamedTuple):
    """The Meta kernel of an operator that returns only what it writes. `functional` says what it would write."""

    function: NativeFunction
    functional: NativeFunction | None
    casts: bool


class BatchKernel(NamedTuple):
    function: NativeFunction
    rule: str | None
    """The function that the YAML names. With none, the operator is pointwise."""


def ufunc_loops(forms: Forms) -> tuple[UfuncInnerLoop, ...]:
    return forms[SchemaKind.out].ufunc_inner_loop if SchemaKind.out in forms else ()


def integers_become_float(loops: Sequence[UfuncInnerLoop]) -> bool:
    served = {dtype for loop in loops for dtype in loop.dtypes}
    return "Float" in served and served.isdisjoint(("Bool", *DTYPE_CLASSES["Integral"]))


def _is_pointwise(forms: Forms) -> bool:
    func = next(iter(forms.values())).func
    plain = all(not a.type.is_list for a in func.tensors) and all(r.type == TENSOR for r in func.returns)
    return plain and bool(func.tensors) and any("pointwise" in f.tags for f in forms.values())


def _pure_form(forms: Forms) -> NativeFunction | None:
    f = forms.get(SchemaKind.functional)
    return f if f and not f.func.mutations else None


def _is_generated_for(f: NativeFunction) -> bool:
    return not f.manual_kernel_registration


def shape_kernels(forms: Forms) -> Iterator[PointwiseShape | WrittenShape]:
    """Those that take symbolic sizes. A structured form that has none here gets its meta function."""
    pointwise = _is_pointwise(forms)
    pure = _pure_form(forms)
    has_shapes = pure and not pure.generated and (pointwise or pure.has_fallback or META in pure.dispatch_keys)
    for f in filter(_is_generated_for, forms.values()):
        if META in f.dispatch_keys or f.has_fallback:
            continue
        if f is pure and pointwise:
            yield PointwiseShape(f, integers_become_float(ufunc_loops(forms)))
        elif f.func.mutations and all(r.is_write for r in f.func.returns):
            if has_shapes and f.func.kind is not SchemaKind.mutable and len(f.func.returns) == len(f.func.mutations):
                yield WrittenShape(f, pure, pointwise)
            elif not f.func.out and not f.is_structured_variant:
                yield WrittenShape(f, None, False)


def batch_kernels(forms: Forms) -> Iterator[BatchKernel]:
    for f in filter(_is_generated_for, forms.values()):
        if f.vmap or (_is_pointwise(forms) and not f.decomposes and not f.func.out):
            yield BatchKernel(f, f.vmap)


def draws_random_numbers(f: NativeFunction) -> bool:
    """And not by way of other operators, which would see to vmap's `randomness` themselves."""
    return "nondeterministic_seeded" in f.tags and not f.decomposes and _is_generated_for(f)


def _is_auto_functionalized(f: NativeFunction) -> bool:
    """Whether `torch.compile` should functionalize an operator that writes, with no kernel to say how."""
    return "inplace" in f.tags or all(r.type == TENSOR and not r.annotation for r in f.func.returns)


def needing_functionalization(forms: Forms) -> list[NativeFunction]:
    pure = _pure_form(forms)
    asked = bool(pure and pure.functionalize)
    writing = [f for f in forms.values() if f.func.mutations and not f.decomposes and _is_generated_for(f)]
    return [f for f in writing if asked or f.functionalize or not _is_auto_functionalized(f)]


def mutation_kernels(forms: Forms) -> list[MutationKernel]:
    pure = _pure_form(forms)
    return [MutationKernel(f, pure) for f in needing_functionalization(forms)] if pure else []


def schema_tags(f: NativeFunction, functionalized: Collection[NativeFunction]) -> tuple[str, ...]:
    """The tag `out` lets PyTorch functionalize an out= form that has no functional one.

    On any other, it makes Inductor call the out= form in place of the functional one, with the wrong arguments.
    """
    return tuple([tag for tag in f.tags if tag != "out" or not (f in functionalized or f.decomposes)])


def takes_formulas(f: NativeFunction) -> bool:
    """An operator whose only kernel calls other operators gets its derivative from them."""
    return f.is_structured_variant or not {IMPLICIT, IMPLICIT_NESTED}.issuperset(f.dispatch_keys) or not f.dispatch_keys


def autograd_kernels(forms: Forms, derivatives: Derivatives) -> Iterator[AutogradKernel]:
    """A form with no entry of its own uses another form's."""
    shared = next((derivatives[forms[kind]] for kind in SchemaKind if forms.get(kind) in derivatives), ())
    first = next((f for f in forms.values() if not f.func.out), next(iter(forms.values())))
    for f in filter(_is_generated_for, forms.values()):
        if takes_formulas(f) and (f.func.tensors or f.func.out):
            by_key = {AUTOGRAD: DifferentiabilityInfo.without_formulas(first)}
            by_key.update({info.key: info for info in derivatives.get(f, shared)})
            yield from (AutogradKernel(f, info) for info in by_key.values())
