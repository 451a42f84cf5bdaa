"""The functional, in-place and out= forms of a structured operator, from its meta function and one kernel."""

from __future__ import annotations

from torchgen_lib.cpp.conventions import dispatcher_signature, impl_signature, meta_signature
from torchgen_lib.cpp.names import kernel_class, operator_struct, qualified_meta_class
from torchgen_lib.cpp.signature import Signature
from torchgen_lib.cpp.translate import translate
from torchgen_lib.emit import aot_stubs
from torchgen_lib.emit.devices import allocator_of
from torchgen_lib.emit.text import paragraphs, return_statement
from torchgen_lib.model.aot_stub import AotStub
from torchgen_lib.model.dispatch import META
from torchgen_lib.model.operator import NativeFunctionsGroup
from torchgen_lib.model.registration import Registration
from torchgen_lib.support.own_templates import shared_code


def support_code(key: str) -> str:
    """Part of each source that needs it, so that a source needs no header that torchgen does not write."""
    return paragraphs([shared_code("structured"), backend_class(key)])


def backend_class(key: str) -> str:
    _, empty, empty_strided, guard, options = allocator_of(key)
    return f"""\
struct {key}Backend {{
  using Guard = {guard};

  static Tensor empty(IntArrayRef sizes, const TensorOptions& options) {{
    return {empty}(sizes, {options});
  }}

  static Tensor empty_strided(IntArrayRef sizes, IntArrayRef strides, const TensorOptions& options) {{
    return {empty_strided}(sizes, strides, {options});
  }}
}};"""


def statements(
    registration: Registration, group: NativeFunctionsGroup, sig: Signature, stub: AotStub | None = None
) -> list[str]:
    key, f, kernel = registration[:3]
    op = sig.local("op")
    parent = f"{kernel.cpp_namespace}::{kernel_class(kernel)}" if kernel else qualified_meta_class(group)
    targets = {a.name: f"{op}.outputs[{i}].target()" for i, a in enumerate(group.out.func.out)}
    meta = f"{op}.meta({translate(sig, meta_signature(group))});"
    if kernel:
        precomputed = sig.local("precomputed")
        values = {v.name: f"{precomputed}.{v.name}" for item in group.out.precomputed for v in item.values}
        arguments = translate(sig, impl_signature(group), {**values, **targets})
        impl = f"{op}.impl({arguments});"
        work = [f"const auto {precomputed} = {meta}" if values else meta]
        work += aot_stubs.instead_of_impl(stub, arguments, impl) if stub else [impl]
    elif key == META:
        work = [meta]
    else:
        work = [
            meta,
            f"{operator_struct(group.out)}::call({translate(sig, dispatcher_signature(group.out), targets)});",
        ]
    finish = "write_back" if f.func.mutations else "release"
    results = [f"{op}.outputs[{i}].{finish}()" for i in range(len(targets))]
    role = "Role::Out" if f.func.out else "Role::Self"
    given = [f"{op}.outputs[{i}].use({a.name}, {role});" for i, a in enumerate(f.func.mutations)]
    return [f"Structured<{key}Backend, {parent}, {len(targets)}> {op};", *given, *work, *return_statement(results)]
