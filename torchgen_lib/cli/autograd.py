"""Generates ATen's backward nodes, autograd kernels and tracer kernels from derivatives.yaml.

example:
  torchgen-lib autograd aten/src/ATen/native/native_functions.yaml aten/src/ATen/native/tags.yaml \\
      build/torch/csrc/autograd/generated tools/autograd
"""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from torchgen_lib.aten_autograd.layout import DEFAULT_COUNTS, AutogradLayout
from torchgen_lib.aten_autograd.load import parse_aten_derivatives
from torchgen_lib.aten_autograd.plan import plan_aten_autograd, tracing_tasks
from torchgen_lib.cli import autograd_flags, selection_flags
from torchgen_lib.cli.autograd_inputs import AutogradFolder, add_paths, aten_templates, check_paths
from torchgen_lib.cli.shard_counts import shard_counts
from torchgen_lib.cli.writing import Generated, write_generated
from torchgen_lib.emit.output import render, render_in_parallel
from torchgen_lib.load.aten_inputs import AtenInputs
from torchgen_lib.load.operators import parse_native_yaml
from torchgen_lib.load.version import detect_version
from torchgen_lib.model.selection import Selection
from torchgen_lib.support.parallel import Background


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths(parser, "derivatives.yaml and templates/")
    parser.add_argument(
        "--shards",
        action="append",
        default=[],
        metavar="[NAME=]COUNT",
        help=f"how many files one of {', '.join(DEFAULT_COUNTS)} is cut into, or all of them; may be repeated",
    )
    autograd_flags.add_arguments(parser)


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    layout = AutogradLayout({**DEFAULT_COUNTS, **shard_counts(flags.shards, DEFAULT_COUNTS, parser)})
    check_paths(flags, parser, ("derivatives.yaml", "templates"))
    aten = AtenInputs(flags.native_functions, flags.tags, aten_templates(flags.native_functions))
    folder = AutogradFolder.at(flags.autograd)
    selections = selection_flags.selections_from(flags, parser)
    files = generate(aten, folder.derivatives, folder.templates, layout, selections, not flags.disable_autograd)
    write_generated(Generated(flags.out, "autograd", files))


def generate(
    aten: AtenInputs,
    derivatives_path: str,
    template_dir: str,
    layout: AutogradLayout,
    selections: Sequence[Selection] = (),
    with_kernels: bool = True,
) -> dict[str, str]:
    """Returns the text of each autograd file, by its name. `template_dir` has PyTorch's templates for them."""
    operators = parse_native_yaml(aten.native_functions, aten.tags)
    functions = operators.native_functions

    def render_tracing() -> dict[str, str]:
        return render(tracing_tasks(functions, layout), template_dir) if with_kernels else {}

    # Another core writes the tracer's kernels while this one reads the formulas.
    with Background(render_tracing) as tracing:
        derivatives = parse_aten_derivatives(derivatives_path, operators)
        trained = autograd_flags.trained_operators(selections, functions)
        version = detect_version(aten.templates)
        plan = plan_aten_autograd(functions, derivatives, version, layout, trained, with_kernels, with_tracing=False)
        return render_in_parallel(plan.tasks, template_dir) | tracing.result()
