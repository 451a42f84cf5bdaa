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


def takes_tensor_lists(f: NativeFunction) -> bool:
    """True if an argument is a list of tensors, which PyTorch empties as it hands it to a stable kernel."""
    return any(a.type.is_list and a.type.holds_tensors for a in f.func.arguments)


def scope_kernels(functions: Sequence[NativeFunction]) -> str:
    """Returns the BackendSelect kernels, which do for a stable kernel what that cannot do itself."""
    callables = {}
    for f in functions:
        if calls_a_guarded_kernel(f):
            kernel = f"torchgen_lib::in_kernel_scope<&{choice_function(f)}>"
            if takes_tensor_lists(f):
                kernel = f"torchgen_lib::with_copied_lists<&{kernel}>"
            callables[f] = f"torch::CppFunction::makeFromBoxedFunction<&{kernel}>()"
    return library_block(functions[0].namespace, "BackendSelect", callables)
