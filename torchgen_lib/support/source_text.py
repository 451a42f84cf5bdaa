"""Reads a C++ file that is only searched for names."""

from __future__ import annotations

from torchgen_lib.support.diagnostics import unreadable


def read_source(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read()
    except OSError as error:
        raise unreadable(path, error) from None
