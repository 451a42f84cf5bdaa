"""Writes one shard of `RegisterCodegenUnboxedKernels_N.cpp` or `RegisterKernels_N.cpp`: wrappers and registration."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import file_text, in_namespace, paragraphs
from torchgen_lib.emit.writer import Writer
from torchgen_lib.executorch.model import DEFAULT_KEY, EtOperator
from torchgen_lib.executorch.outputs.kernel_declarations import KERNELS_HEADER
from torchgen_lib.executorch.signatures import EXECUTOR_NAMESPACE
from torchgen_lib.executorch.unboxing import unboxing_wrapper
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.support.own_templates import own_template

# These replacements turn a kernel key into a part of a C++ name.
_KEY_AS_NAME = str.maketrans({"/": "_", ",": "_", ";": "_order_", "|": "_and_"})


class RegistrationShard(NamedTuple):
    """The operators that one source file registers, each with only its selected kernels."""

    operators: Sequence[EtOperator]
    aten_mode: bool
    catches_exceptions: bool
    entry_points: Sequence[str]
    """The name of this shard's registration function, then those of the other shards that it calls.

    If it is empty, the shard is registered at start-up.
    """


@writes_text()
def registration_source(task: Task[RegistrationShard]) -> str:
    """Returns the shard's wrappers, a table of them, and the code that gives that table to the runtime."""
    shard = task.content
    definitions = [_helpers("unboxing")]
    if shard.aten_mode:
        definitions.append(_helpers("aten_mode"))
    wrappers, rows = _wrappers_and_table_rows(shard)
    definitions += wrappers
    if rows:
        table = "".join(f"    {row},\n" for row in rows)
        definitions.append(f"const Kernel kernels[] = {{\n{table}}};")
        registration = f"runtime::register_kernels({{kernels, {len(rows)}}})"
    else:
        registration = "Error::Ok"

    if shard.entry_points:
        exported = _entry_point(shard.entry_points, registration)
    else:
        definitions.append(f"[[maybe_unused]] const Error registered = {registration};")
        exported = _link_time_symbols(shard)
    body = paragraphs([in_namespace("", paragraphs(definitions)), exported])
    return file_text(task.path, task.includes, [f'"{KERNELS_HEADER}"'], body)


def _helpers(name: str) -> str:
    return own_template(f"executorch/{name}.inc").pattern.rstrip()


def _wrappers_and_table_rows(shard: RegistrationShard) -> tuple[list[str], list[str]]:
    """Returns a wrapper for each kernel, and a row of the table for each kernel key. Keys may share a kernel."""
    wrappers: list[str] = []
    rows = []
    for operator in shard.operators:
        f = operator.function
        wrapper_names: dict[BackendMetadata, str] = {}
        for key, kernel in operator.kernels.items():
            if kernel not in wrapper_names:
                name = f"unbox_{len(wrappers)}_{f.func.name.identifier}"
                wrapper = unboxing_wrapper(
                    name, operator, key, aten_mode=shard.aten_mode, catches_exceptions=shard.catches_exceptions
                )
                wrappers.append(wrapper)
                wrapper_names[kernel] = name
            if key == DEFAULT_KEY:
                rows.append(f'Kernel("{f.qualified_name}", &{wrapper_names[kernel]})')
            else:
                rows.append(f'Kernel("{f.qualified_name}", "{key}", &{wrapper_names[kernel]})')
    return wrappers, rows


def _entry_point(entry_points: Sequence[str], registration: str) -> str:
    """Returns the function that registers the shard, for manual registration."""
    own_entry_point, *other_entry_points = entry_points
    out = Writer()
    for name in entry_points:
        out.line(f"::executorch::runtime::Error {name}();")
    out.line()
    with out.block(f"::executorch::runtime::Error {own_entry_point}()"):
        for name in other_entry_points:
            out.line(f"if (const auto error = {name}(); error != Error::Ok) return error;")
        out.line(f"return ::{registration};")
    return in_namespace(EXECUTOR_NAMESPACE, out.text())


def _link_time_symbols(shard: RegistrationShard) -> str:
    """Returns a symbol for each kernel key, so that two libraries that register the same one fail to link.

    Without the symbols, the runtime would abort at start-up.
    """
    symbols = []
    for operator in shard.operators:
        f = operator.function
        overload = f.func.name.overload_name or "default"
        namespace = f"{f.namespace}::op_{f.func.name.name}::overload_{overload}"
        for key in operator.kernels:
            symbol = f"key_{key.translate(_KEY_AS_NAME)}"
            symbols.append(f"namespace {namespace} {{ extern const char {symbol}; const char {symbol} = 0; }}")
    if not symbols:
        return ""
    # Each mode has a registry of its own, and one program may have both.
    registry = "registered_executorch_kernel_in_aten_mode" if shard.aten_mode else "registered_executorch_kernel"
    comment = "// A second library with one of these kernels is a link error, and not an abort at start-up."
    return comment + "\n" + in_namespace(registry, "\n".join(symbols))
