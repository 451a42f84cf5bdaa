"""Generates PyTorch's Python bindings: the functions of torch, the methods of Tensor and the classes of nodes.

example:
  torchgen-lib bindings aten/src/ATen/native/native_functions.yaml aten/src/ATen/native/tags.yaml \\
      build/torch/csrc/autograd/generated tools/autograd
"""

from __future__ import annotations

import argparse

from torchgen_lib.aten_autograd.load import parse_nodes
from torchgen_lib.aten_bindings.load import parse_deprecated, parse_operators
from torchgen_lib.aten_bindings.plan import node_tasks, plan_annotated_arguments, plan_functions, plan_view_metas
from torchgen_lib.cli.autograd_inputs import AutogradFolder, add_paths, aten_templates, check_paths
from torchgen_lib.cli.running import warn
from torchgen_lib.cli.writing import Generated, write_generated
from torchgen_lib.emit.output import render, render_in_parallel
from torchgen_lib.load.aten_inputs import AtenInputs
from torchgen_lib.load.version import detect_version
from torchgen_lib.support.diagnostics import InputError
from torchgen_lib.support.parallel import Background


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser, "derivatives.yaml, deprecated.yaml and templates/")


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    check_paths(flags, parser, ("derivatives.yaml", "deprecated.yaml", "templates"))
    aten = AtenInputs(flags.native_functions, flags.tags, aten_templates(flags.native_functions))
    write_generated(Generated(flags.out, "bindings", generate(aten, *AutogradFolder.at(flags.autograd))))


def generate(aten: AtenInputs, derivatives_path: str, deprecated_path: str, template_dir: str) -> dict[str, str]:
    """Returns the text of each file of the bindings, by its name. `template_dir` has autograd's templates."""
    operators = parse_operators(aten.native_functions, aten.tags)
    version = detect_version(aten.templates)
    # Another core binds the nodes while this one plans the functions.
    with Background(lambda: render(node_tasks(parse_nodes(derivatives_path, operators)), template_dir)) as nodes:
        try:
            plan = plan_functions(operators, parse_deprecated(deprecated_path, operators.native_functions), version)
        except InputError:
            nodes.result()  # A fault in the derivatives is reported before any other.
            raise
        files = nodes.result()
    warn(*plan.warnings)
    files |= render_in_parallel(plan.tasks, template_dir)
    files |= render(plan_annotated_arguments(operators, version).tasks, template_dir)
    files |= render(plan_view_metas(operators).tasks, aten.templates)
    return files
