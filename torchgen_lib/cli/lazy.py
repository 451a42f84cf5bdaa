"""Generates a lazy backend: its IR nodes, the kernels that build them, and their registration.

example:
  torchgen-lib lazy -s lazy.yaml -o gen --gen-ts-lowerings --node-base TsNode --backend-name Mine \\
      --shape-inference-hdr my_lazy.h --subclasses lowerings.py
"""

from __future__ import annotations

import argparse
import dataclasses
import os

from torchgen_lib.backend.checks import missing_kernels, missing_shape_functions, name_clashes
from torchgen_lib.backend.lazy.ir import GenLazyIR, GenTSLazyIR
from torchgen_lib.backend.lazy.native_functions import GenLazyNativeFuncDefinition, GenLazyShapeInferenceDefinition
from torchgen_lib.backend.lazy.plan import LazyGenerators, LazyHeaders, LazyPlan
from torchgen_lib.backend.plan import backend_files
from torchgen_lib.cli import backend as backend_command
from torchgen_lib.cli.flags import add_flag, add_switch
from torchgen_lib.cli.installed_torch import package_folder
from torchgen_lib.cli.lazy_subclasses import Subclasses
from torchgen_lib.cli.running import fault_without_location, warn
from torchgen_lib.load.yaml.values import IDENTIFIER
from torchgen_lib.support.cpp_lexer import includes
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location
from torchgen_lib.support.source_text import read_source

_NAMES = {f.name: f.default for f in dataclasses.fields(GenLazyNativeFuncDefinition) if isinstance(f.default, str)}
_TORCH_HEADERS = "torch/csrc/"
_TORCH_SHAPES = f"{_TORCH_HEADERS}lazy/core/shape_inference.h"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    backend_command.add_arguments(parser)
    add_switch(parser, "--gen-ts-lowerings", "give each node a TorchScript lowering, and reuse nodes")
    add_switch(parser, "--gen-forced-fallback-code", "let force_eager_fallback send a call to ltc_eager_fallback")
    add_switch(parser, "--no-lazy-shape", "the nodes take no shapes")
    add_switch(parser, "--build-in-tree", "include the generated headers in angle brackets")
    add_switch(parser, "--create-from-first-tensor", "call --create-tensor as a method of the first lazy tensor")
    add_flag(parser, "--subclasses", metavar="FILE.py", help="a Python file with subclasses of the generators")
    add_flag(
        parser,
        "--shape-inference-file",
        action="append",
        metavar="FILE",
        help="where to read the shape functions, if not at their header's path; may be repeated",
    )
    names = {
        "backend_name": "TorchScript",
        "node_base": "Node",
        "node_base_hdr": "",
        "tensor_class_hdr": f"{_TORCH_HEADERS}lazy/core/tensor.h",
        "shape_inference_hdr": _TORCH_SHAPES,
        **_NAMES,
    }
    group = parser.add_argument_group("the backend's C++ names and headers")
    for name, default in names.items():
        add_flag(
            group, f"--{name.replace('_', '-')}", default=default, metavar="TEXT", help=f"default: {default or 'none'}"
        )


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    backend_command.write(flags, generate(flags, parser), "backend")


def generate(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> dict[str, str]:
    if not IDENTIFIER.fullmatch(f"_{flags.backend_name}"):
        parser.error("--backend-name becomes part of a C++ name, so it takes letters, digits and '_'")
    options = backend_command.options_from(flags, parser)
    options = options._replace(build_in_tree=flags.build_in_tree, registrar=flags.backend_name)
    backend, operators = backend_command.load(flags, parser)
    headers = LazyHeaders(*map(_as_included, (flags.node_base_hdr, flags.tensor_class_hdr, flags.shape_inference_hdr)))
    with Subclasses(flags.subclasses) as subclasses:
        plan = LazyPlan(backend, _generators(flags, backend.class_name, subclasses))
        faults = [
            *name_clashes(backend),
            *plan.faults(),
            *(missing_kernels(backend, flags.impl_path, backend.full_codegen) if flags.impl_path else ()),
        ]
        if (needed := plan.shape_functions()) and flags.shape_inference_hdr:
            paths = flags.shape_inference_file or _shape_files(flags.shape_inference_hdr)
            faults += missing_shape_functions(needed, paths)
        backend_command.raise_faults(faults)
        return {**backend_files(backend, operators, options), **plan.files(headers, options)}


def _generators(flags: argparse.Namespace, class_name: str, subclasses: Subclasses) -> LazyGenerators:
    use_lazy_shape = not flags.no_lazy_shape
    nodes = subclasses.of(GenLazyIR, GenTSLazyIR if flags.gen_ts_lowerings else GenLazyIR)
    if flags.gen_ts_lowerings:
        _check_torchscript(flags, nodes)
    kernels = subclasses.of(GenLazyNativeFuncDefinition, GenLazyNativeFuncDefinition)
    settings = {
        name: getattr(flags, name) for name in (*_NAMES, "gen_forced_fallback_code", "create_from_first_tensor")
    }
    return LazyGenerators(
        nodes(flags.backend_name, flags.node_base, use_lazy_shape),
        kernels(class_name, use_lazy_shape, **settings),
        subclasses.of(GenLazyShapeInferenceDefinition, GenLazyShapeInferenceDefinition)(),
    )


def _check_torchscript(flags: argparse.Namespace, nodes: type[GenLazyIR]) -> None:
    if not issubclass(nodes, GenTSLazyIR):
        message = f"--gen-ts-lowerings would have no effect, since {nodes.__name__} does not derive from GenTSLazyIR"
        raise InputError(Diagnostic(Location(flags.subclasses, 0), message, "derive it from that, or drop the flag"))
    if flags.node_base == "Node" and not flags.node_base_hdr:
        message = "the nodes will not compile: --gen-ts-lowerings overrides a method that PyTorch's Node does not have"
        warn(fault_without_location(message, "give --node-base TsNode, or a class that derives from it", "warning"))


def _as_included(path: str) -> str:
    """No output holds a path of this machine: an absolute one is cut at `torch/csrc/`, or else to its last part."""
    if not os.path.isabs(path):
        return path
    _, found, rest = path.rpartition(f"/{_TORCH_HEADERS}")
    return _TORCH_HEADERS + rest if found else os.path.basename(path)


def _shape_files(header: str) -> list[str]:
    """A header that includes PyTorch's adds to it."""
    path = _found(header)
    includes_torch = any(include.name == _TORCH_SHAPES for include in includes(read_source(path)))
    return [path, _found(_TORCH_SHAPES)] if includes_torch else [path]


def _found(header: str) -> str:
    torch = None if os.path.exists(header) else package_folder("torch")
    return os.path.join(torch, "include", header) if torch and header.startswith(_TORCH_HEADERS) else header
