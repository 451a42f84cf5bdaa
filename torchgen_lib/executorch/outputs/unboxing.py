"""One shard of the wrappers that take a kernel's arguments from the runtime's stack, and their registration."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.emit.text import block, function, in_namespace, paragraphs, schema_comment, tuple_parts
from torchgen_lib.executorch.model import DEFAULT_KEY, EtOperator
from torchgen_lib.executorch.outputs.declarations import RUNTIME, kernel_call
from torchgen_lib.executorch.signatures import SCOPE, is_written_tensor, kernel_signature, value_type
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument
from torchgen_lib.support.own_templates import own_template

HEADERS = (
    *(f"{RUNTIME}/core/{name}.h" for name in ("evalue", "event_tracer_hooks")),
    *(f"{RUNTIME}/{name}.h" for name in ("kernel/operator_registry", "platform/log", "platform/profiler")),
)
_EITHER_MODE = "::executorch::aten"
_CLAIMS = "registered_executorch_kernel"


class Unboxing(NamedTuple):
    aten_mode: bool = False
    catches_exceptions: bool = False


def definitions(operators: Sequence[EtOperator], style: Unboxing, entry_points: Sequence[str]) -> str:
    """With `entry_points`, registration waits for a call of the first, which calls the others."""
    wrappers: list[str] = []
    rows = []
    for operator in operators:
        names = dict.fromkeys(operator.kernels.values(), "")
        for key, kernel in operator.kernels.items():
            if not names[kernel]:
                names[kernel] = f"unbox_{len(wrappers)}_{operator.function.func.name.identifier}"
                wrappers.append(_wrapper(names[kernel], operator, key, style))
            texts = [operator.function.qualified_name, *[key] * (key != DEFAULT_KEY)]
            rows.append(f"""    Kernel({"".join(f'"{text}", ' for text in texts)}&{names[kernel]}),\n""")
    fragments = ["unboxing", *["aten_mode"] * style.aten_mode]
    support = [own_template(f"executorch/{name}.inc").pattern.rstrip() for name in fragments]
    table = f"const Kernel kernels[] = {{\n{''.join(rows)}}};" if rows else ""
    register = f"runtime::register_kernels({{kernels, {len(rows)}}})" if rows else "Error::Ok"
    if entry_points:
        return paragraphs(
            [in_namespace("", paragraphs([*support, *wrappers, table])), _entry_point(entry_points, register)]
        )
    static = f"[[maybe_unused]] const Error registered = {register};"
    claims = _claims(operators, style.aten_mode)
    return paragraphs([in_namespace("", paragraphs([*support, *wrappers, table, static])), claims])


def _entry_point(names: Sequence[str], register: str) -> str:
    declarations = "\n".join(f"::executorch::runtime::Error {name}();" for name in names)
    others = [f"if (const auto error = {name}(); error != Error::Ok) return error;" for name in names[1:]]
    definition = function(f"::executorch::runtime::Error {names[0]}()", [*others, f"return ::{register};"])
    return in_namespace(SCOPE, paragraphs([declarations, definition]))


def _claims(operators: Sequence[EtOperator], aten_mode: bool) -> str:
    """The runtime aborts at start-up on a second kernel for a key. With a symbol for each, the linker tells first."""
    lines = []
    for operator in operators:
        f = operator.function
        scope = f"{f.namespace}::op_{f.func.name.name}::overload_{f.func.name.overload_name or 'default'}"
        for key in operator.kernels:
            name = re.sub("[/;,|]", lambda match: {";": "_order_", "|": "_and_"}.get(match[0], "_"), key)
            lines.append(f"namespace {scope} {{ extern const char key_{name}; const char key_{name} = 0; }}")
    comment = "// A second library with one of these kernels is a link error, and not an abort at start-up."
    # Each mode has a registry of its own, and one program may have both.
    registry = _CLAIMS + "_in_aten_mode" * aten_mode
    return f"{comment}\n{in_namespace(registry, chr(10).join(lines))}" if lines else ""


def _unboxed(argument: Argument, value: str, aten_mode: bool) -> str:
    type = argument.type
    if type.text == "Tensor" or (is_written_tensor(argument) and not aten_mode):
        return f"{value}->toTensor()"
    if aten_mode and type.text == "Tensor?[]":
        return f"c10::List<std::optional<at::Tensor>>({value}->toListOptionalTensor())"
    if aten_mode and type.base == "Generator":
        return f"to_none(*{value})"
    if aten_mode and type.base == "bool" and type.is_list:
        return f"to_array<{type.size}>(*{value})"
    if type.is_optional and type.elem:
        return f"{value}->toOptional<{value_type(type.elem, _EITHER_MODE)}>()"
    return f"{value}->to<{value_type(type, _EITHER_MODE)}>()"


def _wrapper(name: str, operator: EtOperator, key: str, style: Unboxing) -> str:
    f = operator.function
    sig = kernel_signature(f, aten_mode=style.aten_mode)
    context, stack, scope = sig.local("context"), sig.local("stack"), sig.local("scope")
    tracer = f"{context}.internal_event_tracer()"
    # The forms with out arguments have one place for all their results.
    places = 1 if f.func.out else max(len(f.func.returns), 1)
    call = kernel_call(operator, key, context, aten_mode=style.aten_mode)
    work = [
        f'runtime::internal::EventTracerProfileOpScope {scope}({tracer}, "native_call_{f.func.name}");',
        f'EXECUTORCH_SCOPE_PROF("native_call_{f.func.name}");',
        *_call(f, call, stack, sig.local("result"), style.aten_mode),
        *(f"runtime::internal::event_tracer_log_evalue({tracer}, *{stack}[{i}]);" for i in _outputs(f)),
    ]
    statements = [
        f'if (!has_size({context}, {stack}, {len(sig.names) + places}, "{f.qualified_name}")) return;',
        *(
            f"auto&& {a.name} = {_unboxed(a, f'{stack}[{i}]', style.aten_mode)};"
            for i, a in enumerate(f.func.arguments)
        ),
        *(_caught(work, f, context) if style.catches_exceptions else work),
    ]
    return f"{schema_comment(f)}\n{function(f'void {name}(Context& {context}, Stack {stack})', statements)}"


def _call(f: NativeFunction, call: str, stack: str, result: str, aten_mode: bool) -> list[str]:
    end = len(f.func.arguments)
    if f.func.out and not f.func.returns:
        return [f"{call};", f"{stack}[{end}] = {stack}[{len(f.func.inputs)}];"]
    if f.func.out or not f.func.returns:
        return [f"{call};"]
    parts = tuple_parts(result, len(f.func.returns))
    is_symbolic = [aten_mode and r.type.base == "SymInt" for r in f.func.returns]
    unpacked = [part + ".expect_int()" * symbolic for part, symbolic in zip(parts, is_symbolic, strict=True)]
    return [f"auto&& {result} = {call};", *(f"*{stack}[{end + i}] = EValue({p});" for i, p in enumerate(unpacked))]


def _outputs(f: NativeFunction) -> list[int]:
    """The places on the stack that the call has written."""
    arguments = f.func.arguments
    if f.func.out or not f.func.returns:
        return [arguments.index(a) for a in f.func.out or f.func.mutations]
    return [len(arguments) + i for i in range(len(f.func.returns))]


def _caught(work: list[str], f: NativeFunction, context: str) -> list[str]:
    handler = [f'ET_LOG(Error, "{f.qualified_name} threw: %s", error.what());', f"{context}.fail(Error::Internal);"]
    return [*block("try", work)[:-1], *block("} catch ([[maybe_unused]] const std::exception& error)", handler)]
