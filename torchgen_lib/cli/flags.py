"""Flags as torchgen's commands spell them: `--install-dir` and `--install_dir` alike."""

from __future__ import annotations

import argparse
from typing import Any

# A flag takes a file if --help shows its value by one of these names.
_FILE_METAVARS = ("FILE", "FILE.py", "YAML")


def add_flag(parser: argparse._ActionsContainer, *names: str, **settings: Any) -> None:
    """Adds a flag as `add_argument` does, and also accepts its first long name with underscores."""
    long_name = next(name for name in names if name.startswith("--"))
    with_underscores = "--" + long_name.removeprefix("--").replace("-", "_")
    if with_underscores not in names:
        names = (*names, with_underscores)
    parser.add_argument(*names, **settings)


def add_switch(parser: argparse._ActionsContainer, flag: str, help: str) -> None:
    """Adds a flag that takes no value."""
    add_flag(parser, flag, action="store_true", help=help)


class HelpFormatter(argparse.RawDescriptionHelpFormatter):
    """A formatter that leaves each flag's spelling with underscores out of --help."""

    def _format_action_invocation(self, action: argparse.Action) -> str:
        names = [name for name in action.option_strings if "_" not in name]
        if names:
            action = argparse.Action(names, action.dest, action.nargs, choices=action.choices, metavar=action.metavar)
        return super()._format_action_invocation(action)


class StoreWithoutLoss(argparse.Action):
    """The default action of every flag. Unlike argparse's, it loses no input when a flag is given twice.

    Two lists are joined, and a second file is refused. For any other flag the last value wins, as scripts expect.
    """

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, values: Any, flag: str | None = None
    ) -> None:
        earlier = getattr(namespace, self.dest, self.default)
        if earlier is not self.default:
            if self.nargs in ("*", "+"):
                values = [*earlier, *values]
            elif self.metavar in _FILE_METAVARS and earlier != values:
                parser.error(f"{flag} takes one file, but is given {earlier} and {values}")
        setattr(namespace, self.dest, values)
