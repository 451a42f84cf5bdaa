"""Flags as torchgen's commands spell them: `--install-dir` and `--install_dir` alike."""

from __future__ import annotations

import argparse
from typing import Any


def add_flag(parser: argparse._ActionsContainer, *names: str, **settings: Any) -> None:
    first = next(name for name in names if name.startswith("--"))
    parser.add_argument(*dict.fromkeys((*names, "--" + first[2:].replace("-", "_"))), **settings)


def add_switch(parser: argparse._ActionsContainer, flag: str, help: str) -> None:
    add_flag(parser, flag, action="store_true", help=help)
