"""Generates a program that fails unless each selected operator has a kernel in the libraries that it is linked with.

example:
  torchgen-lib executorch-check --op-selection-yaml-path float_model.yaml -d gen
"""

from __future__ import annotations

import argparse

from torchgen_lib.cli import selection_flags
from torchgen_lib.cli.flags import add_flag
from torchgen_lib.cli.writing import Generated, write_generated
from torchgen_lib.emit.output import render
from torchgen_lib.executorch.plan_selection_check import PROGRAM_SOURCE, plan_selection_check
from torchgen_lib.load.yaml.values import IDENTIFIER


def add_arguments(parser: argparse.ArgumentParser) -> None:
    selection_flags.add_lists(parser)
    add_flag(
        parser,
        "--registration-function",
        action="append",
        default=[],
        metavar="NAME",
        help="the function of a library with manual registration, which is called first; may be repeated",
    )
    add_flag(parser, "-d", "--install-dir", required=True, metavar="OUT", help=f"the folder of {PROGRAM_SOURCE}")


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    write_generated(Generated(flags.install_dir, "executorch_check", generate(flags, parser)))


def generate(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> dict[str, str]:
    """Returns the text of the program, by the name of its file."""
    for name in flags.registration_function:
        if not IDENTIFIER.fullmatch(name):
            parser.error(f"--registration-function: '{name}' cannot name a C++ function")
    selections = selection_flags.lists_from(flags, parser)
    if not selections:
        parser.error("give --op-selection-yaml-path or --op-registration-whitelist")
    return render(plan_selection_check(selections, flags.registration_function).tasks)
