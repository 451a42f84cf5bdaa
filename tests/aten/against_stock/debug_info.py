"""Reads what a library was built from out of the library itself, with binutils."""

import os
import re
import subprocess
from pathlib import Path, PurePosixPath

# A row of a directory or file table: its index, numeric columns, where the string is kept, and the string.
_ROW = re.compile(r"\s+(\d+)\t((?:\d+[\t ])*)(?:MD5 \S+\s|0x[0-9a-f]{32}\s)?(?:\([^)]*\): )?(.+)")


def source_files(library: Path) -> set[PurePosixPath]:
    """Every file in the DWARF line tables, under the path by which the compiler opened it."""
    files: set[PurePosixPath] = set()
    directories: dict[int, str] = {}
    table = None
    for line in _run("readelf", "--wide", "--debug-dump=rawline", library).splitlines():
        if line.startswith(" The Directory Table"):
            table, directories = "directories", {}
        elif line.startswith(" The File Name Table"):
            table = "files"
        elif not line:
            table = None
        elif table and (row := _ROW.fullmatch(_without_forms(line))):
            if table == "directories":
                directories[int(row[1])] = row[3]
            else:
                files.add(PurePosixPath(directories.get(int(row[2].split()[0]), ""), row[3]))
    return files


def symbol_offsets(library: Path) -> dict[str, int]:
    """The offset of each symbol that the library defines, by its demangled name."""
    rows = (line.split(" ", 2) for line in _run("nm", "--demangle", "--defined-only", library).splitlines())
    return {name: int(offset, 16) for offset, _, name in rows}


def _without_forms(line: str) -> str:
    # Some versions of readelf put the DWARF form, such as "(udata)", before each column.
    return re.sub(r"\((?:udata|data\d+|line_strp|strp|string)\)\s+", "", line)


def _run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=_untranslated()).stdout


def _untranslated() -> dict[str, str]:
    return {**os.environ, "LC_ALL": "C"}
