"""Writes the program of an `executorch_selection_test`. It takes the flags of `torchgen-lib executorch-check`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from torchgen_lib.cli import executorch_check
from torchgen_lib.cli.running import PROGRAM, exit_status, write_outputs


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog=PROGRAM, allow_abbrev=False)
    executorch_check.add_arguments(parser)
    flags = parser.parse_args(argv)
    return exit_status(lambda: write_outputs(flags.install_dir, executorch_check.generate(flags, parser)))
