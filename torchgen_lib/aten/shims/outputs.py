"""Generates `c_shim_<device>.h`, which declares a device's shims, and `c_shim_<device>.cpp`, which defines them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from torchgen_lib.aten.shims import c_types
from torchgen_lib.aten.shims.model import DISPATCHED, Shim
from torchgen_lib.cpp.conventions import api_overloads, dispatcher_signature
from torchgen_lib.cpp.defaults import default_argument
from torchgen_lib.cpp.names import direct_namespace, operator_struct
from torchgen_lib.emit import reads
from torchgen_lib.emit.includes import INCLUDE_PREFIX, direct_suffix, operator_header
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import file_text, include_lines, paragraphs, schema_comment, tuple_parts
from torchgen_lib.emit.writer import Writer

FOLDER = "torch/csrc/inductor/aoti_torch/generated"
"""The folder of the files in PyTorch's source, and so the path by which the headers are included."""


class ShimSource(NamedTuple):
    header: str
    """The path by which the shims' own header is included."""
    shims: Sequence[Shim]


@writes_text()
def header(task: Task[Sequence[Shim]]) -> str:
    body = f"""\
#ifdef __cplusplus
extern "C" {{
#endif

{declarations(task.content)}

#ifdef __cplusplus
}} // extern "C"
#endif"""
    return file_text(task.path, ["torch/csrc/inductor/aoti_torch/c/shim.h"], (), body)


def declarations(shims: Iterable[Shim]) -> str:
    """Returns the declarations. A program that targets an older release does not see the shims that it lacks."""
    lines = []
    for shim in shims:
        declaration = f"AOTI_TORCH_EXPORT {_prototype(shim)};"
        if shim.since:
            condition = f"TORCH_FEATURE_VERSION >= {shim.since}"
            lines += [f"#if {condition}", declaration, f"#endif // {condition}"]
        else:
            lines.append(declaration)
    return "\n".join(lines)


def operator_headers(shims: Iterable[Shim]) -> list[str]:
    """Returns the per-operator headers that declare what these shims call."""
    headers = set()
    for shim in shims:
        suffix = "_ops" if shim.key == DISPATCHED else direct_suffix(shim.key)
        headers.add(operator_header(shim.function.root_name, suffix))
    return sorted(headers)


@writes_text(reads.DIRECT_API)
def source(task: Task[ShimSource]) -> str:
    own_header, shims = task.content
    umbrellas = sorted({_umbrella(shim.key) for shim in shims})
    includes = ["#ifdef AT_PER_OPERATOR_HEADERS", *include_lines(task.includes)]
    includes += ["#else", *include_lines(umbrellas), "#endif"]
    body = paragraphs(["\n".join(includes), "using namespace torch::aot_inductor;", *map(_definition, shims)])
    return file_text(task.path, [own_header, "torch/csrc/inductor/aoti_torch/utils.h"], (), body)


def _umbrella(key: str) -> str:
    if key == DISPATCHED:
        return f"{INCLUDE_PREFIX}Operators.h"
    return f"{INCLUDE_PREFIX}{key}Functions.h"


def _prototype(shim: Shim) -> str:
    func = shim.function.func
    parameters = []
    for argument in func.out + func.inputs:
        if argument.name not in shim.left_out:
            parameters += c_types.parameters(argument)
    for position, result in enumerate(c_types.c_results(func)):
        parameters.append(c_types.result_parameter(result, f"ret{position}"))
    return f"AOTITorchError {shim.name}({', '.join(parameters)})"


def _definition(shim: Shim) -> str:
    f = shim.function
    results = c_types.c_results(f.func)
    variable = dispatcher_signature(f).local("result")
    out = Writer()
    out.line(schema_comment(f))
    with out.block(_prototype(shim)):
        out.line("AOTI_TORCH_CONVERT_EXCEPTION_TO_ERROR_CODE({")
        out.line(f"  auto {variable} = {_call(shim)};" if results else f"  {_call(shim)};")
        for position, (result, value) in enumerate(zip(results, tuple_parts(variable, len(results)), strict=True)):
            # A caller passes null for a result that it does not want.
            out.line(f"  if (ret{position}) {{ *ret{position} = {c_types.to_c(result, value)}; }}")
        out.line("});")
    return out.text()


def _call(shim: Shim) -> str:
    f = shim.function
    values = []
    for argument in f.func.arguments:
        if argument.name in shim.left_out:
            values.append(default_argument(argument, symint=False) or "::std::nullopt")
        else:
            values.append(c_types.to_cpp(argument, shim.resolves_bits))
    if shim.key == DISPATCHED:
        callee = f"{operator_struct(f)}::call"
    else:
        # The last overload takes the arguments in the schema's order.
        callee = f"{f.cpp_namespace}::{direct_namespace(shim.key)}::{api_overloads(f)[-1].name}"
    return f"{callee}({', '.join(values)})"
