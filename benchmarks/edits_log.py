"""Reads Bazel's compact execution log. For all of ATen, the JSON form is half a gigabyte a build."""

from __future__ import annotations

import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tools.launcher.installation import ensure_conda

# Field numbers of `ExecLogEntry` and of its `Spawn`, in Bazel's src/main/protobuf/spawn.proto.
_SPAWN = 7
_ARGUMENTS, _TARGET, _MNEMONIC, _CACHE_HIT = 1, 7, 8, 12
_VARINT, _BYTES = 0, 2


class Action(NamedTuple):
    target: str
    mnemonic: str
    command: list[str]
    cache_hit: bool


def read_log(path: Path) -> Iterator[Action]:
    data = subprocess.check_output([ensure_conda("zstd", "zstd") / "bin/zstd", "--decompress", "--stdout", path])
    position = 0
    while position < len(data):
        entry, position = _delimited(data, position)
        yield from map(_action, _fields(entry).get(_SPAWN, ()))


def _action(spawn: bytes) -> Action:
    fields = _fields(spawn)
    target, mnemonic = (fields[number][0].decode() for number in (_TARGET, _MNEMONIC))
    command = [word.decode() for word in fields[_ARGUMENTS]]
    # A false value is not written.
    return Action(target.rpartition(":")[2], mnemonic, command, _CACHE_HIT in fields)


def _fields(message: bytes) -> dict[int, list[bytes]]:
    """Returns the values of each field that the message has. The value of a number is left empty."""
    fields: dict[int, list[bytes]] = {}
    position = 0
    while position < len(message):
        tag, position = _varint(message, position)
        if tag & 7 not in (_VARINT, _BYTES):
            raise ValueError(f"unexpected wire type in field {tag >> 3}")
        value, position = _delimited(message, position) if tag & 7 else (b"", _varint(message, position)[1])
        fields.setdefault(tag >> 3, []).append(value)
    return fields


def _delimited(data: bytes, position: int) -> tuple[bytes, int]:
    size, start = _varint(data, position)
    return data[start : start + size], start + size


def _varint(data: bytes, position: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        value |= (data[position] & 0x7F) << shift
        position, shift = position + 1, shift + 7
        if data[position - 1] < 0x80:
            return value, position
