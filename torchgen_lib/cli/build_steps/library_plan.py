"""The build rules' plan step for an operator library. Each file gets a slice of its own."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from torchgen_lib.cli.library_flags import add_stable_abi, checked_inputs
from torchgen_lib.cli.running import PROGRAM, exit_status, warn, write_outputs
from torchgen_lib.emit.slices import Slice, encode_slice
from torchgen_lib.library.plan import LibraryInputs, plan_library


def main(argv: Sequence[str]) -> int:
    """Writes the slice `<file>.json` for each of the library's files, and returns the exit status."""
    parser = argparse.ArgumentParser(prog=PROGRAM, allow_abbrev=False)
    for flag in ("--namespace", "--module", "--tags", "--shards"):
        parser.add_argument(flag, required=True)
    for flag in ("--ops", "--header"):
        parser.add_argument(flag, action="append", nargs=2, default=[], metavar=("NAME", "PATH"))
    parser.add_argument("--derivatives", action="append", default=[])
    parser.add_argument("--optional-libraries", nargs="*")
    add_stable_abi(parser)
    parser.add_argument("-d", dest="output", required=True)
    flags = parser.parse_args(argv)
    inputs = checked_inputs(flags, flags.ops, flags.header, flags.tags, parser)
    inputs = inputs._replace(optional_libraries=flags.optional_libraries)
    return exit_status(lambda: write_outputs(flags.output, _slices(inputs)))


def _slices(inputs: LibraryInputs) -> dict[str, str]:
    plan = plan_library(inputs)
    warn(*plan.warnings)
    slices = {}
    for task in plan.tasks:
        slices[f"{task.path}.json"] = encode_slice(Slice(source=task, headers=()))
    return slices
