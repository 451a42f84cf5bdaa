"""Shards that stay put: an item's shard depends on its own key alone."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")

MOST_SHARDS = 1024


def shard_of(key: str, count: int) -> int:
    """Returns the number of the shard that holds the item with this key."""
    # Unlike hash(), a checksum is the same in every process.
    return zlib.crc32(key.encode()) % count


def split_into_shards(items: Iterable[T], key: Callable[[T], str], count: int) -> list[list[T]]:
    """Returns the items of each of `count` shards, sorted by key. Items with equal keys keep their order."""
    if count < 1:
        raise ValueError(f"the number of shards must be at least 1, not {count}")
    if count == 1:
        return [sorted(items, key=key)]
    shards: list[list[T]] = [[] for _ in range(count)]
    for item in sorted(items, key=key):
        shards[shard_of(key(item), count)].append(item)
    return shards


def shard_name(stem: str, number: int) -> str:
    """Returns the name of one shard, such as `Operators_3`. The rules name their outputs in the same way."""
    return f"{stem}_{number}"


def shard_names(stem: str, count: int, *, always_numbered: bool) -> list[str]:
    """Returns the names of all the shards. A single shard is called just `stem`, unless `always_numbered`."""
    if count == 1 and not always_numbered:
        return [stem]
    return [shard_name(stem, number) for number in range(count)]


def shard_functions(name: str, shard: int, count: int) -> list[str]:
    """Returns the name of the C++ function that a shard defines, then the names of those that this function calls.

    The first shard's function is called `name`, and calls the functions of all the other shards.
    """
    if shard > 0:
        return [shard_name(name, shard)]
    return [name, *(shard_name(name, other) for other in range(1, count))]
