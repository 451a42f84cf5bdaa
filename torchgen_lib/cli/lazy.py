"""Generates a lazy backend: its IR nodes, the kernels that build them, and their registration.

example:
  torchgen-lib lazy -s lazy.yaml -o gen --gen-ts-lowerings --node-base TsNode --backend-name Mine \\
      --shape-inference-hdr my_lazy.h --subclasses lowerings.py
"""

from __future__ import annotations

import argparse
import dataclasses
import os

from torchgen_lib.backend.lazy.kernel_generators import GenLazyNativeFuncDefinition, GenLazyShapeInferenceDefinition
from torchgen_lib.backend.lazy.node_generators import GenLazyIR, GenTSLazyIR
from torchgen_lib.backend.lazy.plan import LazyOptions, plan_lazy
from torchgen_lib.cli import backend as backend_command
from torchgen_lib.cli.flags import add_flag, add_switch
from torchgen_lib.cli.lazy_subclasses import Subclasses
from torchgen_lib.cli.running import fault_without_location, warn
from torchgen_lib.emit.output import render
from torchgen_lib.load.yaml.values import IDENTIFIER
from torchgen_lib.support.cpp_lexer import includes
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location
from torchgen_lib.support.packages import package_folder
from torchgen_lib.support.source_text import read_source

# The fields of the kernel generator that hold a C++ name, with their defaults. Each is also a flag.
_KERNEL_NAME_FLAGS = {
    field.name: field.default
    for field in dataclasses.fields(GenLazyNativeFuncDefinition)
    if isinstance(field.default, str)
}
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
    defaults = {
        "backend_name": "TorchScript",
        "node_base": "Node",
        "node_base_hdr": "",
        "tensor_class_hdr": f"{_TORCH_HEADERS}lazy/core/tensor.h",
        "shape_inference_hdr": _TORCH_SHAPES,
        **_KERNEL_NAME_FLAGS,
    }
    group = parser.add_argument_group("the backend's C++ names and headers")
    for name, default in defaults.items():
        flag = "--" + name.replace("_", "-")
        add_flag(group, flag, default=default, metavar="TEXT", help=f"default: {default or 'none'}")


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    backend_command.write(flags, generate(flags, parser))


def generate(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> dict[str, str]:
    """Returns the text of each file, by its name. The first file is the header that declares the kernels."""
    if not IDENTIFIER.fullmatch(f"_{flags.backend_name}"):
        parser.error("--backend-name becomes part of a C++ name, so it takes letters, digits and '_'")
    options = backend_command.options_from(flags, parser)
    options = options._replace(build_in_tree=flags.build_in_tree, registrar_name=flags.backend_name)
    backend, operators = backend_command.load(flags, parser)
    # Planning and rendering both call the backend's subclasses, so both are inside the block that locates their faults.
    with Subclasses(flags.subclasses) as subclasses:
        lazy_options = LazyOptions(
            node_generator=_node_generator(flags, subclasses),
            kernel_generator=_kernel_generator(flags, subclasses, backend.class_name),
            shape_generator=subclasses.choose(GenLazyShapeInferenceDefinition)(),
            node_base_header=_as_included(flags.node_base_hdr),
            tensor_class_header=_as_included(flags.tensor_class_hdr),
            shape_inference_header=_as_included(flags.shape_inference_hdr),
        )
        if flags.shape_inference_hdr:
            lazy_options = lazy_options._replace(find_shape_files=lambda: _shape_files(flags))
        return render(plan_lazy(backend, operators, options, lazy_options).tasks)


def _node_generator(flags: argparse.Namespace, subclasses: Subclasses) -> GenLazyIR:
    generator_class = subclasses.choose(GenLazyIR)
    if flags.gen_ts_lowerings:
        if generator_class is GenLazyIR:
            generator_class = GenTSLazyIR
        _check_torchscript(flags, generator_class)
    return generator_class(flags.backend_name, flags.node_base, not flags.no_lazy_shape)


def _kernel_generator(
    flags: argparse.Namespace, subclasses: Subclasses, class_name: str
) -> GenLazyNativeFuncDefinition:
    generator_class = subclasses.choose(GenLazyNativeFuncDefinition)
    cpp_names = {name: getattr(flags, name) for name in _KERNEL_NAME_FLAGS}
    return generator_class(
        class_name,
        not flags.no_lazy_shape,
        **cpp_names,
        gen_forced_fallback_code=flags.gen_forced_fallback_code,
        create_from_first_tensor=flags.create_from_first_tensor,
    )


def _check_torchscript(flags: argparse.Namespace, generator_class: type[GenLazyIR]) -> None:
    """Checks that `--gen-ts-lowerings` suits the node generator and the nodes' base class."""
    if not issubclass(generator_class, GenTSLazyIR):
        name = generator_class.__name__
        message = f"--gen-ts-lowerings would have no effect, since {name} does not derive from GenTSLazyIR"
        raise InputError(Diagnostic(Location(flags.subclasses, 0), message, "derive it from that, or drop the flag"))
    if flags.node_base == "Node" and not flags.node_base_hdr:
        message = "the nodes will not compile: --gen-ts-lowerings overrides a method that PyTorch's Node does not have"
        warn(fault_without_location(message, "give --node-base TsNode, or a class that derives from it", "warning"))


def _as_included(path: str) -> str:
    """Returns the path by which to include a header.

    No output may hold a path of this machine, so an absolute path is cut at `torch/csrc/`, or else to its last part.
    """
    if not os.path.isabs(path):
        return path
    _, separator, rest = path.rpartition(f"/{_TORCH_HEADERS}")
    if separator:
        return _TORCH_HEADERS + rest
    return os.path.basename(path)


def _shape_files(flags: argparse.Namespace) -> list[str]:
    """Returns the files that declare the shape functions: the user's header, and PyTorch's if that includes it."""
    if flags.shape_inference_file:
        return list(flags.shape_inference_file)
    path = _header_file(flags.shape_inference_hdr)
    included = [include.name for include in includes(read_source(path))]
    if _TORCH_SHAPES in included:
        return [path, _header_file(_TORCH_SHAPES)]
    return [path]


def _header_file(header: str) -> str:
    """Returns where to read a header: at its own path, or if it is one of PyTorch's, in the installed torch."""
    if os.path.exists(header) or not header.startswith(_TORCH_HEADERS):
        return header
    torch_folder = package_folder("torch")
    if not torch_folder:
        return header
    return os.path.join(torch_folder, "include", header)
