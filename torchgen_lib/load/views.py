"""Finds view operators, and the copying and in-place operators that belong to each."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping

from torchgen_lib.load.entry import Entry
from torchgen_lib.load.families import Family, Signature
from torchgen_lib.load.yaml.node import Fault
from torchgen_lib.model.aten_exceptions import NOT_VIEWS
from torchgen_lib.model.dispatch import IMPLICIT
from torchgen_lib.model.operator import ATEN, NativeFunction, NativeFunctionsViewGroup
from torchgen_lib.model.schema import SchemaKind


def is_view(f: NativeFunction) -> bool:
    """True if the operator returns a view of an argument, or turns `self` into a view in place."""
    if "inplace_view" in f.tags:
        return (f.namespace, f.func.name.name) not in NOT_VIEWS
    if any(not r.is_write for r in f.func.returns if r.annotation):
        return True
    # An operator that returns a list of views has an argument such as `Tensor(a -> *) self`.
    return any("*" in a.annotation.alias_set_after for a in f.func.positional if a.annotation)


def find_view_groups(
    families: Mapping[Signature, Family], tags: Collection[str], report: Callable[[Fault], None]
) -> list[NativeFunctionsViewGroup]:
    """Returns a group for each view operator, and reports those whose members do not fit together."""
    groups = []
    for signature, family in families.items():
        view = family.get(SchemaKind.functional)
        if view is None or not is_view(view.function):
            continue
        copying_family = families.get(signature._replace(name=_copy_name(signature.name)), {})
        copy = copying_family.get(SchemaKind.functional)
        inplace = family.get(SchemaKind.inplace)
        if inplace and not is_view(inplace.function):
            inplace = None
        if fault := _group_fault(view, copy, inplace, tags):
            report(fault)
        group = NativeFunctionsViewGroup(
            view.function,
            view_copy=copy.function if copy else None,
            view_inplace=inplace.function if inplace else None,
        )
        groups.append(group)
    return groups


def _copy_name(view: str) -> str:
    """Returns the name of a view's copying form: `slice_copy` for `slice`, and `slice_scatter` for `slice_inverse`."""
    if view.endswith("_inverse"):
        return f"{view.removesuffix('_inverse')}_scatter"
    return f"{view}_copy"


def _views_first_argument(f: NativeFunction) -> bool:
    """True if the operator has one result, and its only annotated argument is the first, a plain tensor."""
    aliased = tuple(a for a in f.func.arguments if a.annotation)
    if len(aliased) != 1 or len(f.func.returns) != 1:
        return False
    return aliased == f.func.positional[:1] and aliased[0].type.text == "Tensor"


def _group_fault(view: Entry, copy: Entry | None, inplace: Entry | None, tags: Collection[str]) -> Fault | None:
    f = view.function
    decomposes = f.decomposes
    if not decomposes and not _views_first_argument(f):
        return view.fault("func", "a view with kernels of its own views its first argument only, and has one result")
    if copy is None and f.namespace == ATEN and not decomposes and not f.root_name.endswith("_inverse"):
        help = f"declare '{f.root_name}_copy' with the same arguments, no alias annotations, and the tag view_copy"
        return view.fault("func", f"the view '{view.name}' has no copying form, which functionalization needs", help)
    if copy and "view_copy" in tags and "view_copy" not in copy.function.tags:
        return copy.fault("tags", f"'{copy.name}' is the copying form of '{view.name}' and needs the tag view_copy")
    if inplace and decomposes and not inplace.function.decomposes:
        return inplace.fault("dispatch", f"'{inplace.name}' needs a {IMPLICIT} kernel, as '{view.name}' has one")
    return None
