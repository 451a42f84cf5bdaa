"""The build rules' step for the Python bindings.

It writes each source into `src/`, and the slice of that source's header set into `slices/`. The public headers go into
`include/`.
"""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Mapping, Sequence

from torchgen_lib.aten.slicing import GeneratedHeaders, finished_header, includes_in
from torchgen_lib.aten_autograd.layout import FACTORIES_HEADER, KERNELS_HEADER, NODES_HEADER
from torchgen_lib.aten_autograd.load import parse_aten_derivatives
from torchgen_lib.aten_autograd.model import is_factory
from torchgen_lib.aten_autograd.outputs.factories import factories_header
from torchgen_lib.aten_autograd.outputs.kernels import kernels_header
from torchgen_lib.aten_autograd.outputs.nodes import nodes_header
from torchgen_lib.aten_bindings.load import parse_deprecated
from torchgen_lib.aten_bindings.plan import plan_annotated_arguments, plan_bindings, plan_view_metas
from torchgen_lib.cli.build_steps.aten_plan import aten_parser, plan_from_flags
from torchgen_lib.cli.running import exit_status, write_outputs
from torchgen_lib.emit.includes import headers_of, operator_header
from torchgen_lib.emit.output import AnyTask, Task, render
from torchgen_lib.emit.slices import Slice, encode_slice
from torchgen_lib.load.operators import parse_native_yaml
from torchgen_lib.model.operator import NativeFunction

_FOLDER = "torch/csrc/autograd/generated"
# The templates include hand-written headers, which in turn include the headers of these operators.
_ALWAYS_INCLUDED = ("alias", "empty_like", "view", "view_copy", "zeros")
# The template of the nodes' classes includes <ATen/ATen.h>, but nothing there calls an operator. With the real umbrella
# headers, every edit of an operator would recompile it.
_EMPTY_UMBRELLAS = [
    Task(path, finished_header, "// This compile needs no operator of this header.\n")
    for path in ("ATen/Functions.h", "ATen/NativeFunctions.h")
]
_FACTORY_NAME = re.compile(r"\btorch::(\w+?)(?:_symint)?\b")


def main(argv: Sequence[str]) -> int:
    parser = aten_parser()
    for flag in ("--derivatives", "--deprecated", "--autograd-templates"):
        parser.add_argument(flag, required=True)
    flags = parser.parse_args(argv)
    return exit_status(lambda: write_outputs(flags.folder, _files(flags, parser)))


def _files(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> dict[str, str]:
    """Returns the text of each of the step's outputs, by its path."""
    aten, options = plan_from_flags(flags, parser)
    # ATen's plan ignores the kernels of some devices. The derivatives are written for the operators with all of them.
    operators = parse_native_yaml(flags.native_functions, flags.tags)
    derivatives = parse_aten_derivatives(flags.derivatives, operators)
    deprecated = parse_deprecated(flags.deprecated, operators.native_functions)
    bindings = render(
        plan_bindings(operators, derivatives, deprecated, options.version).tasks, flags.autograd_templates
    )
    bindings |= render(plan_view_metas(aten.operators, options.selection).tasks, flags.templates)
    own_headers = {f"{_FOLDER}/{name}": text for name, text in bindings.items() if name.endswith(".h")}
    autograd_tasks: list[AnyTask] = [
        Task(f"{_FOLDER}/{NODES_HEADER}", nodes_header, derivatives.with_nodes),
        Task(f"{_FOLDER}/{KERNELS_HEADER}", kernels_header, None),
    ]
    shared_headers = own_headers | render(autograd_tasks, flags.autograd_templates)
    aten_headers = GeneratedHeaders(aten.tasks)

    files = render(plan_annotated_arguments(operators, options.version).tasks, flags.autograd_templates)
    files |= {f"include/{path}": text for path, text in own_headers.items()}
    for name, text in bindings.items():
        stem, extension = os.path.splitext(name)
        if extension == ".cpp":
            factories = _factories_header(text, operators.native_functions, flags.autograd_templates)
            files[f"src/{name}"] = text
            files[f"slices/{stem}.json"] = encode_slice(_header_set(text, shared_headers | factories, aten_headers))
    return files


def _factories_header(source: str, functions: Sequence[NativeFunction], template_dir: str) -> dict[str, str]:
    """Returns a `variable_factories.h` with just the factories that the source names, so that others do not matter."""
    named = set(_FACTORY_NAME.findall(source))
    factories = [f for f in functions if f.func.name.name in named and is_factory(f)]
    task = Task(f"{_FOLDER}/{FACTORIES_HEADER}", factories_header, factories, includes=headers_of(factories, ""))
    return render([task], template_dir)


def _header_set(source: str, texts: Mapping[str, str], aten_headers: GeneratedHeaders) -> Slice:
    """Returns the generated headers that a source reads. `texts` has those that are not ATen's, by their paths."""
    includes = includes_in(source)
    read = sorted(texts.keys() & includes)
    for path in read:
        includes += includes_in(texts[path])
    includes += [operator_header(root) for root in _ALWAYS_INCLUDED]
    headers = aten_headers.beyond_core(includes)
    headers += [Task(path, finished_header, texts[path]) for path in read]
    if "ATen/ATen.h" in includes:
        headers += _EMPTY_UMBRELLAS
    return Slice(None, headers)
