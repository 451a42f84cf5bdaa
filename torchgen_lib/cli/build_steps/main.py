"""The steps that the build rules run. They are private to the rules.

`plan` and `plan-library` read the YAML and write slices. `source` and `headers` write that part of each slice that they
are given. A step's code is imported only when it runs, because `source` and `headers` run without PyYAML.
"""

from __future__ import annotations

import argparse
import importlib
import sys
from collections.abc import Sequence

from torchgen_lib.cli.running import PROGRAM, exit_status, write_outputs

# The steps that parse their own flags, each with the module in this folder that has its `main(argv)`.
_MODULES = {
    "plan": "aten_plan",
    "plan-library": "library_plan",
    "autograd": "autograd",
    "bindings": "bindings",
    "shims": "shims",
    "header-subset": "header_subset",
    "isolate": "isolate",
    "backend-files": "backend",
    "executorch": "executorch",
    "executorch-check": "executorch_check",
    "torch-requirement": "torch_requirement",
    "cuda-options": "cuda_options",
    "cmake-targets": "cmake_targets",
    "place-module": "place_module",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(prog=PROGRAM, allow_abbrev=False)
    steps = parser.add_subparsers(dest="step", required=True, prog=PROGRAM)
    _add_slice_flags(steps.add_parser("source", aliases=["headers"], allow_abbrev=False))
    for name in _MODULES:
        steps.add_parser(name, add_help=False)

    flags, unknown = parser.parse_known_args(argv)
    if flags.step in _MODULES:
        status: int = importlib.import_module(f"{__package__}.{_MODULES[flags.step]}").main(argv[1:])
        return status
    if unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    return exit_status(lambda: _write_from_slices(flags))


def _add_slice_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("slices", nargs="*")
    parser.add_argument("--templates", default="")
    parser.add_argument("-o", "-d", dest="outputs", nargs="+", required=True)


def _write_from_slices(flags: argparse.Namespace) -> None:
    """Writes one output for each slice: a file for the step `source`, and a folder for `headers`."""
    from torchgen_lib.emit.output import render
    from torchgen_lib.emit.slices import decode_slice

    for slice_path, output in zip(flags.slices, flags.outputs, strict=True):
        with open(slice_path, "rb") as file:
            tasks = decode_slice(file.read(), flags.step)
        files = render(tasks, flags.templates)
        if flags.step == "source":
            write_outputs(".", {output: "".join(files.values())})
        else:
            write_outputs(output, files)
