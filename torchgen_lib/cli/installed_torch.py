"""Finds the files of the installed torch, without importing it."""

from __future__ import annotations

import argparse
import importlib.util
import os


def package_folder(name: str) -> str | None:
    package = importlib.util.find_spec(name)
    return package.submodule_search_locations[0] if package and package.submodule_search_locations else None


def aten_folder(parser: argparse.ArgumentParser, flag: str) -> str:
    folder = package_folder("torchgen") or parser.error(f"torch is not installed: give ATen's folder with {flag}")
    return os.path.join(folder, "packaged", "ATen")
