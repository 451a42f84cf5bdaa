"""The build rules' step for ATen's autograd: sources go into `src/`, and each header into its own include root."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from torchgen_lib.aten.plan import AtenInputs
from torchgen_lib.aten_autograd.layout import DEFAULT_COUNTS, AutogradLayout
from torchgen_lib.cli.autograd import generate
from torchgen_lib.cli.running import PROGRAM, exit_status, write_outputs
from torchgen_lib.cli.shard_counts import shard_counts


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog=PROGRAM, allow_abbrev=False)
    for flag in ("--native-functions", "--tags", "--templates", "--derivatives", "--autograd-templates"):
        parser.add_argument(flag, required=True)
    parser.add_argument("--shards", action="append", default=[])
    parser.add_argument("-d", dest="folder", required=True)
    flags = parser.parse_args(argv)
    layout = AutogradLayout(shard_counts(flags.shards, DEFAULT_COUNTS, parser), always_numbered=True)

    def write() -> None:
        aten = AtenInputs(flags.native_functions, flags.tags, flags.templates)
        files = generate(aten, flags.derivatives, flags.autograd_templates, layout)
        write_outputs(flags.folder, {_output_path(name): text for name, text in files.items()})

    return exit_status(write)


def _output_path(name: str) -> str:
    """Returns where the rules expect a file. A header has its own root, so that a compile gets only those it reads."""
    if name.endswith(".h"):
        return f"include/{name.removesuffix('.h')}/torch/csrc/autograd/generated/{name}"
    return f"src/{name}"
