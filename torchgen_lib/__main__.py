"""Runs `python -m torchgen_lib`, which is the same as `torchgen-lib`."""

from torchgen_lib.cli.main import run_program

run_program()
