"""The four paths that `autograd` and `bindings` both take, and the files in autograd's folder."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterable
from typing import NamedTuple

from torchgen_lib.cli.running import fault_without_location, warn
from torchgen_lib.load.version import detect_version
from torchgen_lib.support.diagnostics import InputError


class AutogradFolder(NamedTuple):
    """The paths in `tools/autograd` of PyTorch's source, or in `torchgen/packaged/autograd` of its wheel."""

    derivatives: str
    deprecated: str
    templates: str

    @staticmethod
    def at(folder: str) -> AutogradFolder:
        names = ("derivatives.yaml", "deprecated.yaml", "templates")
        return AutogradFolder(*(os.path.join(folder, name) for name in names))


def add_paths(parser: argparse.ArgumentParser, contents: str) -> None:
    """Adds the four positional arguments. `contents` says what the command reads from the last."""
    parser.add_argument("native_functions", metavar="NATIVE_FUNCTIONS", help="ATen's native_functions.yaml")
    parser.add_argument("tags", metavar="TAGS", help="ATen's tags.yaml")
    parser.add_argument("out", metavar="OUT", help="the output folder")
    parser.add_argument("autograd", metavar="AUTOGRAD_DIR", help=f"the folder with {contents}")


def check_paths(flags: argparse.Namespace, parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    """Refuses the four paths if they seem to be in the wrong order, which is an easy mistake.

    `names` are what AUTOGRAD_DIR must hold.
    """
    if os.path.basename(flags.tags) == "native_functions.yaml":
        parser.error("NATIVE_FUNCTIONS comes before TAGS")
    for name in names:
        if os.path.exists(os.path.join(flags.autograd, name)):
            continue
        if os.path.exists(os.path.join(flags.out, "derivatives.yaml")):
            help = "OUT comes before AUTOGRAD_DIR"
        else:
            help = "give tools/autograd, or torchgen/packaged/autograd"
        raise InputError(fault_without_location(f"AUTOGRAD_DIR, {flags.autograd}, is not a folder with {name}", help))


def aten_templates(native_functions: str) -> str:
    """Returns the folder of ATen's own templates, which tell the version of PyTorch. It warns if that is missing."""
    # A checkout and a wheel both have it here.
    templates = os.path.join(os.path.dirname(native_functions), os.pardir, "templates")
    if os.path.isfile(native_functions) and not os.path.isdir(templates):
        version = detect_version(templates)
        message = f"{os.path.normpath(templates)} is missing, so this is taken for torch {version.name}"
        help = "ATen's templates tell the version: keep them beside its `native` folder"
        warn(fault_without_location(message, help, "warning"))
    return templates
