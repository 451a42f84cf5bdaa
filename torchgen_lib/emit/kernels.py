"""Declarations of what a kernel's author defines: plain kernels, and the classes of structured ones."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence

from torchgen_lib.cpp.conventions import impl_signature, meta_signature, native_signature, structured_parameter
from torchgen_lib.cpp.names import kernel_class, meta_class, qualified_meta_class
from torchgen_lib.cpp.signature import Parameter, Signature
from torchgen_lib.cpp.types import without_reference
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.model.dispatch import DISPATCH_KEYS
from torchgen_lib.model.operator import NativeFunctionsGroup
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.versions import CUDA_KERNELS_IN_CPU_LIBRARY, TorchVersion
from torchgen_lib.support.code_template import indent

_DEFAULT_EXPORT = "TORCH_API"


def export_macro(key: str, macros: Mapping[str, str]) -> str:
    return macros.get(_accelerator(key), _DEFAULT_EXPORT)


def _accelerator(key: str) -> str:
    """An out-of-tree backend's key is not among ATen's."""
    return (DISPATCH_KEYS[key].accelerator or "") if key in DISPATCH_KEYS else ""


def declarations(registrations: Iterable[Registration], version: TorchVersion, *, with_defaults: bool) -> str:
    """The kernels, in their namespaces. C++ allows a default to be declared only once, so a source has none."""
    by_namespace: dict[str, dict[tuple[str, Hashable], Registration]] = {}
    for registration in registrations:
        _, f, kernel, group, _, _ = registration
        if kernel is None or (group and f is not group.out):
            continue
        declared = by_namespace.setdefault(kernel.cpp_namespace, {})
        identity = (kernel.kernel, () if group else _spelling(native_signature(f, kernel.supports_symint)))
        first = declared.setdefault(identity, registration)
        # A kernel that an accelerator shares with another backend is in the CPU library.
        if _accelerator(first.key) and not _accelerator(registration.key):
            declared[identity] = registration
    return paragraphs(
        in_namespace(name, "\n".join([declaration(r, version, with_defaults=with_defaults) for r in declared.values()]))
        for name, declared in by_namespace.items()
    )


def _spelling(sig: Signature) -> Hashable:
    """A shared kernel is declared with each operator's parameter names, but with the defaults of only one."""
    return sig.types if sig.has_defaults else sig.plain


def declaration(registration: Registration, version: TorchVersion, *, with_defaults: bool) -> str:
    key, f, kernel, group, _, _ = registration
    assert kernel is not None
    macros = version.structured_exports if group else version.exports
    export = _DEFAULT_EXPORT if kernel.kernel in CUDA_KERNELS_IN_CPU_LIBRARY else export_macro(key, macros)
    if group:
        head = f"struct {export} {kernel_class(kernel)} : public {qualified_meta_class(group)}"
        return f"{head} {{\n  {impl_signature(group).definition('impl')};\n}};"
    sig = native_signature(f, kernel.supports_symint)
    return f"{export} {sig.declaration(kernel.kernel) if with_defaults else sig.definition(kernel.kernel)};"


def meta_classes(groups: Iterable[NativeFunctionsGroup]) -> str:
    return paragraphs(map(meta_class_declaration, groups))


def meta_class_declaration(group: NativeFunctionsGroup) -> str:
    members = f"{meta_signature(group).definition('meta')};"
    if values := [structured_parameter(value) for item in group.out.precomputed for value in item.values]:
        all_set = ", ".join(["true"] * len(values))
        members = f"{_precomputed_struct(values)}\n\nusing meta_return_ty = precompute_out<{all_set}>;\n{members}"
    parent = group.out.structured_inherits or "at::impl::MetaBase"
    return f"struct TORCH_API {meta_class(group)} : public {parent} {{\n{indent(members)}\n}};"


def _precomputed_struct(values: Sequence[Parameter]) -> str:
    """Its template arguments record which values are set, so a meta function that forgets one does not compile."""
    flags = ", ".join(f"bool {value.name.upper()} = false" for value in values)
    fields = "\n".join(f"{without_reference(value.type)} {value.name};" for value in values)
    members = paragraphs([*(_setter(value, values) for value in values), fields])
    return f"template <{flags}>\nstruct TORCH_API precompute_out {{\n{indent(members)}\n}};"


def _setter(value: Parameter, values: Sequence[Parameter]) -> str:
    flags = ", ".join("true" if other is value else other.name.upper() for other in values)
    # Only values that are set are read; the others are still indeterminate.
    copies = "".join(
        f"\n  if constexpr ({other.name.upper()}) next.{other.name} = this->{other.name};"
        for other in values
        if other is not value
    )
    return f"""\
precompute_out<{flags}> set_{value.name}({without_reference(value.type)} value) {{
  static_assert(!{value.name.upper()}, "{value.name} is set twice");
  precompute_out<{flags}> next{{}};{copies}
  next.{value.name} = std::move(value);
  return next;
}}"""
