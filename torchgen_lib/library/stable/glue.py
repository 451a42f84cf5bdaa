"""The one kind of kernel that only the glue has. The rest of it is what a library has without the stable ABI."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.emit.text import library_block
from torchgen_lib.library.backend_choice import choice_function
from torchgen_lib.model.derivative import takes_formulas
from torchgen_lib.model.operator import NativeFunction

HEADER = "torchgen_lib/detail/stable_glue.h"


def calls_a_guarded_kernel(f: NativeFunction) -> bool:
    """True if the operator has a stable kernel to which the rules for kernels apply."""
    return takes_formulas(f) and not f.generated and not f.manual_kernel_registration


def scope_kernels(functions: Sequence[NativeFunction]) -> str:
    """Returns the BackendSelect kernels, which turn autocast off around a stable kernel as that cannot itself."""
    callables = {}
    for f in functions:
        if calls_a_guarded_kernel(f):
            kernel = f"torchgen_lib::in_kernel_scope<&{choice_function(f)}>"
            callables[f] = f"torch::CppFunction::makeFromBoxedFunction<&{kernel}>()"
    return library_block(functions[0].namespace, "BackendSelect", callables)
