"""The `_ops` structs, through which every call enters the dispatcher."""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.literals import string_literal
from torchgen_lib.cpp.signature import prepend
from torchgen_lib.emit import static_dispatch
from torchgen_lib.emit.text import function, paragraphs, schema_comment
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import StaticRoute

KEY_SET_PARAMETER = "c10::DispatchKeySet dispatchKeySet"

# A template of the C++ signature alone, so that operators with the same signature share one copy.
_FIND_OPERATOR = """\
template <class Schema>
static C10_NOINLINE c10::TypedOperatorHandle<Schema> findOperator(const char* name, const char* overload_name) {
  return c10::Dispatcher::singleton().findSchemaOrThrow(name, overload_name).typed<Schema>();
}"""


def declarations(functions: Iterable[NativeFunction]) -> str:
    return paragraphs(map(_declaration, functions))


def definitions(calls: Iterable[NativeFunction | StaticRoute]) -> str:
    return paragraphs([_FIND_OPERATOR, *map(_definition, calls)])


def _declaration(f: NativeFunction) -> str:
    sig = dispatcher_signature(f)
    name = f.func.name
    return f"""\
struct TORCH_API {name.identifier} {{
  using schema = {sig.function_type};
  using ptr_schema = schema*;
  static constexpr const char* name = "{f.namespace}::{name.name}";
  static constexpr const char* overload_name = "{name.overload_name}";
  static constexpr const char* schema_str = {string_literal(str(f.func))};
  static {sig.returns} call({sig.plain});
  static {sig.returns} redispatch({prepend(KEY_SET_PARAMETER, sig.plain)});
}};"""


def _definition(call: NativeFunction | StaticRoute) -> str:
    f = call.function if isinstance(call, StaticRoute) else call
    sig = dispatcher_signature(f)
    struct = f.func.name.identifier
    op = sig.local("op")
    find = f"static const auto {op} = findOperator<{struct}::schema>({struct}::name, {struct}::overload_name);"
    arguments = ", ".join(sig.names)
    body = (
        static_dispatch.statements(call) if isinstance(call, StaticRoute) else [find, f"return {op}.call({arguments});"]
    )
    return f"""\
{schema_comment(f)}
{function(sig.definition(f"{struct}::call"), body)}

{sig.returns} {struct}::redispatch({prepend(KEY_SET_PARAMETER, sig.plain)}) {{
  {find}
  return {op}.redispatch({prepend("dispatchKeySet", arguments)});
}}"""
