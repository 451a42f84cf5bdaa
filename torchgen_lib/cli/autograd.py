"""Generates ATen's backward nodes, autograd kernels and tracer kernels from derivatives.yaml.

example:
  torchgen-lib autograd aten/src/ATen/native/native_functions.yaml aten/src/ATen/native/tags.yaml \\
      build/torch/csrc/autograd/generated tools/autograd
"""

from __future__ import annotations

import argparse
import os

from torchgen_lib.aten.plan import AtenInputs
from torchgen_lib.aten_autograd.layout import DEFAULT_COUNTS, AutogradLayout
from torchgen_lib.aten_autograd.load import parse_aten_derivatives
from torchgen_lib.aten_autograd.plan import plan_aten_autograd
from torchgen_lib.cli.running import fault_without_location, warn
from torchgen_lib.cli.shard_counts import shard_counts
from torchgen_lib.cli.writing import Generated, write_generated
from torchgen_lib.emit.output import render
from torchgen_lib.load.operators import parse_native_yaml
from torchgen_lib.load.version import detect_version
from torchgen_lib.support.diagnostics import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("native_functions", metavar="NATIVE_FUNCTIONS", help="ATen's native_functions.yaml")
    parser.add_argument("tags", metavar="TAGS", help="ATen's tags.yaml")
    parser.add_argument("out", metavar="OUT", help="the output folder")
    parser.add_argument("autograd", metavar="AUTOGRAD_DIR", help="the folder with derivatives.yaml and templates/")
    parser.add_argument(
        "--shards",
        action="append",
        default=[],
        metavar="[NAME=]COUNT",
        help=f"how many files one of {', '.join(DEFAULT_COUNTS)} is cut into, or all of them; may be repeated",
    )


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    layout = AutogradLayout({**DEFAULT_COUNTS, **shard_counts(flags.shards, DEFAULT_COUNTS, parser)})
    _check_paths(flags, parser)
    aten = AtenInputs(flags.native_functions, flags.tags, _aten_templates(flags.native_functions))
    derivatives = os.path.join(flags.autograd, "derivatives.yaml")
    template_dir = os.path.join(flags.autograd, "templates")
    write_generated(Generated(flags.out, "autograd", generate(aten, derivatives, template_dir, layout)))


def generate(aten: AtenInputs, derivatives_path: str, template_dir: str, layout: AutogradLayout) -> dict[str, str]:
    """Returns the text of each autograd file, by its name. `template_dir` has PyTorch's templates for them."""
    operators = parse_native_yaml(aten.native_functions, aten.tags)
    derivatives = parse_aten_derivatives(derivatives_path, operators)
    plan = plan_aten_autograd(operators.native_functions, derivatives, detect_version(aten.templates), layout)
    return render(plan.tasks, template_dir)


def _check_paths(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    """Refuses the four paths if they seem to be in the wrong order, which is an easy mistake."""
    if os.path.basename(flags.tags) == "native_functions.yaml":
        parser.error("NATIVE_FUNCTIONS comes before TAGS")
    for name in ("derivatives.yaml", "templates"):
        if os.path.exists(os.path.join(flags.autograd, name)):
            continue
        if os.path.exists(os.path.join(flags.out, "derivatives.yaml")):
            help = "OUT comes before AUTOGRAD_DIR"
        else:
            help = "give tools/autograd, or torchgen/packaged/autograd"
        raise InputError(fault_without_location(f"AUTOGRAD_DIR, {flags.autograd}, is not a folder with {name}", help))


def _aten_templates(native_functions: str) -> str:
    """Returns the folder of ATen's own templates, which tell the version of PyTorch. It warns if that is missing."""
    # A checkout and a wheel both have it here.
    templates = os.path.join(os.path.dirname(native_functions), os.pardir, "templates")
    if os.path.isfile(native_functions) and not os.path.isdir(templates):
        version = detect_version(templates)
        message = f"{os.path.normpath(templates)} is missing, so this is taken for torch {version.name}"
        help = "ATen's templates tell the version: keep them beside its `native` folder"
        warn(fault_without_location(message, help, "warning"))
    return templates
