"""The functions and Tensor methods that C++ users call."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from torchgen_lib.cpp.conventions import ApiOverload, api_overloads, method_overloads
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.signature import prepend
from torchgen_lib.emit.operators import KEY_SET_PARAMETER
from torchgen_lib.emit.text import paragraphs, schema_comment
from torchgen_lib.model.operator import NativeFunction


def functions(operators: Iterable[NativeFunction]) -> str:
    return paragraphs(text for f in operators for text in _functions(f))


def method_declarations(methods: Iterable[NativeFunction]) -> list[str]:
    return [f"{o.signature.declaration(api_name(f, o))} const;" for f in methods for o in method_overloads(f)]


def method_definitions(methods: Iterable[NativeFunction]) -> str:
    return paragraphs(_method(f, overload) for f in methods for overload in method_overloads(f))


def redispatch_functions(operators: Iterable[NativeFunction]) -> str:
    """For a kernel that hands a call on to the dispatch keys below its own."""
    return paragraphs([_redispatch_function(f, overload) for f in operators for overload in api_overloads(f)])


def _redispatch_function(f: NativeFunction, overload: ApiOverload) -> str:
    sig = overload.signature
    return f"""\
{schema_comment(f)}
inline {sig.returns} {api_name(f, overload)}({prepend(KEY_SET_PARAMETER, sig.declared)}) {{
  return {operator_struct(f)}::redispatch({prepend("dispatchKeySet", overload.arguments)});
}}"""


def api_name(f: NativeFunction, overload: ApiOverload) -> str:
    """A hand-written function takes the plain name where the binding is manual."""
    return f"__dispatch_{overload.name}" if f.manual_cpp_binding else overload.name


def _functions(f: NativeFunction) -> Iterator[str]:
    overloads = api_overloads(f)
    call = f"return {operator_struct(f)}::call"
    if "function" in f.variants:
        comment = schema_comment(f)
        for o in overloads:
            yield f"{comment}\ninline {o.signature.declaration(api_name(f, o))} {{\n  {call}({o.arguments});\n}}"
    if f.func.has_symint:
        templates = paragraphs(_symint_template(f, o, call) for o in overloads)
        yield f"namespace symint {{\n\n{templates}\n\n}} // namespace symint"


def _symint_template(f: NativeFunction, overload: ApiOverload, call: str) -> str:
    """`symint::name<T>` lets one function template serve `int64_t` and `SymInt`."""
    name = api_name(f, overload)
    if overload.symint:
        before, _, after = name.rpartition("_symint")
        name = before + after
    type, integer = overload.signature.local("T"), "c10::SymInt" if overload.symint else "int64_t"
    return f"""\
template <typename {type}, typename = std::enable_if_t<std::is_same_v<{type}, {integer}>>>
{overload.signature.declaration(name)} {{
  {call}({overload.arguments});
}}"""


def _method(f: NativeFunction, overload: ApiOverload) -> str:
    return f"""\
{schema_comment(f)}
inline {overload.signature.definition(f"Tensor::{api_name(f, overload)}")} const {{
  return {operator_struct(f)}::call({overload.arguments});
}}"""
