"""CMake's step that puts the Python module beside its libraries. That folder may be among the user's sources."""

from __future__ import annotations

import argparse
import errno
import os
from collections.abc import Sequence
from pathlib import Path

from torchgen_lib.building.products import remove_other_libraries
from torchgen_lib.cli.running import PROGRAM, exit_status
from torchgen_lib.support.atomic_files import read_plain_file, write_if_changed
from torchgen_lib.support.generated_text import has_our_mark
from torchgen_lib.support.output_folder import NOT_GENERATED


def main(argv: Sequence[str]) -> int:
    """Copies the module's files, but never over a hand-written one. Returns the exit status."""
    parser = argparse.ArgumentParser(prog=PROGRAM, allow_abbrev=False)
    parser.add_argument("--module", required=True)
    parser.add_argument("--libraries", nargs="+", required=True, help="the file names of this build's libraries")
    parser.add_argument("--copy", nargs="+", default=[])
    parser.add_argument("-d", dest="folder", required=True)
    flags = parser.parse_args(argv)
    return exit_status(lambda: _place(flags))


def _place(flags: argparse.Namespace) -> None:
    for file in flags.copy:
        copy = os.path.join(flags.folder, os.path.basename(file))
        present = read_plain_file(copy)
        if present and not has_our_mark(present):
            raise FileExistsError(errno.EEXIST, NOT_GENERATED, copy)
        write_if_changed(copy, Path(file).read_bytes())
    remove_other_libraries(flags.module, flags.folder, flags.libraries)
