"""Holds a kernel to the generated Meta kernel's word that a written argument keeps its shape.

The C++ is in `detail/kept_shape.h`. With `results` the rule always applies, and without once a call has been traced.
A stable kernel is always held to it, by `stable/kept_shape.h`.
"""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.model.dispatch import META
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument


def headers(functions: Iterable[NativeFunction]) -> list[str]:
    """Returns the headers that the statements for these operators need."""
    return ["torchgen_lib/detail/kept_shape.h"] if any(map(_watched, functions)) else []


def in_meta_kernel(f: NativeFunction) -> list[str]:
    """Returns the statement with which the Meta kernel of an operator without `results` starts the watch, or none."""
    names = [a.name for a in _watched(f).values()]
    return [f'torchgen_lib::note_tracing<"{f.qualified_name}">({", ".join(names)});'] if names else []


def before_kernel(f: NativeFunction) -> list[str]:
    """Returns the statements that remember the shapes."""
    applies = "" if f.results else f', torchgen_lib::has_been_traced<"{f.qualified_name}">'
    return [f"const torchgen_lib::KeptShape {variable}({a.name}{applies});" for variable, a in _watched(f).items()]


def before_stable_kernel(f: NativeFunction) -> list[str]:
    """Returns the statements that remember the shapes in a wrapper for the stable ABI."""
    return [f"const stable::KeptShape {variable}({a.name});" for variable, a in _watched(f).items()]


def after_kernel(f: NativeFunction) -> list[str]:
    """Returns the statements that raise if a shape has changed."""
    return [f'{variable}.check("{f.qualified_name}", "{a.schema_name}");' for variable, a in _watched(f).items()]


def _watched(f: NativeFunction) -> dict[str, Argument]:
    """Returns the written arguments that must keep their shapes, by the variable that remembers each."""
    if not f.func.mutations or not (f.results or _has_the_default_meta_kernel(f)):
        return {}
    signature = dispatcher_signature(f)
    return {signature.local(f"shape_of_{a.name}"): a for a in f.func.mutations if not _is_resized(f, a)}


def _has_the_default_meta_kernel(f: NativeFunction) -> bool:
    """True if only a generated Meta kernel can stand for a hand-written kernel, and resizes nothing."""
    return not (f.generated or f.func.out or f.is_structured_variant or f.has_fallback or META in f.dispatch_keys)


def _is_resized(f: NativeFunction, argument: Argument) -> bool:
    """True for an out argument whose new shape `results` gives."""
    if argument not in f.func.out:
        return False
    for result in f.results:
        if result.written and result.written.text == argument.schema_name and result.tensors:
            # A shape that is computed from the argument's own would agree with whatever the kernel made of it.
            return result.written not in result.tensors[0].shape.walk()
    return False
