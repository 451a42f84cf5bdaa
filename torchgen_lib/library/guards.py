"""The checks and copies around a library's kernels that make eager, compiled and differentiated calls agree."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.emit.dispatch import wrapper_name
from torchgen_lib.emit.text import tuple_parts
from torchgen_lib.emit.writer import Writer
from torchgen_lib.library.described import cpp as described
from torchgen_lib.library.model import is_ufunc, is_unaliased
from torchgen_lib.library.shapes import kept
from torchgen_lib.model.derivative import takes_formulas
from torchgen_lib.model.dispatch import IMPLICIT, IMPLICIT_NESTED, META
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.schema import Argument


def before_kernel(registration: Registration) -> list[str]:
    """Returns a wrapper's first statements."""
    f = registration.function
    out = Writer()
    out.extend(described.check_inputs(f))
    if registration.key == META and registration.group:
        arguments = [f'"{f.qualified_name}"'] + [a.name for a in f.func.tensors]
        out.line(f"torchgen_lib::check_concrete_sizes({', '.join(arguments)});")
    if _needs_guards(registration):
        _check_hidden_tensors(out, registration)
        if registration.key != META and f.func.mutations:
            _copy_overwritten_inputs(out, registration)
        out.line(f"const torchgen_lib::KernelScope {dispatcher_signature(f).local('scope')};")
    out.extend(kept.before_kernel(f))
    return out.lines


def returning(registration: Registration, call: str) -> list[str]:
    """Returns a wrapper's last statements, which make the `call` and copy any new result that is an alias."""
    f = registration.function
    returns = f.func.returns
    after_call = kept.after_kernel(f)
    if returns and f.func.returns_nothing:
        return [f"{call};", *after_call, "return {};"]
    if not returns and after_call:
        return [f"{call};", *after_call]
    result = dispatcher_signature(f).local("result")
    if _needs_guards(registration):
        after_call += _copy_shared_results(f, result)
    after_call += described.check_results(f, result)
    if not after_call:
        return [f"return {call};"]
    is_reference = dispatcher_signature(f).returns.endswith("&")
    return [f"{'auto&' if is_reference else 'auto'} {result} = {call};", *after_call, f"return {result};"]


def _copy_shared_results(f: NativeFunction, result: str) -> list[str]:
    """Returns the statement that copies each new tensor in the variable `result` if it is an alias, or none."""
    returns = f.func.returns
    if not any(r.type.holds_tensors and not r.annotation for r in returns):
        return []
    new_results = result
    if any(r.annotation for r in returns):
        parts = [part for r, part in zip(returns, tuple_parts(result, len(returns)), strict=True) if not r.annotation]
        new_results = f"std::tie({', '.join(parts)})"
    arguments = [new_results] + [a.name for a in f.func.tensor_holders]
    return [f"torchgen_lib::copy_shared_results({', '.join(arguments)});"]


def written_apart_check(f: NativeFunction) -> list[str]:
    """Returns a statement that raises if two written tensors overlap, or none if at most one tensor is written."""
    written = f.func.mutations
    if len(written) < 2 and all(a.type.text in ("Tensor", "Tensor?") for a in written):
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
    for name in _unaliased_inputs(f, f.func.tensor_holders):
        with out.block(f"if (torchgen_lib::is_overwritten({name}, {written}))"):
            out.line(_call_again(registration, name, f"torchgen_lib::clone_arg({name})"))


def _check_hidden_tensors(out: Writer, registration: Registration) -> None:
    """Writes code that does for the tensors that the dispatcher does not see what it does for the others, or raises."""
    f = registration.function
    for a in f.func.hidden_tensors:
        out.line(f'torchgen_lib::check_hidden_tensors("{f.qualified_name}", "{a.schema_name}", {a.name});')
    for name in _unaliased_inputs(f, f.func.hidden_tensors):
        with out.block(f"if (torchgen_lib::has_lazy_values({name}))"):
            out.line(_call_again(registration, name, f"torchgen_lib::resolve_lazy_values({name})"))


def _unaliased_inputs(f: NativeFunction, inputs: Sequence[Argument]) -> list[str]:
    """Returns the names of those inputs for which a copy will do, since they are neither written nor viewed."""
    return [a.name for a in inputs if is_unaliased(f.func, a)]


def _call_again(registration: Registration, name: str, replacement: str) -> str:
    """Returns the statement with which a wrapper calls itself with another value for one argument."""
    arguments = [replacement if other == name else other for other in dispatcher_signature(registration.function).names]
    return f"return {wrapper_name(registration)}({', '.join(arguments)});"
