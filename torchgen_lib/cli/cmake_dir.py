"""Prints the folder in which CMake's find_package(TorchgenLib) finds the package. Give it to CMake as TorchgenLib_DIR.

example:
  torchgen-lib cmake-dir  # as in: cmake -B build -DTorchgenLib_DIR="$(torchgen-lib cmake-dir)"
"""

from __future__ import annotations

import argparse
import os

import torchgen_lib


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command has no flags of its own."""


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> str:
    return os.path.join(os.path.dirname(os.path.abspath(torchgen_lib.__file__)), "cmake")
