"""Generates the C++, CUDA and Python of a library of your own operators.

example:
  torchgen-lib library softclip.yaml --namespace myops --derivatives derivatives.yaml --header softclip_math.h -d gen
"""

from __future__ import annotations

import argparse
from collections.abc import Iterable

from torchgen_lib.cli import library_flags
from torchgen_lib.cli.running import warn
from torchgen_lib.cli.writing import Generated, write_generated
from torchgen_lib.emit.output import AnyTask, render
from torchgen_lib.library.plan import LibraryInputs, plan_library
from torchgen_lib.support.own_templates import support_headers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    library_flags.add_arguments(parser)
    parser.add_argument("-d", "--install-dir", required=True, metavar="OUT", help="the folder of the generated files")


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    inputs = library_flags.inputs_from(flags, parser)
    plan = plan_library(inputs)
    warn(*plan.warnings)
    write_generated(library_files(inputs, plan.tasks, flags.install_dir))


def library_files(inputs: LibraryInputs, tasks: Iterable[AnyTask], folder: str) -> Generated:
    """Renders the tasks, and returns their files with the support headers, which all libraries in a folder share."""
    support = support_headers()
    return Generated(
        folder=folder,
        owner=f"library_{inputs.module}",
        files={**render(tasks), **support},
        shared=support,
        sources=list(inputs.ops.values()),
        inputs=list(inputs.headers.values()),
    )
