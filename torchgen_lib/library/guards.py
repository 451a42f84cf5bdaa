"""The checks and copies around a library's kernels that make eager, compiled and differentiated calls agree."""

from __future__ import annotations

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.emit.dispatch import wrapper_name
from torchgen_lib.emit.writer import Writer
from torchgen_lib.library.model import is_ufunc
from torchgen_lib.model.derivative import takes_formulas
from torchgen_lib.model.dispatch import IMPLICIT, IMPLICIT_NESTED, META
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import Registration


def before_kernel(registration: Registration) -> list[str]:
    """Returns a wrapper's first statements."""
    f = registration.function
    out = Writer()
    if registration.key == META and registration.group:
        arguments = [f'"{f.qualified_name}"'] + [a.name for a in f.func.tensors]
        out.line(f"torchgen_lib::check_concrete_sizes({', '.join(arguments)});")
    if _needs_guards(registration):
        if registration.key != META and f.func.mutations:
            _copy_overwritten_inputs(out, registration)
        out.line(f"const torchgen_lib::KernelScope {dispatcher_signature(f).local('scope')};")
    return out.lines


def returning(registration: Registration, call: str) -> list[str]:
    """Returns a wrapper's last statements, which make the `call` and copy any new result that is an alias."""
    f = registration.function
    has_new_tensors = any(r.type.is_tensor_like and not r.annotation for r in f.func.returns)
    if not has_new_tensors or not _needs_guards(registration):
        return [f"return {call};"]
    result = dispatcher_signature(f).local("result")
    arguments = [result] + [a.name for a in f.func.tensors]
    return [
        f"auto {result} = {call};",
        f"torchgen_lib::copy_shared_results({', '.join(arguments)});",
        f"return {result};",
    ]


def written_apart_check(f: NativeFunction) -> list[str]:
    """Returns a statement that raises if two written tensors overlap, or none if at most one tensor is written."""
    written = f.func.mutations
    if len(written) < 2 and not any(a.type.is_list for a in written):
        return []
    names = ", ".join(a.name for a in written)
    return [f'torchgen_lib::check_written_apart("{f.qualified_name}", {names});']


def _needs_guards(registration: Registration) -> bool:
    """True for a hand-written kernel, unless the operator only decomposes.

    PyTorch then sees all that the kernel does.
    """
    f = registration.function
    if f.generated or is_ufunc(registration):
        return False
    return registration.key not in (IMPLICIT, IMPLICIT_NESTED) or takes_formulas(f)


def _copy_overwritten_inputs(out: Writer, registration: Registration) -> None:
    """Writes code that calls the wrapper again with a copy of an input, if that input overlaps a written argument.

    Formulas and compiled graphs use an input's value before the call, so the kernel has to see that value too.
    """
    f = registration.function
    written = ", ".join(a.name for a in f.func.mutations)
    for tensor in f.func.tensors:
        if tensor.is_write:
            continue
        arguments = list(dispatcher_signature(f).names)
        arguments[arguments.index(tensor.name)] = f"torchgen_lib::clone_arg({tensor.name})"
        with out.block(f"if (torchgen_lib::is_overwritten({tensor.name}, {written}))"):
            out.line(f"return {wrapper_name(registration)}({', '.join(arguments)});")
