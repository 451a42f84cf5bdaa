"""The `--shards` flag."""

from __future__ import annotations

import argparse
from collections.abc import Collection, Iterable

from torchgen_lib.support.diagnostics import did_you_mean

_MOST = 1024


def shard_counts(settings: Iterable[str], names: Collection[str], parser: argparse.ArgumentParser) -> dict[str, int]:
    """Reads `NAME=COUNT`, and `COUNT` for every name that has none of its own."""
    counts: dict[str, int] = {}
    for setting in sorted(settings, key=lambda setting: "=" in setting):
        name, _, count = setting.rpartition("=")
        if not (count.isascii() and count.isdigit() and len(count) < 9 and 1 <= int(count) <= _MOST):
            parser.error(f"--shards {setting}: the count must be a whole number from 1 to {_MOST}")
        if name and name not in names:
            hint = did_you_mean(name, names) or f"expected one of: {', '.join(names)}"
            parser.error(f"--shards {setting}: '{name}' is not generated; {hint}")
        counts.update(dict.fromkeys([name] if name else names, int(count)))
    return counts


def shard_count(setting: str, parser: argparse.ArgumentParser) -> int:
    """For a command whose files all have one count."""
    return shard_counts([setting], ("all",), parser)["all"]
