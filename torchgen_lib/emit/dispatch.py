"""The contents of a file such as `RegisterCPU_0.cpp`: one dispatch key's wrappers, registrations and direct API.

A *wrapper* is the function that the dispatcher calls. It does what is needed around the kernel, and calls it:

    at::Tensor wrapper_CUDA_relu(const at::Tensor & self) {
      const c10::OptionalDeviceGuard guard(at::device_of(self));
      return at::native::relu(self);
    }

The *direct API* is the functions, such as `at::cuda::relu`, that call a wrapper without going through the dispatcher.
"""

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
"""A function that takes the expression that calls a kernel, and returns the wrapper's last statements."""

SELF_IS_META = (
    'TORCH_CHECK_NOT_IMPLEMENTED(self.is_meta(), "Cannot inplace into non-meta tensor with meta tensor argument");'
)
"""The check with which an in-place operator's Meta kernel starts."""


def direct_declarations(key: str, functions: Iterable[NativeFunction], version: TorchVersion) -> list[str]:
    """Returns the lines that declare the direct API of these operators for one dispatch key."""
    export = kernels.export_macro(key, version.exports)
    lines = []
    for f in functions:
        for overload in api_overloads(f):
            lines.append(f"{export} {overload.signature.declaration(overload.name)};")
    return lines


def support_code(key: str, registrations: Sequence[Registration]) -> str:
    """Returns the C++ that structured wrappers need before them, or "" if none of these is structured."""
    if any(registration.group for registration in registrations):
        return structured.support_code(key)
    return ""


def definitions(
    key: str,
    registrations: Sequence[Registration],
    also: Mapping[str, Collection[NativeFunction]] | None = None,
    checks: Callable[[Registration], list[str]] | None = None,
    *,
    stubs: Sequence[AotStub] = (),
    returning: Returning | None = None,
    guards_devices: bool = True,
) -> str:
    """Returns the wrappers of one dispatch key, the block that registers them, and their direct API.

    The operators must all be in one namespace, and their kernels must be declared earlier in the file.

    - `also` maps other dispatch keys to the operators whose wrappers are registered for those keys too.
    - `checks` returns the first statements of a wrapper, and `returning` the last ones.
    - `stubs` are the ahead-of-time stubs that the wrappers try before their kernels.
    - `guards_devices=False` leaves the device check and the device guard to `checks`.
    """
    if not registrations:
        return ""
    stub_of = {}
    for stub in stubs:
        for f in stub.served:
            stub_of[f] = stub

    accelerator = DISPATCH_KEYS[key].accelerator if guards_devices else None
    wrappers = []
    direct_functions = []
    for registration in registrations:
        first_statements = checks(registration) if checks else ()
        stub_to_try = stub_of.get(registration.function)
        wrappers.append(wrapper(registration, accelerator, first_statements, stub_to_try, returning))
        if registration.direct:
            direct_functions += _direct_definitions(registration)

    blocks = _library_blocks(key, registrations, also or {})
    private = in_namespace("", paragraphs(wrappers + blocks))
    direct_api = in_namespace(direct_namespace(key), paragraphs(direct_functions))
    return in_namespace(registrations[0].function.cpp_namespace, paragraphs([private, direct_api]))


def wrapper_name(registration: Registration) -> str:
    """Returns a name such as `wrapper_CPU_add_Tensor`."""
    return f"wrapper_{registration.key}_{registration.function.func.name.identifier}"


def adapter_name(registration: Registration) -> str:
    """Returns the name of the function through which a library's wrapper calls an existing function."""
    return f"adapter_{registration.key}_{registration.function.func.name.identifier}"


def wrapper(
    registration: Registration,
    accelerator: str | None,
    checks: Sequence[str] = (),
    stub: AotStub | None = None,
    returning: Returning | None = None,
) -> str:
    """Returns the definition of one wrapper, which starts with the statements `checks`.

    If `accelerator` names a device type, the wrapper checks that its tensors are on one device, and switches to it.
    The table in `Registration` lists what a wrapper can run.
    """
    f = registration.function
    kernel = registration.kernel
    sig = _wrapper_signature(registration)
    statements = list(checks)
    if accelerator:
        statements += devices.device_check(f, sig)

    if registration.group:
        statements += structured.statements(registration, registration.group, sig, stub, returning)
    elif kernel:
        if accelerator:
            statements += devices.device_guard(f, sig, accelerator)
        if stub and not stub.group:
            statements += aot_stubs.before_kernel(stub, sig)
        if kernel.existing:
            call = f"{adapter_name(registration)}({translate(sig, native_signature(f, True))})"
        else:
            call = f"{kernel.qualified_name}({translate(sig, native_signature(f, kernel.supports_symint))})"
        if returning:
            statements += returning(registration, call)
        else:
            statements.append(f"return {call};")
    else:
        statements += [SELF_IS_META, "return self;"]
    return function(sig.definition(wrapper_name(registration)), statements)


def _wrapper_signature(registration: Registration) -> Signature:
    if registration.group:
        # A meta function takes plain integers. If its wrapper does too, the dispatcher converts the SymInts.
        return concrete_signature(registration.function)
    return dispatcher_signature(registration.function)


def _library_blocks(
    key: str, registrations: Sequence[Registration], also: Mapping[str, Collection[NativeFunction]]
) -> list[str]:
    """Returns the `TORCH_LIBRARY_IMPL` blocks that register the wrappers: one for `key`, one for each key in `also`."""
    callables = {}
    for registration in registrations:
        if registration.selected:
            # PyTorch's boxing code is compiled for each operator with TORCH_FN, but for each signature with a pointer.
            callables[registration.function] = f"&{wrapper_name(registration)}"

    namespace = registrations[0].function.namespace
    blocks = [library_block(namespace, key, callables)]
    for other_key, functions in also.items():
        blocks.append(library_block(namespace, other_key, {f: callables[f] for f in functions}))
    return blocks


def _direct_definitions(registration: Registration) -> list[str]:
    """Returns the definition of each function in the operator's direct API."""
    callee = wrapper_name(registration)
    wrapper_sig = _wrapper_signature(registration)
    # An overload already has the arguments for the dispatcher's signature, which most wrappers have.
    has_dispatcher_signature = wrapper_sig is dispatcher_signature(registration.function)
    texts = []
    for overload in api_overloads(registration.function):
        arguments = overload.arguments if has_dispatcher_signature else translate(overload.signature, wrapper_sig)
        texts.append(f"""\
{overload.signature.definition(overload.name)} {{
  return {callee}({arguments});
}}""")
    return texts
