"""The build rules' step that writes which torch a library's wheel requires."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from torchgen_lib.building.requirement import torch_requirement
from torchgen_lib.building.torch_files import version_in
from torchgen_lib.cli.running import PROGRAM, exit_status, write_outputs


def main(argv: Sequence[str]) -> int:
    """Writes `requirements.txt`, and returns the exit status."""
    parser = argparse.ArgumentParser(prog=PROGRAM, allow_abbrev=False)
    parser.add_argument("--version-header", required=True)
    parser.add_argument("--stable-abi")
    parser.add_argument("-d", dest="folder", required=True)
    flags = parser.parse_args(argv)
    requirement = torch_requirement(version_in(flags.version_header), flags.stable_abi)
    return exit_status(lambda: write_outputs(flags.folder, {"requirements.txt": requirement + "\n"}))
