"""Shards that stay put: an item's shard depends on its own key alone."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable
from typing import TypeVar

T = TypeVar("T")


def shard_of(key: str, count: int) -> int:
    # Unlike hash(), a checksum is the same in every process.
    return zlib.crc32(key.encode()) % count


def split_into_shards(items: Iterable[T], key: Callable[[T], str], count: int) -> list[list[T]]:
    """Each shard is sorted by key; items with equal keys keep their order."""
    if count < 1:
        raise ValueError(f"the number of shards must be at least 1, not {count}")
    if count == 1:
        return [sorted(items, key=key)]
    shards: list[list[T]] = [[] for _ in range(count)]
    for item in sorted(items, key=key):
        shards[shard_of(key(item), count)].append(item)
    return shards


def shard_functions(name: str, shard: int, count: int) -> list[str]:
    """The C++ function that a shard defines, then those that it calls. The first shard's has `name`, and calls all."""
    return [f"{name}_{shard}"] if shard else [name, *(f"{name}_{other}" for other in range(1, count))]
