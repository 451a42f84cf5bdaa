"""An operator library, and the kernels that are generated for its operators although the YAML does not name them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.model.derivative import AUTOGRAD, AutogradKernel, DifferentiabilityInfo, takes_formulas
from torchgen_lib.model.dispatch import EXPLICIT, META
from torchgen_lib.model.functionalization import MutationKernel
from torchgen_lib.model.operator import RANDOM_TAG, Forms, NativeFunction, OperatorSet
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.schema import SchemaKind
from torchgen_lib.model.types import TENSOR
from torchgen_lib.model.ufunc import DTYPE_CLASSES, UfuncInnerLoop

Derivatives = Mapping[NativeFunction, Sequence[DifferentiabilityInfo]]
"""The entries of the derivatives files: for each operator that they name, one for each dispatch key."""


class Library(NamedTuple):
    """The operators and derivatives that a library's YAML files declare."""

    namespace: str
    files: Mapping[str, OperatorSet]
    """The operators of each file, by the file's stem: its name without the folder and the extension."""
    derivatives: Derivatives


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


ShapeKernel = PointwiseShape | WrittenShape
"""A generated Meta kernel. Unlike a structured operator's meta function, it takes symbolic sizes."""


class BatchKernel(NamedTuple):
    """An operator's kernel for vmap."""

    function: NativeFunction
    rule: str | None
    """The batch rule that the YAML names. If it is None, the operator is pointwise and its rule is generated."""


def first_form(forms: Forms) -> NativeFunction:
    """Returns the first form of a family, for a fact that all its forms share."""
    return next(iter(forms.values()))


def is_ufunc(registration: Registration) -> bool:
    """True for a ufunc's meta function, CPU kernel or CUDA kernel, all of which are generated."""
    group = registration.group
    if group is None or not group.out.ufunc_inner_loop:
        return False
    return registration.key in ("CPU", "CUDA", META)


def integers_become_float(loops: Sequence[UfuncInnerLoop]) -> bool:
    """True if a ufunc converts integer inputs to float, because it has a loop for float and none for an integer."""
    dtypes: set[str] = set()
    for loop in loops:
        dtypes.update(loop.dtypes)
    return "Float" in dtypes and dtypes.isdisjoint(("Bool", *DTYPE_CLASSES["Integral"]))


def is_only_an_effect(f: NativeFunction) -> bool:
    """True if the operator returns and writes nothing, so that it can only be called for its side effects."""
    return not f.func.returns and not f.func.mutations


def is_composite_effect(f: NativeFunction) -> bool:
    """True if the operator has only side effects, and its only kernel is CompositeExplicitAutograd.

    That kernel gets the tensors as the caller passed them, like the kernel of an operator that decomposes.
    """
    return is_only_an_effect(f) and f.dispatch_keys == (EXPLICIT,)


def returns_untraceable_values(f: NativeFunction) -> bool:
    """True if the operator returns a plain value, such as a float, that tracing with fake tensors may get wrong.

    A Meta kernel cannot know a value that depends on the data, and an operator with no arguments reads some state.
    """
    if META not in f.dispatch_keys and f.func.arguments:
        return False
    return any(r.type.base not in ("Tensor", "SymInt", "SymBool") for r in f.func.returns)


def draws_random_numbers(f: NativeFunction) -> bool:
    """True if the operator's own kernel draws random numbers. A composite is checked through what it calls."""
    return RANDOM_TAG in f.tags and not f.decomposes and not f.manual_kernel_registration


def _registered_forms(forms: Forms) -> list[NativeFunction]:
    """Returns the forms whose kernels the generated code registers."""
    return [f for f in forms.values() if not f.manual_kernel_registration]


def _pure_form(forms: Forms) -> NativeFunction | None:
    """Returns the form that writes no argument, if the family has one."""
    f = forms.get(SchemaKind.functional)
    if f is None or f.func.mutations:
        return None
    return f


def _is_pointwise(forms: Forms) -> bool:
    """True if a form has the tag `pointwise`, and the family takes and returns single tensors, not lists."""
    if not any("pointwise" in f.tags for f in forms.values()):
        return False
    func = first_form(forms).func
    if not func.tensors or any(a.type.is_list for a in func.tensors):
        return False
    return all(r.type == TENSOR for r in func.returns)


def shape_kernels(forms: Forms) -> list[ShapeKernel]:
    """Returns the Meta kernels to generate for a family. A structured form that gets none runs its meta function."""
    is_pointwise = _is_pointwise(forms)
    kernels = []
    for f in _registered_forms(forms):
        kernel = _shape_kernel(f, forms, is_pointwise)
        if kernel is not None:
            kernels.append(kernel)
    return kernels


