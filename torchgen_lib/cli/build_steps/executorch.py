"""Writes an ExecuTorch kernel library for the build rules. It takes the flags of `torchgen-lib executorch`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from torchgen_lib.cli import executorch
from torchgen_lib.cli.running import PROGRAM, exit_status, write_outputs


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog=PROGRAM, allow_abbrev=False)
    executorch.add_arguments(parser)
    flags = parser.parse_args(argv)

    def write() -> None:
        for files in executorch.generate(flags, parser).values():
            write_outputs(flags.install_dir, files)

    return exit_status(write)
