"""Flags as torchgen's commands spell them: `--install-dir` and `--install_dir` alike."""

from __future__ import annotations

import argparse
from typing import Any

# The names by which --help shows a file.
_FILES = ("FILE", "FILE.py", "YAML")


def add_flag(parser: argparse._ActionsContainer, *names: str, **settings: Any) -> None:
    first = next(name for name in names if name.startswith("--"))
    parser.add_argument(*dict.fromkeys((*names, "--" + first[2:].replace("-", "_"))), **settings)


def add_switch(parser: argparse._ActionsContainer, flag: str, help: str) -> None:
    add_flag(parser, flag, action="store_true", help=help)


class StoreWithoutLoss(argparse.Action):
    """Where argparse keeps only a flag's last use, this joins lists and refuses a second file.

    A second value of any other flag overrides the first, as scripts expect.
    """

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, values: Any, flag: str | None = None
    ) -> None:
        earlier = getattr(namespace, self.dest, self.default)
        if earlier is not self.default:
            if self.nargs in ("*", "+"):
                values = [*earlier, *values]
            elif self.metavar in _FILES and earlier != values:
                parser.error(f"{flag} takes one file, but is given {earlier} and {values}")
        setattr(namespace, self.dest, values)
