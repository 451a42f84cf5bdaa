"""The headers: the kernels that a library's author defines, and the functions that call them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.translate import translate
from torchgen_lib.emit.text import function, in_namespace, paragraphs, schema_comment
from torchgen_lib.executorch.model import DEFAULT_KEY, DTYPE_CODES, EtOperator
from torchgen_lib.executorch.signatures import SCOPE, api_name, kernel_signature, with_context

RUNTIME = "executorch/runtime"
TYPE_HEADERS = (f"{RUNTIME}/core/exec_aten/exec_aten.h", f"{RUNTIME}/kernel/kernel_runtime_context.h", "tuple")


def _by_namespace(items: Iterable[tuple[str, str]], separator: str) -> str:
    found: dict[str, dict[str, None]] = {}
    for namespace, text in items:
        found.setdefault(namespace, {})[text] = None
    return paragraphs(in_namespace(namespace, separator.join(texts)) for namespace, texts in found.items())


def kernel_declarations(operators: Iterable[EtOperator], *, aten_mode: bool) -> str:
    """With ExecuTorch's types the wrappers call the one with the context. The other is there for older kernels."""
    lines = []
    for operator in (operator for operator in operators if not operator.calls_aten):
        sig = kernel_signature(operator.function, aten_mode=aten_mode)
        for kernel in operator.kernels.values():
            forms = [sig] if aten_mode else [sig, with_context(sig)]
            lines += [(kernel.cpp_namespace, f"{form.definition(kernel.kernel)};") for form in forms]
    return _by_namespace(lines, "\n")


def kernel_call(operator: EtOperator, key: str, context: str, *, aten_mode: bool) -> str:
    """With each argument in a variable of its own name."""
    f, kernel = operator.function, operator.kernels[key]
    sig = kernel_signature(f, aten_mode=aten_mode)
    if operator.calls_aten:
        return f"{operator_struct(f)}::call({translate(sig, dispatcher_signature(f))})"
    return f"::{kernel.cpp_namespace}::{kernel.kernel}({', '.join(sig.names if aten_mode else [context, *sig.names])})"


def functions(operators: Iterable[EtOperator], *, aten_mode: bool) -> str:
    """Each calls its operator's default kernel."""
    texts = []
    for operator in (operator for operator in operators if DEFAULT_KEY in operator.kernels):
        f = operator.function
        sig = with_context(kernel_signature(f, aten_mode=aten_mode))
        call = kernel_call(operator, DEFAULT_KEY, sig.names[0], aten_mode=aten_mode)
        body = [*[f"(void){sig.names[0]};"] * aten_mode, f"return {call};"]
        texts.append(
            (
                f"{SCOPE}::{f.namespace}",
                f"{schema_comment(f)}\n{function(f'inline {sig.definition(api_name(f))}', body)}",
            )
        )
    return _by_namespace(texts, "\n\n")


def registration_function(name: str) -> str:
    comment = "// Registers this library's kernels. Call it once, before a program is loaded."
    return in_namespace(SCOPE, f"{comment}\n::executorch::runtime::Error {name}();")


def selected_dtypes(by_operator: Mapping[str, Sequence[int]], otherwise: Sequence[str]) -> str:
    """The function that a kernel's switch over dtypes asks, at compile time, whether to keep a case."""

    def among(codes: Iterable[int]) -> str:
        return " || ".join(f"code == {code}" for code in codes) or "true"

    parameters = "const char* operator_name, executorch::aten::ScalarType scalar_type"
    statements = [
        "[[maybe_unused]] const std::string_view name = operator_name;",
        "[[maybe_unused]] const int code = static_cast<int>(scalar_type);",
        *(f'if (name == "{name}") return {among(codes)};' for name, codes in by_operator.items()),
        f"return {among(DTYPE_CODES[dtype] for dtype in otherwise)};",
    ]
    return function(f"inline constexpr bool should_include_kernel_dtype({parameters})", statements)
