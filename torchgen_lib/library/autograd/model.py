"""Decides which of a library's operators get an autograd kernel, and with which formulas."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.emit.autograd_call import VERSION_KEY
from torchgen_lib.library.model import (
    Derivatives,
    first_form,
    is_composite_effect,
    registered_forms,
)
from torchgen_lib.model.derivative import (
    AUTOGRAD,
    AutogradKernel,
    DifferentiabilityInfo,
    has_own_autograd_kernel,
    outputs_of,
    takes_formulas,
)
from torchgen_lib.model.operator import Forms, NativeFunction
from torchgen_lib.model.schema import SchemaKind
from torchgen_lib.model.types import TENSOR


def autograd_kernels(forms: Forms, derivatives: Derivatives) -> list[AutogradKernel]:
    """Returns a family's autograd kernels, one for each form and autograd key, and those for ADInplaceOrView.

    A form with no entry in `derivatives` uses another form's. With no entry at all, its backward raises an error.
    """
    kernels = []
    for f in registered_forms(forms):
        if not takes_formulas(f) or is_composite_effect(f):
            continue
        # The library's own kernel on Autograd serves every device.
        if (f.func.tensor_holders or f.func.out) and not has_own_autograd_kernel(f, AUTOGRAD):
            for info in _entries_by_key(f, forms, derivatives).values():
                if not has_own_autograd_kernel(f, info.key):
                    kernels.append(AutogradKernel(f, info))
        if _has_aliases(f) or may_skip_autograd(f):
            kernels.append(AutogradKernel(f, DifferentiabilityInfo.without_formulas(f, VERSION_KEY)))
    return kernels


def may_skip_autograd(f: NativeFunction) -> bool:
    """True if a call may have tensors only inside containers, where the dispatcher does not look for their keys."""
    return bool(f.func.hidden_tensors) and not any(a.type == TENSOR for a in f.func.arguments)


def _has_aliases(f: NativeFunction) -> bool:
    """True if the operator writes an argument or returns a view of one."""
    return any(output.written or output.viewed for output in outputs_of(f))


def _entries_by_key(f: NativeFunction, forms: Forms, derivatives: Derivatives) -> dict[str, DifferentiabilityInfo]:
    """Returns the entries that serve one form. The one for `Autograd` may have no formulas."""
    main = _main_form(forms)
    entries = {AUTOGRAD: DifferentiabilityInfo.without_formulas(main if _have_same_outputs(f, main) else f)}
    for info in derivatives.get(f, _first_entries(forms, derivatives)):
        if _have_same_outputs(f, info.function):
            entries[info.key] = info
    return entries


def _have_same_outputs(first: NativeFunction, second: NativeFunction) -> bool:
    """True for two forms of an operation, unless one returns an optional argument, which the other splits in two."""
    return first is second or not any(output.stands_for for output in outputs_of(first) + outputs_of(second))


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
