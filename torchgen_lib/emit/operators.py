"""The structs in `at::_ops`, one for each overload. Every call from C++ enters the dispatcher through one of them."""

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

# The template's only argument is the C++ signature, so operators with the same signature share one instance.
_FIND_OPERATOR = """\
template <class Schema>
static C10_NOINLINE c10::TypedOperatorHandle<Schema> findOperator(const char* name, const char* overload_name) {
  return c10::Dispatcher::singleton().findSchemaOrThrow(name, overload_name).typed<Schema>();
}"""


def declarations(functions: Iterable[NativeFunction]) -> str:
    """Returns each operator's struct."""
    return paragraphs([_declaration(f) for f in functions])


def definitions(calls: Iterable[NativeFunction | StaticRoute]) -> str:
    """Returns the `call` and `redispatch` functions of each struct.

    If an operator is given as a `StaticRoute`, its `call` goes straight to a backend and not through the dispatcher.
    """
    texts = [_FIND_OPERATOR]
    for call in calls:
        if isinstance(call, StaticRoute):
            texts.append(_definition(call.function, call))
        else:
            texts.append(_definition(call, None))
    return paragraphs(texts)


def _declaration(f: NativeFunction) -> str:
    sig = dispatcher_signature(f)
    name = f.func.name
    return f"""\
struct TORCH_API {name.identifier} {{
  using schema = {sig.function_type};
  using ptr_schema = schema*;
  static constexpr const char* name = "{f.namespace}::{name.name}";
  static constexpr const char* overload_name = "{name.overload_name}";
  static constexpr const char* schema_str = {string_literal(f.func.text)};
  static {sig.returns} call({sig.plain});
  static {sig.returns} redispatch({prepend(KEY_SET_PARAMETER, sig.plain)});
}};"""


def _definition(f: NativeFunction, route: StaticRoute | None) -> str:
    sig = dispatcher_signature(f)
    struct = f.func.name.identifier
    op = sig.local("op")
    find = f"static const auto {op} = findOperator<{struct}::schema>({struct}::name, {struct}::overload_name);"
    arguments = ", ".join(sig.names)
    call_body = static_dispatch.statements(route) if route else [find, f"return {op}.call({arguments});"]
    return f"""\
{schema_comment(f)}
{function(sig.definition(f"{struct}::call"), call_body)}

{sig.returns} {struct}::redispatch({prepend(KEY_SET_PARAMETER, sig.plain)}) {{
  {find}
  return {op}.redispatch({prepend("dispatchKeySet", arguments)});
}}"""
