"""Declarations of what a kernel's author defines: plain kernels, and the classes of structured ones."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from torchgen_lib.cpp.conventions import impl_signature, meta_signature, native_signature, structured_parameter
from torchgen_lib.cpp.names import kernel_class, meta_class, qualified_meta_class
from torchgen_lib.cpp.signature import Parameter
from torchgen_lib.cpp.types import without_reference
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunctionsGroup
from torchgen_lib.model.registration import Registration
from torchgen_lib.support.code_template import indent

_EXPORT_MACROS = {"XPU": "TORCH_XPU_API"}


def declarations(registrations: Iterable[Registration], *, with_defaults: bool) -> str:
    """Each kernel once, in its namespace. C++ allows a default to be declared only once, so a source has none."""
    by_namespace: dict[str, dict[str, str]] = {}
    for key, f, kernel, group in registrations:
        if kernel is None or (group and f is not group.out):
            continue
        declared = by_namespace.setdefault(kernel.cpp_namespace, {})
        if group:
            declared.setdefault(kernel_class(kernel), kernel_class_declaration(key, kernel, group))
        else:
            sig = native_signature(f, kernel.supports_symint)
            plain = sig.definition(kernel.kernel)
            declared.setdefault(plain, f"TORCH_API {sig.declaration(kernel.kernel) if with_defaults else plain};")
    return paragraphs(in_namespace(name, "\n".join(declared.values())) for name, declared in by_namespace.items())


def kernel_class_declaration(key: str, kernel: BackendMetadata, group: NativeFunctionsGroup) -> str:
    return f"""\
struct {_EXPORT_MACROS.get(key, "TORCH_API")} {kernel_class(kernel)} : public {qualified_meta_class(group)} {{
  {impl_signature(group).definition("impl")};
}};"""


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
