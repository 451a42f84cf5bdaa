"""Reads an input file as text, however an editor has saved it."""

from __future__ import annotations

import codecs
import os
from functools import cache

from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location, unreadable

MAX_FILE_BYTES = 8 * 2**20
# UTF-32's little-endian mark starts with UTF-16's.
_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}


def read_source(path: str) -> str:
    """With `\\n` for every line end. A byte that does not decode becomes a surrogate, as in a file's name."""
    data = _read_bytes(path) if os.path.isfile(path) else _read_stream(path)
    encoding = _encoding(data)
    text = data.decode(encoding, "surrogateescape" if encoding == "utf-8-sig" else "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str:
    for encoding, marks in _MARKS.items():
        if data.startswith(marks):
            return encoding
    # With no mark, YAML tells UTF-16 by the zero beside the first character, which is ASCII.
    if data[:2].count(0) == 1 and len(data) % 2 == 0 and data[2:4].count(0) == 1:
        return "utf-16-le" if data[0] else "utf-16-be"
    return "utf-8-sig"


def _read_bytes(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise unreadable(path, error) from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(Diagnostic(Location(path), f"this file is larger than the limit of {MAX_FILE_BYTES >> 20} MB"))
    return data


# A pipe gives its bytes only once, and `check` reads a file to tell its kind before it loads it.
_read_stream = cache(_read_bytes)
