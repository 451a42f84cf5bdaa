"""The C++ for kernels that PyTorch compiles ahead of time. See `model/aot_stub.py`.

`NativeAotStubs.h` declares a stub for each such operator, and the operator's wrapper tries the stub before the usual
kernel. The function behind a stub returns true if it has handled the call.
"""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.cpp.conventions import dispatcher_signature, impl_signature
from torchgen_lib.cpp.signature import Signature
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.aot_stub import AotStub

HEADERS = ("ATen/Context.h", "ATen/NativeAotStubs.h")
"""The headers that a source needs if one of its wrappers tries a stub."""


def declarations(stubs: Iterable[AotStub]) -> list[str]:
    """Returns the lines that declare each stub and the type of its function."""
    lines = []
    for stub in _one_for_each_name(stubs):
        lines.append(f"using {stub.name}_aot_fn = bool (*)({', '.join(_parameters(stub))});")
        lines.append(f"DECLARE_DISPATCH({stub.name}_aot_fn, {_variable(stub)})")
    return lines


def definitions(stubs: Iterable[AotStub]) -> list[str]:
    """Returns the definition of each stub."""
    variables = [_variable(stub) for stub in _one_for_each_name(stubs)]
    return [f"DEFINE_DISPATCH({variable});\nREGISTER_NO_CPU_DISPATCH({variable})" for variable in variables]


def instead_of_impl(stub: AotStub, arguments: str, impl: str) -> list[str]:
    """Returns statements that try a structured operator's stub, and run the statement `impl` if the stub declines."""
    out = Writer()
    with out.block(f"if (!({_is_enabled(stub)} && {_call(stub, arguments)}))"):
        out.line(impl)
    return out.lines


def before_kernel(stub: AotStub, sig: Signature) -> list[str]:
    """Returns statements that try an unstructured operator's stub, and return its result if it gives one."""
    result = sig.local("aot_result")
    call = _call(stub, ", ".join([*sig.names, result]))
    out = Writer()
    with out.block(f"if ({_is_enabled(stub)})"):
        out.line(f"{sig.returns} {result};")
        out.line(f"if ({call}) return {result};")
    return out.lines


def _one_for_each_name(stubs: Iterable[AotStub]) -> list[AotStub]:
    """Returns the stubs without repeats. An operator's dispatch keys share one C++ variable."""
    by_name = {stub.name: stub for stub in stubs}
    return list(by_name.values())


def _parameters(stub: AotStub) -> list[str]:
    """Returns the parameters of the stub's function. An unstructured operator's result is the last of them."""
    if stub.group:
        return [parameter.plain for parameter in impl_signature(stub.group).parameters]
    sig = dispatcher_signature(stub.function)
    parameters = [parameter.plain for parameter in sig.parameters]
    parameters.append(f"{sig.returns} & {sig.local('aot_result')}")
    return parameters


def _variable(stub: AotStub) -> str:
    return f"{stub.name}_aot_stub"


def _is_enabled(stub: AotStub) -> str:
    """Returns the C++ condition that the stub is switched on and has a function for the device."""
    if stub.unconditional:
        switched_on = "!at::globalContext().maskUnconditionalNativeAot()"
    else:
        switched_on = "at::globalContext().allowNativeAot()"
    return f"{switched_on} && at::native::{_variable(stub)}.is_device_supported(c10::DeviceType::{stub.key})"


def _call(stub: AotStub, arguments: str) -> str:
    return f"at::native::{_variable(stub)}(c10::DeviceType::{stub.key}, {arguments})"
