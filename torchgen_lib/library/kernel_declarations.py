"""Declares the kernels, meta classes and batch rules that a library's author defines.

`<stem>_native.h` has these declarations for the author. Each generated source repeats those that it needs, so that an
edit of one kernel's entry does not compile the sources of the others again.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from torchgen_lib.cpp.conventions import batch_rule_signature
from torchgen_lib.emit import kernels
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.model.operator import NativeFunction, NativeFunctionsGroup
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.versions import LIBRARY_VERSION


def meta_class_headers(registrations: Iterable[Registration]) -> list[str]:
    """Returns the ATen headers with the base classes of these kernels' meta classes."""
    headers = set()
    for registration in registrations:
        if registration.group is None:
            continue
        if registration.group.out.structured_inherits:
            headers.add("ATen/TensorIterator.h")
        else:
            headers.add("ATen/TensorMeta.h")
    return sorted(headers)


def kernel_declarations(registrations: Sequence[Registration]) -> str:
    """Returns the declarations of the kernels, after the meta classes from which the structured ones derive."""
    groups = list(dict.fromkeys(r.group for r in registrations if r.group))
    return paragraphs(
        [_meta_classes(groups), kernels.declarations(registrations, LIBRARY_VERSION, with_defaults=False)]
    )


def _meta_classes(groups: Sequence[NativeFunctionsGroup]) -> str:
    if not groups:
        return ""
    bases = {group.out.structured_inherits for group in groups}
    usings = sorted(f"using at::{base};" for base in bases if base)
    body = paragraphs(["\n".join(usings), kernels.meta_classes(groups)])
    return in_namespace(f"{groups[0].out.cpp_namespace}::meta", body)


def batch_rule_declarations(functions: Sequence[NativeFunction]) -> str:
    """Returns the declarations of the batch rules that these operators name. A rule that two share is declared once."""
    lines = []
    for f in functions:
        if f.vmap:
            lines.append(f"TORCH_API {batch_rule_signature(f).definition(f.vmap)};")
    if not lines:
        return ""
    return in_namespace(f"{functions[0].cpp_namespace}::native", "\n".join(dict.fromkeys(lines)))
