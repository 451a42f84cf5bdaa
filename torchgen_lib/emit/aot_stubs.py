"""`NativeAotStubs.h` and its source, and the statements with which a wrapper offers a call to such a stub."""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.cpp.conventions import dispatcher_signature, impl_signature
from torchgen_lib.cpp.signature import Signature
from torchgen_lib.emit.text import block
from torchgen_lib.model.aot_stub import AotStub

HEADERS = ("ATen/Context.h", "ATen/NativeAotStubs.h")


def declarations(stubs: Iterable[AotStub]) -> list[str]:
    """A stub's function returns whether it has served the call. Several keys share one stub."""
    lines = []
    for name, stub in {stub.name: stub for stub in stubs}.items():
        sig = impl_signature(stub.group) if stub.group else dispatcher_signature(stub.function)
        parameters = [parameter.plain for parameter in sig.parameters]
        if not stub.group:
            parameters.append(f"{sig.returns} & {sig.local('aot_result')}")
        lines.append(f"using {name}_aot_fn = bool (*)({', '.join(parameters)});")
        lines.append(f"DECLARE_DISPATCH({name}_aot_fn, {name}_aot_stub)")
    return lines


def definitions(stubs: Iterable[AotStub]) -> list[str]:
    names = dict.fromkeys(f"{stub.name}_aot_stub" for stub in stubs)
    return [f"DEFINE_DISPATCH({name});\nREGISTER_NO_CPU_DISPATCH({name})" for name in names]


def instead_of_impl(stub: AotStub, arguments: str, impl: str) -> list[str]:
    """Returns statements that run `impl` only if the stub does not fill the outputs."""
    return block(f"if (!({_is_enabled(stub)} && {_call(stub, arguments)}))", [impl])


def before_kernel(stub: AotStub, sig: Signature) -> list[str]:
    """Returns statements that leave the wrapper of an unstructured operator if the stub gives a result."""
    result = sig.local("aot_result")
    call = _call(stub, ", ".join([*sig.names, result]))
    return block(f"if ({_is_enabled(stub)})", [f"{sig.returns} {result};", f"if ({call}) return {result};"])


def _is_enabled(stub: AotStub) -> str:
    switch = "at::globalContext().allowNativeAot()"
    if stub.unconditional:
        switch = "!at::globalContext().maskUnconditionalNativeAot()"
    return f"{switch} && at::native::{stub.name}_aot_stub.is_device_supported(c10::DeviceType::{stub.key})"


def _call(stub: AotStub, arguments: str) -> str:
    return f"at::native::{stub.name}_aot_stub(c10::DeviceType::{stub.key}, {arguments})"