def _shape_kernel(f: NativeFunction, forms: Forms, is_pointwise: bool) -> ShapeKernel | None:
    if META in f.dispatch_keys:
        return None
    if is_only_an_effect(f):
        # Without a Meta kernel, a composite kernel would have its effect while the call is traced.
        return WrittenShape(f)
    if f.has_fallback:
        return None
    pure = _pure_form(forms)
    if f is pure and is_pointwise:
        loops = forms[SchemaKind.out].ufunc_inner_loop if SchemaKind.out in forms else ()
        return PointwiseShape(f, bool(loops), integers_become_float(loops))

    func = f.func
    if not func.mutations or not all(r.is_write for r in func.returns):
        return None
    returns_all_it_writes = func.kind is not SchemaKind.mutable and len(func.returns) == len(func.mutations)
    if pure and returns_all_it_writes and _knows_its_shapes(pure, is_pointwise):
        return WrittenShape(f, pure, casts=is_pointwise)
    if func.out or f.is_structured_variant:
        return None
    return WrittenShape(f)


def _knows_its_shapes(pure: NativeFunction, is_pointwise: bool) -> bool:
    """True if a functional form gives its results' shapes on the Meta key, without calling a form that writes."""
    if pure.generated:
        return False
    return is_pointwise or pure.has_fallback or META in pure.dispatch_keys


def batch_kernels(forms: Forms) -> list[BatchKernel]:
    """Returns a family's kernels for vmap: for the forms that name a batch rule, and for pointwise ones."""
    is_pointwise = _is_pointwise(forms)
    kernels = []
    for f in _registered_forms(forms):
        gets_pointwise_rule = is_pointwise and not f.decomposes and not f.func.out
        if f.vmap or gets_pointwise_rule:
            kernels.append(BatchKernel(f, f.vmap))
    return kernels


def _is_auto_functionalized(f: NativeFunction) -> bool:
    """True if we leave it to `torch.compile` to functionalize this mutating operator, with no kernel of ours."""
    if draws_random_numbers(f) and f.func.kind is not SchemaKind.functional:
        # PyTorch's functionalized call hides the random tag, so activation checkpointing would draw other numbers.
        return False
    return "inplace" in f.tags or all(r.type == TENSOR and not r.annotation for r in f.func.returns)


def needing_functionalization(forms: Forms) -> list[NativeFunction]:
    """Returns the forms that need a kernel on the Functionalize key, because the YAML asks or PyTorch cannot do it."""
    pure = _pure_form(forms)
    family_asks = pure is not None and pure.functionalize
    needing = []
    for f in _registered_forms(forms):
        if not f.func.mutations or f.decomposes:
            continue
        if family_asks or f.functionalize or not _is_auto_functionalized(f):
            needing.append(f)
    return needing


def mutation_kernels(forms: Forms) -> list[MutationKernel]:
    """Returns a family's kernels on the Functionalize key, each of which calls the form that writes nothing."""
    pure = _pure_form(forms)
    if pure is None:
        return []
    return [MutationKernel(f, pure) for f in needing_functionalization(forms)]


def schema_tags(f: NativeFunction, functionalized: Collection[NativeFunction]) -> tuple[str, ...]:
    """Returns the tags to register with the operator's schema: its own tags, keeping `out` only where it is needed.

    The tag `out` lets PyTorch functionalize an out= form that has no functional one. On any other out= form, it makes
    Inductor call that form in place of the functional one, with the wrong arguments.
    """
    if "out" in f.tags and (f in functionalized or f.decomposes):
        return tuple(tag for tag in f.tags if tag != "out")
    return f.tags


def autograd_kernels(forms: Forms, derivatives: Derivatives) -> list[AutogradKernel]:
    """Returns a family's autograd kernels, one for each form and autograd key.

    A form with no entry in `derivatives` uses another form's. With no entry at all, its backward raises an error.
    """
    family_entries = _first_entries(forms, derivatives)
    kernels = []
    for f in _registered_forms(forms):
        if not _needs_autograd_kernel(f):
            continue
        info_by_key = {AUTOGRAD: DifferentiabilityInfo.without_formulas(_main_form(forms))}
        for info in derivatives.get(f, family_entries):
            info_by_key[info.key] = info
        for info in info_by_key.values():
            kernels.append(AutogradKernel(f, info))
    return kernels


def _needs_autograd_kernel(f: NativeFunction) -> bool:
    if not f.func.tensors and not f.func.out:
        return False
    return takes_formulas(f) and not is_composite_effect(f)


def _first_entries(forms: Forms, derivatives: Derivatives) -> Sequence[DifferentiabilityInfo]:
    """Returns the entries of the first form that has any, in the order of `SchemaKind`."""
    for kind in SchemaKind:
        if kind in forms and forms[kind] in derivatives:
            return derivatives[forms[kind]]
    return ()


def _main_form(forms: Forms) -> NativeFunction:
    """Returns the family's first form that is not out=, or the out= form if there is no other."""
    for f in forms.values():
        if not f.func.out:
            return f
    return first_form(forms)
