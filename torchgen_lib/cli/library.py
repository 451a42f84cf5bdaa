"""Generates the C++, CUDA and Python of a library of your own operators.

example:
  torchgen-lib library softclip.yaml --namespace myops --derivatives derivatives.yaml --header softclip_math.h -d gen
"""

from __future__ import annotations

import argparse

from torchgen_lib.cli import library_flags
from torchgen_lib.cli.writing import Generated, refuse_to_overwrite, write_generated
from torchgen_lib.model.versions import LIBRARY_VERSION
from torchgen_lib.plan.library import LibraryInputs, plan_library
from torchgen_lib.plan.render import render
from torchgen_lib.support.own_templates import support_headers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    library_flags.add_arguments(parser)
    parser.add_argument("-d", "--install-dir", required=True, metavar="OUT", help="the folder of the generated files")


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    write_library(library_flags.inputs_from(flags, parser), flags.install_dir)


def write_library(inputs: LibraryInputs, folder: str) -> None:
    files = render(plan_library(inputs), "", LIBRARY_VERSION)
    refuse_to_overwrite(folder, files)
    write_generated(Generated(folder, f"library_{inputs.module}", {**files, **support_headers()}))
