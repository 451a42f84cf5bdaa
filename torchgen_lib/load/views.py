"""Finds view operators, and the copying and in-place operators that belong to each."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping

from torchgen_lib.load.entry import Entry
from torchgen_lib.load.families import Family, Signature
from torchgen_lib.load.yaml.document import Fault
from torchgen_lib.model.aten_exceptions import NOT_VIEWS
from torchgen_lib.model.dispatch import IMPLICIT
from torchgen_lib.model.operator import ATEN, NativeFunction, NativeFunctionsViewGroup
from torchgen_lib.model.schema import SchemaKind


def is_view(f: NativeFunction) -> bool:
    if "inplace_view" in f.tags:
        return (f.namespace, f.func.name.name) not in NOT_VIEWS
    return any(r.annotation and not r.is_write for r in f.func.returns) or any(
        a.annotation and "*" in a.annotation.alias_set_after for a in f.func.positional
    )


def find_view_groups(
    families: Mapping[Signature, Family], tags: Collection[str], report: Callable[[Fault], None]
) -> list[NativeFunctionsViewGroup]:
    groups = []
    for signature, family in families.items():
        view = family.get(SchemaKind.functional)
        if view is None or not is_view(view.function):
            continue
        copy = families.get(signature._replace(name=_copy_name(signature.name)), {}).get(SchemaKind.functional)
        inplace = family.get(SchemaKind.inplace)
        if inplace and not is_view(inplace.function):
            inplace = None
        if fault := _group_fault(view, copy, inplace, tags):
            report(fault)
        groups.append(NativeFunctionsViewGroup(view.function, *(e.function if e else None for e in (copy, inplace))))
    return groups


def _copy_name(view: str) -> str:
    return f"{view.removesuffix('_inverse')}_scatter" if view.endswith("_inverse") else f"{view}_copy"


def _views_first_argument(f: NativeFunction) -> bool:
    aliased = tuple(a for a in f.func.arguments if a.annotation)
    return (
        aliased == f.func.positional[:1] and [a.type.text for a in aliased] == ["Tensor"] and len(f.func.returns) == 1
    )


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
