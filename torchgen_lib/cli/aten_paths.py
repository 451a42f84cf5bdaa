"""The flags for ATen's folder, the output folder and CMake's lists, which `aten` and `unboxing` share."""

from __future__ import annotations

import argparse
import os

from torchgen_lib.cli.flags import add_flag, add_switch
from torchgen_lib.cli.installed_torch import aten_folder

IN_CHECKOUT = "aten/src/ATen"


def add_arguments(group: argparse._ActionsContainer) -> None:
    source_help = f"the folder with native/ and templates/ (default: {IN_CHECKOUT}, or else the installed torch's)"
    add_flag(group, "--source-path", "-s", "--aten", metavar="DIR", help=source_help)
    add_flag(group, "--install-dir", "-d", metavar="DIR", default=f"build/{IN_CHECKOUT}", help="default: %(default)s")
    add_flag(group, "--output-dependencies", "-o", metavar="FILE", help="also write the lists of outputs, for CMake")
    add_switch(group, "--dry-run", "write nothing but those lists")


def source_path_from(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> str:
    if flags.source_path:
        return str(flags.source_path)
    if os.path.isdir(IN_CHECKOUT):
        return IN_CHECKOUT
    return aten_folder(parser, "-s")


def list_path_from(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> str | None:
    """Returns the file that `--output-dependencies` names, if it is given."""
    path: str | None = flags.output_dependencies
    if path and (os.path.isdir(path) or not os.path.basename(path)):
        parser.error(f"--output-dependencies names a file, but {path} is a folder")
    return path


def tree_root(source_path: str) -> str:
    """Returns the root of the checkout or the wheel. In both, ATen's folder is three below it."""
    return os.path.join(source_path, os.pardir, os.pardir, os.pardir)
