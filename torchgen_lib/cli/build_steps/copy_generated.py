"""CMake's step that puts the Python module beside its library. That folder may be among the user's sources."""

from __future__ import annotations

import argparse
import errno
import os
from collections.abc import Sequence
from pathlib import Path

from torchgen_lib.cli.running import PROGRAM, exit_status
from torchgen_lib.support.atomic_files import read_plain_file, write_if_changed
from torchgen_lib.support.generated_text import has_our_mark
from torchgen_lib.support.output_folder import NOT_GENERATED


def main(argv: Sequence[str]) -> int:
    """Copies generated files into a folder, but never over a hand-written one. Returns the exit status."""
    parser = argparse.ArgumentParser(prog=PROGRAM, allow_abbrev=False)
    parser.add_argument("files", nargs="+")
    parser.add_argument("-d", dest="folder", required=True)
    flags = parser.parse_args(argv)
    return exit_status(lambda: _copy(flags.files, flags.folder))


def _copy(files: Sequence[str], folder: str) -> None:
    for file in files:
        copy = os.path.join(folder, os.path.basename(file))
        present = read_plain_file(copy)
        if present and not has_our_mark(present):
            raise FileExistsError(errno.EEXIST, NOT_GENERATED, copy)
        write_if_changed(copy, Path(file).read_bytes())
