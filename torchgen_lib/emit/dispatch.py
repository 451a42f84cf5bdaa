"""One dispatch key's wrappers around its kernels, their registration, and the API that calls them directly."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from torchgen_lib.cpp.conventions import api_overloads, concrete_signature, dispatcher_signature, native_signature
from torchgen_lib.cpp.names import direct_namespace
from torchgen_lib.cpp.signature import Signature
from torchgen_lib.cpp.translate import translate
from torchgen_lib.emit import aot_stubs, devices, kernels, structured
from torchgen_lib.emit.text import function, in_namespace, library_block, paragraphs
from torchgen_lib.model.aot_stub import AotStub
from torchgen_lib.model.dispatch import DISPATCH_KEYS
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.versions import TorchVersion

Returning = Callable[[Registration, str], list[str]]
"""Gives a wrapper's last statements, from the call of its kernel."""

SELF_IS_META = (
    'TORCH_CHECK_NOT_IMPLEMENTED(self.is_meta(), "Cannot inplace into non-meta tensor with meta tensor argument");'
)


def direct_declarations(key: str, functions: Iterable[NativeFunction], version: TorchVersion) -> list[str]:
    export = kernels.export_macro(key, version.exports)
    return [f"{export} {o.signature.declaration(o.name)};" for f in functions for o in api_overloads(f)]


def support_code(key: str, registrations: Sequence[Registration]) -> str:
    return structured.support_code(key) if any(r.group for r in registrations) else ""


def definitions(
    key: str,
    registrations: Sequence[Registration],
    also: Mapping[str, Collection[NativeFunction]] | None = None,
    checks: Callable[[Registration], list[str]] | None = None,
    *,
    inlined: bool = False,
    stubs: Sequence[AotStub] = (),
    returning: Returning | None = None,
) -> str:
    """For operators of one namespace, whose kernels are declared already.

    `also` has other keys on which some of the wrappers are registered, and `checks` a wrapper's first statements.
    An `inlined` wrapper is a few nanoseconds quicker to call, and slower to compile.
    """
    if not registrations:
        return ""
    first = registrations[0].function
    # With a plain pointer PyTorch's boxing code is compiled once for each signature; with TORCH_FN, for each operator.
    spelling = "TORCH_FN({})" if inlined else "&{}"
    pointers = {r.function: spelling.format(wrapper_name(r)) for r in registrations if r.selected}
    blocks = [library_block(first.namespace, key, pointers)]
    blocks += [library_block(first.namespace, k, {f: pointers[f] for f in some}) for k, some in (also or {}).items()]
    stub_of = {f: stub for stub in stubs for f in stub.served}
    accelerator = DISPATCH_KEYS[key].accelerator
    wrappers = [
        wrapper(r, accelerator, checks(r) if checks else [], stub_of.get(r.function), returning) for r in registrations
    ]
    private = in_namespace("", paragraphs([*wrappers, *blocks]))
    direct = paragraphs([_direct_definitions(r) for r in registrations if r.direct])
    return in_namespace(first.cpp_namespace, paragraphs([private, in_namespace(direct_namespace(key), direct)]))


def wrapper_name(registration: Registration) -> str:
    return f"wrapper_{registration.key}_{registration.function.func.name.identifier}"


def _wrapper_signature(registration: Registration) -> Signature:
    # Meta functions take plain integers. The dispatcher unpacks SymInts for a wrapper that does too.
    return (concrete_signature if registration.group else dispatcher_signature)(registration.function)


def wrapper(
    registration: Registration,
    accelerator: str | None,
    checks: Sequence[str] = (),
    stub: AotStub | None = None,
    returning: Returning | None = None,
) -> str:
    """For an `accelerator`, it checks the arguments' devices and switches to them."""
    _, f, kernel, group, _, _ = registration
    sig = _wrapper_signature(registration)
    statements = [*checks, *(devices.device_check(f, sig) if accelerator else [])]
    if group:
        statements += structured.statements(registration, group, sig, stub)
    elif kernel:
        statements += devices.device_guard(f, sig, accelerator) if accelerator else []
        statements += aot_stubs.before_kernel(stub, sig) if stub and not stub.group else []
        arguments = translate(sig, native_signature(f, kernel.supports_symint))
        call = f"{kernel.cpp_namespace}::{kernel.kernel}({arguments})"
        statements += returning(registration, call) if returning else [f"return {call};"]
    else:
        statements += [SELF_IS_META, "return self;"]
    return function(sig.definition(wrapper_name(registration)), statements)


def _direct_definitions(registration: Registration) -> str:
    callee = wrapper_name(registration)
    target = _wrapper_signature(registration)
    usual = target is dispatcher_signature(registration.function)
    return "\n\n".join(
        [
            f"{sig.definition(name)} {{\n  return {callee}({arguments if usual else translate(sig, target)});\n}}"
            for name, sig, _, arguments in api_overloads(registration.function)
        ]
    )
