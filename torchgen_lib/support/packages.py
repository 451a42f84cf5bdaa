"""Finds an installed Python package, without importing it."""

from __future__ import annotations

import importlib.util


def package_folder(name: str) -> str | None:
    """Returns the folder of an installed package, or None if it is not installed."""
    package = importlib.util.find_spec(name)
    if package is None or not package.submodule_search_locations:
        return None
    return package.submodule_search_locations[0]
