"""The `--shards` flag."""

from __future__ import annotations

import argparse
from collections.abc import Collection, Iterable

from torchgen_lib.support.diagnostics import did_you_mean
from torchgen_lib.support.sharding import MOST_SHARDS


def shard_counts(settings: Iterable[str], names: Collection[str], parser: argparse.ArgumentParser) -> dict[str, int]:
    """Returns the number of shards by name. A bare count is for every name that has none of its own.

    For the names A and B, `["A=2", "4"]` gives `{"A": 2, "B": 4}`.
    """
    counts: dict[str, int] = {}
    # Bare counts come first, so that the named ones replace them.
    for setting in sorted(settings, key=lambda setting: "=" in setting):
        name, _, count = setting.rpartition("=")
        if not (count.isascii() and count.isdigit() and len(count) < 9 and 1 <= int(count) <= MOST_SHARDS):
            parser.error(f"--shards {setting}: the count must be a whole number from 1 to {MOST_SHARDS}")
        if name and name not in names:
            hint = did_you_mean(name, names) or f"expected one of: {', '.join(names)}"
            parser.error(f"--shards {setting}: '{name}' is not generated; {hint}")
        if name:
            counts[name] = int(count)
        else:
            counts = dict.fromkeys(names, int(count))
    return counts


def shard_count(setting: str, parser: argparse.ArgumentParser) -> int:
    """Returns the number of shards for a command that has one count for all its files."""
    return shard_counts([setting], ("all",), parser)["all"]
