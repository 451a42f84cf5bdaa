"""The declarations of what a kernel's author defines: plain kernels, and the classes of structured operators."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence

from torchgen_lib.cpp.conventions import impl_signature, meta_signature, native_signature, structured_parameter
from torchgen_lib.cpp.names import kernel_class, meta_class, qualified_meta_class
from torchgen_lib.cpp.signature import Parameter
from torchgen_lib.cpp.types import without_reference
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.dispatch import DISPATCH_KEYS, BackendMetadata
from torchgen_lib.model.operator import NativeFunctionsGroup
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.versions import CUDA_KERNELS_IN_CPU_LIBRARY, TorchVersion

_DEFAULT_EXPORT = "TORCH_API"
_ACCELERATOR_OF_KEY = {name: key.accelerator for name, key in DISPATCH_KEYS.items() if key.accelerator}


def export_macro(key: str, macros: Mapping[str, str]) -> str:
    """Returns the macro that exports a dispatch key's functions: its accelerator's in `macros`, or `TORCH_API`."""
    if key in _ACCELERATOR_OF_KEY:
        return macros.get(_ACCELERATOR_OF_KEY[key], _DEFAULT_EXPORT)
    return _DEFAULT_EXPORT


def declarations(registrations: Iterable[Registration], version: TorchVersion, *, with_defaults: bool) -> str:
    """Returns the declarations of the kernels, inside their namespaces. A shared kernel is declared once.

    C++ lets a default argument be declared only once, so a header passes `with_defaults` and a source does not.
    """
    texts = []
    for namespace, distinct in _distinct_kernels(registrations).items():
        lines = [declaration(r, version, with_defaults=with_defaults) for r in distinct.values()]
        texts.append(in_namespace(namespace, "\n".join(lines)))
    return paragraphs(texts)


def _distinct_kernels(registrations: Iterable[Registration]) -> dict[str, dict[Hashable, Registration]]:
    """Returns one registration for each declaration that is needed, by C++ namespace and by `_declaration_key`."""
    by_namespace: dict[str, dict[Hashable, Registration]] = {}
    for registration in registrations:
        kernel = registration.kernel
        if kernel is None or kernel.existing:
            continue
        if registration.group and registration.function is not registration.group.out:
            continue  # A structured kernel belongs to the out= form.
        distinct = by_namespace.setdefault(kernel.cpp_namespace, {})
        key = _declaration_key(registration, kernel)
        first = distinct.setdefault(key, registration)
        # If an accelerator shares a kernel with another backend, the kernel is in the CPU library. So the other
        # backend's registration declares it, with the CPU library's export macro.
        if first.key in _ACCELERATOR_OF_KEY and registration.key not in _ACCELERATOR_OF_KEY:
            distinct[key] = registration
    return by_namespace


def _declaration_key(registration: Registration, kernel: BackendMetadata) -> Hashable:
    """Returns a value that is equal for registrations that share one declaration.

    Operators that share a kernel but name its parameters differently get a declaration each. If the kernel has default
    arguments they get only one, since C++ would refuse the second.
    """
    if registration.group:
        return kernel.kernel, ()
    sig = native_signature(registration.function, kernel.supports_symint)
    if sig.has_defaults:
        return kernel.kernel, sig.types
    return kernel.kernel, sig.plain


def declaration(registration: Registration, version: TorchVersion, *, with_defaults: bool) -> str:
    """Returns the declaration of one kernel: a function, or for a structured kernel a class with an `impl` method."""
    kernel = registration.kernel
    group = registration.group
    assert kernel is not None
    if kernel.kernel in CUDA_KERNELS_IN_CPU_LIBRARY:
        export = _DEFAULT_EXPORT
    elif group:
        export = export_macro(registration.key, version.structured_exports)
    else:
        export = export_macro(registration.key, version.exports)

    if group:
        return f"""\
struct {export} {kernel_class(kernel)} : public {qualified_meta_class(group)} {{
  {impl_signature(group).definition("impl")};
}};"""
    sig = native_signature(registration.function, kernel.supports_symint)
    if with_defaults:
        return f"{export} {sig.declaration(kernel.kernel)};"
    return f"{export} {sig.definition(kernel.kernel)};"


def meta_classes(groups: Iterable[NativeFunctionsGroup]) -> str:
    """Returns the `meta_class_declaration` of each structured operator."""
    return paragraphs([meta_class_declaration(group) for group in groups])


def meta_class_declaration(group: NativeFunctionsGroup) -> str:
    """Returns the class whose `meta` method the operator's author defines with `TORCH_META_FUNC`."""
    parent = group.out.structured_inherits or "at::impl::MetaBase"
    precomputed: list[Parameter] = []
    for item in group.out.precomputed:
        precomputed += [structured_parameter(value) for value in item.values]

    out = Writer()
    with out.block(f"struct TORCH_API {meta_class(group)} : public {parent}", end="};"):
        if precomputed:
            _write_precomputed_struct(out, precomputed)
            all_set = ", ".join("true" for _ in precomputed)
            out.line()
            out.line(f"using meta_return_ty = precompute_out<{all_set}>;")
        out.line(f"{meta_signature(group).definition('meta')};")
    return out.text()


def _write_precomputed_struct(out: Writer, values: Sequence[Parameter]) -> None:
    """Writes the struct in which `meta` returns its precomputed values.

    The struct has a template flag for each value, which says whether the value is set. So a meta function that forgets
    a value does not compile.
    """
    flags = ", ".join(f"bool {_is_set_flag(value)} = false" for value in values)
    out.line(f"template <{flags}>")
    with out.block("struct TORCH_API precompute_out", end="};"):
        for value in values:
            _write_setter(out, value, values)
            out.line()
        for value in values:
            out.line(f"{without_reference(value.type)} {value.name};")


def _write_setter(out: Writer, value: Parameter, values: Sequence[Parameter]) -> None:
    """Writes the method that returns a copy of the struct in which `value` is set too."""
    flags = ", ".join("true" if other is value else _is_set_flag(other) for other in values)
    with out.block(f"precompute_out<{flags}> set_{value.name}({without_reference(value.type)} value)"):
        out.line(f'static_assert(!{_is_set_flag(value)}, "{value.name} is set twice");')
        out.line(f"precompute_out<{flags}> next{{}};")
        for other in values:
            if other is not value:
                # A value that is not set yet is indeterminate, and must not be read.
                out.line(f"if constexpr ({_is_set_flag(other)}) next.{other.name} = this->{other.name};")
        out.line(f"next.{value.name} = std::move(value);")
        out.line("return next;")


def _is_set_flag(value: Parameter) -> str:
    return value.name.upper()
