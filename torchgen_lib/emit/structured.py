"""The wrappers of a structured operator, whose functional, in-place and out= forms share a meta function and a kernel.

The body of the out= form's wrapper looks like this. `Structured` is defined in `detail/structured.inc`.

    Structured<CPUBackend, at::native::structured_sin_out, 1> op;
    op.outputs[0].use(out, Role::Out);
    op.meta(self);
    op.impl(self, op.outputs[0].target());
    return op.outputs[0].write_back();
"""

from __future__ import annotations

from collections.abc import Callable, Mapping

from torchgen_lib.cpp.conventions import dispatcher_signature, impl_signature, meta_signature
from torchgen_lib.cpp.names import kernel_class, operator_struct, qualified_meta_class
from torchgen_lib.cpp.signature import Signature
from torchgen_lib.cpp.translate import translate
from torchgen_lib.emit import aot_stubs
from torchgen_lib.emit.devices import OutputAllocator, allocator_of
from torchgen_lib.emit.text import paragraphs, return_statement
from torchgen_lib.model.aot_stub import AotStub
from torchgen_lib.model.dispatch import META
from torchgen_lib.model.operator import NativeFunctionsGroup
from torchgen_lib.model.registration import Registration
from torchgen_lib.support.own_templates import shared_code


def support_code(key: str) -> str:
    """Returns the C++ that a dispatch key's structured wrappers use.

    It is pasted into each source, so that a source needs no header that torchgen does not write.
    """
    return paragraphs([shared_code("structured"), backend_class(key, allocator_of(key))])


def backend_class(key: str, allocator: OutputAllocator) -> str:
    """Returns the class that tells `Structured` how a dispatch key allocates outputs and switches devices."""
    return f"""\
struct {key}Backend {{
  using Guard = {allocator.guard};

  static Tensor empty(IntArrayRef sizes, const TensorOptions& options) {{
    return {allocator.empty}(sizes, {allocator.options});
  }}

  static Tensor empty_strided(IntArrayRef sizes, IntArrayRef strides, const TensorOptions& options) {{
    return {allocator.empty_strided}(sizes, strides, {allocator.options});
  }}
}};"""


def statements(
    registration: Registration,
    group: NativeFunctionsGroup,
    sig: Signature,
    stub: AotStub | None = None,
    returning: Callable[[Registration, str], list[str]] | None = None,
) -> list[str]:
    """Returns the body of one form's wrapper, whose signature is `sig`. It tries `stub` before the kernel.

    If the form describes its `results`, `returning` gives the statements that check and return them.
    """
    func = registration.function.func
    kernel = registration.kernel
    op = sig.local("op")
    output_count = len(group.out.func.out)
    parent = f"{kernel.cpp_namespace}::{kernel_class(kernel)}" if kernel else qualified_meta_class(group)
    lines = [f"Structured<{registration.key}Backend, {parent}, {output_count}> {op};"]

    # The out= and in-place forms bring their own output tensors. The functional form's are allocated during `meta`.
    role = "Role::Out" if func.out else "Role::Self"
    for i, argument in enumerate(func.mutations):
        lines.append(f"{op}.outputs[{i}].use({argument.name}, {role});")

    call_meta = f"{op}.meta({translate(sig, meta_signature(group))});"
    outputs = {a.name: f"{op}.outputs[{i}].target()" for i, a in enumerate(group.out.func.out)}
    if kernel:
        lines += _meta_and_impl(group, sig, call_meta, outputs, stub)
    elif registration.key == META:
        lines.append(call_meta)
    else:
        arguments = translate(sig, dispatcher_signature(group.out), outputs)
        lines.append(call_meta)
        lines.append(f"{operator_struct(group.out)}::call({arguments});")

    finish = "write_back" if func.mutations else "release"
    values = [f"{op}.outputs[{i}].{finish}()" for i in range(output_count)]
    if returning and registration.function.results:
        result = values[0] if output_count == 1 else f"{sig.returns}({', '.join(values)})"
        return lines + returning(registration, result)
    return lines + return_statement(values)


def _meta_and_impl(
    group: NativeFunctionsGroup, sig: Signature, call_meta: str, outputs: Mapping[str, str], stub: AotStub | None
) -> list[str]:
    """Returns the statement `call_meta`, then the call of `impl` with the `outputs` and what `meta` has precomputed."""
    precomputed = sig.local("precomputed")
    values = {}
    for item in group.out.precomputed:
        for value in item.values:
            values[value.name] = f"{precomputed}.{value.name}"
    if values:
        call_meta = f"const auto {precomputed} = {call_meta}"

    arguments = translate(sig, impl_signature(group), {**values, **outputs})
    call_impl = f"{sig.local('op')}.impl({arguments});"
    if stub:
        return [call_meta, *aot_stubs.instead_of_impl(stub, arguments, call_impl)]
    return [call_meta, call_impl]
