"""Finds the files of the installed torch, without importing it."""

from __future__ import annotations

import argparse
import importlib.util
import os


def package_folder(name: str) -> str | None:
    """Returns the folder of an installed package, or None if it is not installed."""
    package = importlib.util.find_spec(name)
    if package is None or not package.submodule_search_locations:
        return None
    return package.submodule_search_locations[0]


def aten_folder(parser: argparse.ArgumentParser, flag: str) -> str:
    """Returns the installed torch's ATen folder. Without torch, exits with a usage error that asks for `flag`."""
    folder = package_folder("torchgen")
    if folder is None:
        parser.error(f"torch is not installed: give ATen's folder with {flag}")
    return os.path.join(folder, "packaged", "ATen")
