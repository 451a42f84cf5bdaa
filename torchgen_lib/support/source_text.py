"""Reads an input file as text, however an editor has saved it."""

from __future__ import annotations

import os
from functools import cache

from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location, unreadable

MAX_FILE_BYTES = 8 * 2**20


def read_source(path: str) -> str:
    """Returns the text of a file in UTF-8, UTF-16 or UTF-32, with `\\n` for every line end.

    What does not decode becomes a lone surrogate, so that the caller can let it pass in a comment.
    """
    data = _read_bytes(path) if os.path.isfile(path) else _read_stream(path)
    encoding = _encoding_of(data)
    try:
        text = data.decode(encoding, "surrogateescape" if encoding.startswith("utf-8") else "surrogatepass")
    except UnicodeDecodeError as error:  # Such as UTF-16 that ends in the middle of a character.
        message = f"this file starts as {encoding.upper()}, but is damaged at byte {error.start + 1}: {error.reason}"
        raise InputError(Diagnostic(Location(path), message, "save the file as UTF-8")) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _encoding_of(data: bytes) -> str:
    if data[:4].isascii() and b"\0" not in data[:4]:
        return "utf-8"
    import json  # Slow to import, and needed only for a byte order mark, UTF-16 or UTF-32.

    return json.detect_encoding(data)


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
