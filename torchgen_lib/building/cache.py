"""The folder that keeps the builds of `load`, and the torches that were fetched for glue."""

from __future__ import annotations

import os


def cache_folder(*names: str) -> str:
    """Returns a path in the user's cache. All of it may be deleted while nothing is being built."""
    root = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.abspath(os.path.join(root, "torchgen_lib", *names))
