"""Decides which of a library's operators get an autograd kernel, and with which formulas."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.library.model import (
    Derivatives,
    first_form,
    is_composite_effect,
    registered_forms,
)
from torchgen_lib.model.derivative import AUTOGRAD, AutogradKernel, DifferentiabilityInfo, takes_formulas
from torchgen_lib.model.operator import Forms, NativeFunction
from torchgen_lib.model.schema import SchemaKind


def autograd_kernels(forms: Forms, derivatives: Derivatives) -> list[AutogradKernel]:
    """Returns a family's autograd kernels, one for each form and autograd key.

    A form with no entry in `derivatives` uses another form's. With no entry at all, its backward raises an error.
    """
    family_entries = _first_entries(forms, derivatives)
    kernels = []
    for f in registered_forms(forms):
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
