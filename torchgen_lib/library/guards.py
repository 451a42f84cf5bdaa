"""What a library's wrappers do around a hand-written kernel, so that eager, compiled and differentiated calls agree."""

from __future__ import annotations

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.emit.dispatch import wrapper_name
from torchgen_lib.emit.text import block
from torchgen_lib.library.model import is_ufunc
from torchgen_lib.model.derivative import takes_formulas
from torchgen_lib.model.dispatch import IMPLICIT, IMPLICIT_NESTED, META
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import Registration


def before_kernel(registration: Registration) -> list[str]:
    f = registration.function
    statements = []
    if registration.key == META and registration.group:
        arguments = [f'"{f.qualified_name}"', *(a.name for a in f.func.tensors)]
        statements.append(f"torchgen_lib::check_concrete_sizes({', '.join(arguments)});")
    if not _needs_guards(registration):
        return statements
    if registration.key != META:
        statements += _copy_overwritten_inputs(registration)
    return [*statements, f"const torchgen_lib::KernelScope {dispatcher_signature(f).local('scope')};"]


def returning(registration: Registration, call: str) -> list[str]:
    f = registration.function
    has_new_tensors = any(r.type.is_tensor_like and not r.annotation for r in f.func.returns)
    if not has_new_tensors or not _needs_guards(registration):
        return [f"return {call};"]
    result = dispatcher_signature(f).local("result")
    arguments = ", ".join([result, *(a.name for a in f.func.tensors)])
    return [f"auto {result} = {call};", f"torchgen_lib::copy_shared_results({arguments});", f"return {result};"]


def written_apart_check(f: NativeFunction) -> list[str]:
    """Raises if two written tensors overlap. Empty for an operator that writes at most one."""
    written = f.func.mutations
    if len(written) < 2 and not any(a.type.is_list for a in written):
        return []
    return [f'torchgen_lib::check_written_apart("{f.qualified_name}", {", ".join(a.name for a in written)});']


def _needs_guards(registration: Registration) -> bool:
    """Generated kernels need none. Neither does one that only decomposes, since PyTorch sees all that it does."""
    f = registration.function
    if f.generated or is_ufunc(registration):
        return False
    return registration.key not in (IMPLICIT, IMPLICIT_NESTED) or takes_formulas(f)


def _copy_overwritten_inputs(registration: Registration) -> list[str]:
    """Formulas and compiled graphs take an input for its value before the call, so the kernel has to see that too."""
    f = registration.function
    if not f.func.mutations:
        return []
    written = ", ".join(a.name for a in f.func.mutations)
    inputs = [a.name for a in f.func.tensors if not a.is_write]
    names = dispatcher_signature(f).names
    statements = []
    for read in inputs:
        arguments = ", ".join(f"torchgen_lib::clone_arg({name})" if name == read else name for name in names)
        again = f"return {wrapper_name(registration)}({arguments});"
        statements += block(f"if (torchgen_lib::is_overwritten({read}, {written}))", [again])
    return statements
