"""Finds ATen's files in the installed torch, without importing it."""

from __future__ import annotations

import argparse
import os

from torchgen_lib.support.packages import package_folder


def aten_folder(parser: argparse.ArgumentParser, flag: str) -> str:
    """Returns the installed torch's ATen folder. Without torch, exits with a usage error that asks for `flag`."""
    folder = package_folder("torchgen")
    if folder is None:
        parser.error(f"torch is not installed: give ATen's folder with {flag}")
    return os.path.join(folder, "packaged", "ATen")
