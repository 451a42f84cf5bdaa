"""The manifest: the list of the files that a generator wrote into a folder, kept there as `.OWNER.outputs`.

A line is `CRC32 SIZE PATH`, and a path may have several lines. A line `from PATH` names an input that the files are
named after. Paths are relative to the folder. Lines in any other form are skipped, and so are files outside the folder.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Collection, Iterable
from typing import NamedTuple

SUFFIX = ".outputs"
_LONGEST_PATH_ON_LINUX = 4096


class Manifest(NamedTuple):
    fingerprints: dict[str, set[str]]
    """Every fingerprint with which each path was written."""
    sources: list[str]
    """The inputs that the files are named after."""


def fingerprint(data: bytes) -> str:
    """Returns the checksum and the size, as in `3610a686 5`."""
    return f"{zlib.crc32(data):08x} {len(data)}"


def is_listed(data: bytes, fingerprints: Collection[str]) -> bool:
    """Returns whether the bytes match one of the fingerprints, even if git has changed the line ends to CRLF."""
    return fingerprint(data) in fingerprints or fingerprint(data.replace(b"\r\n", b"\n")) in fingerprints


def is_plain_path(path: str) -> bool:
    """Returns whether a manifest can hold the path: it is relative, and has no `..`."""
    return "\n" not in path and "\0" not in path and {"", ".", ".."}.isdisjoint(path.split("/"))


def manifest_text(files: Iterable[tuple[str, str]], sources: Iterable[str] = ()) -> bytes:
    """Returns the lines for these pairs of a path and a fingerprint."""
    lines = [f"from {path}\n" for path in sources if "\n" not in path]
    lines += [f"{mark} {path}\n" for path, mark in files]
    return "".join(lines).encode(errors="surrogateescape")


def parse_manifest(data: bytes) -> Manifest:
    text = data.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")
    fingerprints: dict[str, set[str]] = {}
    for mark, path in re.findall(r"(?m)^([0-9a-f]{8} [0-9]+) (.+)$", text):
        if len(path) < _LONGEST_PATH_ON_LINUX and is_plain_path(path):
            fingerprints.setdefault(path, set()).add(mark)
    return Manifest(fingerprints, re.findall(r"(?m)^from ([^\n\0]+)$", text))
