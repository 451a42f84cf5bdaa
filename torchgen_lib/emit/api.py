"""The functions and Tensor methods that C++ users call.

Each of them forwards to the operator's `_ops` struct:

    // aten::relu(Tensor self) -> Tensor
    inline at::Tensor relu(const at::Tensor & self) {
      return at::_ops::relu::call(self);
    }
"""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.cpp.conventions import ApiOverload, api_overloads, method_overloads
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.signature import prepend
from torchgen_lib.emit.operators import KEY_SET_PARAMETER
from torchgen_lib.emit.text import in_namespace, paragraphs, schema_comment
from torchgen_lib.model.operator import NativeFunction


def functions(operators: Iterable[NativeFunction]) -> str:
    """Returns the free functions, such as `at::add`, and the templates in `at::symint`."""
    texts = []
    for f in operators:
        if "function" in f.variants:
            for overload in api_overloads(f):
                texts.append(_function(f, overload))
        if f.func.has_symint:
            templates = [_symint_template(f, overload) for overload in api_overloads(f)]
            texts.append(in_namespace("symint", paragraphs(templates)))
    return paragraphs(texts)


def method_declarations(methods: Iterable[NativeFunction]) -> list[str]:
    """Returns the lines that declare the methods inside `class Tensor`."""
    lines = []
    for f in methods:
        for overload in method_overloads(f):
            lines.append(f"{overload.signature.declaration(api_name(f, overload))} const;")
    return lines


def method_definitions(methods: Iterable[NativeFunction]) -> str:
    """Returns the inline definitions of the methods, such as `Tensor::add`."""
    texts = []
    for f in methods:
        for overload in method_overloads(f):
            texts.append(_method(f, overload))
    return paragraphs(texts)


def redispatch_functions(operators: Iterable[NativeFunction]) -> str:
    """Returns the functions in `at::redispatch`, with which a kernel passes a call on to the dispatch keys below it."""
    texts = []
    for f in operators:
        for overload in api_overloads(f):
            texts.append(_redispatch_function(f, overload))
    return paragraphs(texts)


def api_name(f: NativeFunction, overload: ApiOverload) -> str:
    """Returns the name of the generated function.

    With `manual_cpp_binding` it gets a prefix, because ATen's hand-written function has the plain name.
    """
    return f"__dispatch_{overload.name}" if f.manual_cpp_binding else overload.name


def _function(f: NativeFunction, overload: ApiOverload) -> str:
    return f"""\
{schema_comment(f)}
inline {overload.signature.declaration(api_name(f, overload))} {{
  return {operator_struct(f)}::call({overload.arguments});
}}"""


def _symint_template(f: NativeFunction, overload: ApiOverload) -> str:
    """Returns `symint::name<T>`, which lets a user's function template serve both `int64_t` and `SymInt`."""
    name = api_name(f, overload)
    integer_type = "int64_t"
    if overload.symint:
        # The template argument chooses the overload, so `sum_symint_out` is called `sum_out` here.
        before, _, after = name.rpartition("_symint")
        name = before + after
        integer_type = "c10::SymInt"
    type_parameter = overload.signature.local("T")
    return f"""\
template <typename {type_parameter}, typename = std::enable_if_t<std::is_same_v<{type_parameter}, {integer_type}>>>
{overload.signature.declaration(name)} {{
  return {operator_struct(f)}::call({overload.arguments});
}}"""


def _method(f: NativeFunction, overload: ApiOverload) -> str:
    head = overload.signature.definition(f"Tensor::{api_name(f, overload)}")
    return f"""\
{schema_comment(f)}
inline {head} const {{
  return {operator_struct(f)}::call({overload.arguments});
}}"""


def _redispatch_function(f: NativeFunction, overload: ApiOverload) -> str:
    sig = overload.signature
    return f"""\
{schema_comment(f)}
inline {sig.returns} {api_name(f, overload)}({prepend(KEY_SET_PARAMETER, sig.declared)}) {{
  return {operator_struct(f)}::redispatch({prepend("dispatchKeySet", overload.arguments)});
}}"""
