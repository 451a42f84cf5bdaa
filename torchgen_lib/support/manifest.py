"""The record of the files that a generator wrote into a folder, by which stale ones are found.

A line is `CRC32 SIZE PATH`, and a path may have several. Lines in any other form are skipped.
"""

from __future__ import annotations

import re
import zlib

_LINE = re.compile(rb"^([0-9a-f]{8} [0-9]+) (.+)$", re.M)


def fingerprint(data: bytes) -> str:
    return f"{zlib.crc32(data):08x} {len(data)}"


def manifest_line(path: str, mark: str) -> bytes:
    return f"{mark} {path}\n".encode()


def parse_manifest(data: bytes) -> dict[str, set[str]]:
    """Every fingerprint with which each path was written."""
    marks: dict[str, set[str]] = {}
    for mark, path in _LINE.findall(data):
        marks.setdefault(path.decode(errors="replace"), set()).add(mark.decode())
    return marks
