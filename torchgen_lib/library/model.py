"""An operator library, and the kernels that its operators get without asking."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.model.derivative import AUTOGRAD, AutogradKernel, DifferentiabilityInfo, takes_formulas
from torchgen_lib.model.dispatch import EXPLICIT, META
from torchgen_lib.model.functionalization import MutationKernel
from torchgen_lib.model.operator import Forms, NativeFunction, OperatorSet
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.schema import SchemaKind
from torchgen_lib.model.types import TENSOR
from torchgen_lib.model.ufunc import DTYPE_CLASSES, UfuncInnerLoop

RANDOM_TAG = "nondeterministic_seeded"

Derivatives = Mapping[NativeFunction, Sequence[DifferentiabilityInfo]]


class Library(NamedTuple):
    namespace: str
    files: Mapping[str, OperatorSet]
    """By the stem of each file's name."""
    derivatives: Derivatives


class PointwiseShape(NamedTuple):
    """The Meta kernel of a functional pointwise operator."""

    function: NativeFunction
    is_ufunc: bool
    """A ufunc follows TensorIterator's rules. Any other kernel is asked what it gives."""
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


def is_ufunc(registration: Registration) -> bool:
    """A ufunc's meta function and its CPU and CUDA kernels are generated."""
    group = registration.group
    return bool(group and group.out.ufunc_inner_loop) and registration.key in ("CPU", "CUDA", META)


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


def is_only_an_effect(f: NativeFunction) -> bool:
    """True if the operator returns and writes nothing, so that it can only be called for its side effects."""
    return not f.func.returns and not f.func.mutations


def is_composite_effect(f: NativeFunction) -> bool:
    """Its one kernel gets the tensors as the caller passed them, as one that decomposes does."""
    return is_only_an_effect(f) and f.dispatch_keys == (EXPLICIT,)


def returns_untraceable_values(f: NativeFunction) -> bool:
    """True if it returns something besides tensors and sizes that a call with fake tensors may get wrong.

    A Meta kernel cannot know a value that depends on the data, and an operator with no arguments reads some state.
    """
    is_opaque = META in f.dispatch_keys or not f.func.arguments
    return is_opaque and any(r.type.base not in ("Tensor", "SymInt", "SymBool") for r in f.func.returns)


def shape_kernels(forms: Forms) -> Iterator[PointwiseShape | WrittenShape]:
    """Those that take symbolic sizes. A structured form that has none here gets its meta function."""
    pointwise = _is_pointwise(forms)
    pure = _pure_form(forms)
    has_shapes = pure and not pure.generated and (pointwise or pure.has_fallback or META in pure.dispatch_keys)
    for f in filter(_is_generated_for, forms.values()):
        if META in f.dispatch_keys:
            continue
        if is_only_an_effect(f):
            # A composite kernel would have its effect while the call is traced.
            yield WrittenShape(f, None, False)
        elif f.has_fallback:
            continue
        elif f is pure and pointwise:
            loops = ufunc_loops(forms)
            yield PointwiseShape(f, bool(loops), integers_become_float(loops))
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
    """True if the operator's own kernel draws random numbers. A composite is checked through what it calls."""
    return RANDOM_TAG in f.tags and not f.decomposes and _is_generated_for(f)


def _is_auto_functionalized(f: NativeFunction) -> bool:
    """Whether `torch.compile` should functionalize an operator that writes, with no kernel to say how."""
    if draws_random_numbers(f) and f.func.kind is not SchemaKind.functional:
        # PyTorch's form hides the tag, so activation checkpointing would repeat the call with other numbers.
        return False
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


def autograd_kernels(forms: Forms, derivatives: Derivatives) -> Iterator[AutogradKernel]:
    """A form with no entry of its own uses another form's."""
    shared = next((derivatives[forms[kind]] for kind in SchemaKind if forms.get(kind) in derivatives), ())
    first = next((f for f in forms.values() if not f.func.out), next(iter(forms.values())))
    for f in filter(_is_generated_for, forms.values()):
        if takes_formulas(f) and (f.func.tensors or f.func.out) and not is_composite_effect(f):
            by_key = {AUTOGRAD: DifferentiabilityInfo.without_formulas(first)}
            by_key.update({info.key: info for info in derivatives.get(f, shared)})
            yield from (AutogradKernel(f, info) for info in by_key.values())
