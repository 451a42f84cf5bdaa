"""The flags that select operators."""

from __future__ import annotations

import argparse

from torchgen_lib.cli.flags import add_flag
from torchgen_lib.load.selection import OPERATOR_NAME, parse_selection_yaml, selection_of_names
from torchgen_lib.model.selection import Selection
from torchgen_lib.support.diagnostics import Location

_WHITELIST = "--op-registration-whitelist"
_EXTERNAL = "--external-ops"


def add_lists(group: argparse._ActionsContainer) -> None:
    """Adds the two flags that list operators: by name, and in a file."""
    add_flag(group, _WHITELIST, nargs="*", action="extend", metavar="OP", help="as in aten::add or aten::add.out")
    help = "a file that lists operators; may be repeated"
    add_flag(group, "--op-selection-yaml-path", "--selection", action="append", default=[], metavar="FILE", help=help)


def add_arguments(group: argparse._ActionsContainer) -> None:
    """Adds the flags that list operators, and `--external-ops`."""
    add_lists(group)
    help = "selected names that are no misspellings: another library defines them"
    add_flag(group, _EXTERNAL, nargs="+", action="extend", default=[], metavar="OP", help=help)


def lists_from(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> list[Selection]:
    """Returns the selections that the flags of `add_lists` give. The list is empty if neither is used."""
    selections = [parse_selection_yaml(path) for path in flags.op_selection_yaml_path]
    if flags.op_registration_whitelist is not None:
        names = _full_names(_WHITELIST, flags.op_registration_whitelist, parser)
        selections.append(selection_of_names(names, Location(_WHITELIST, 0, 0)))
    return selections


def selections_from(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> list[Selection]:
    """Returns the selections that the flags of `add_arguments` give."""
    selections = lists_from(flags, parser)
    if flags.external_ops:
        if not selections:
            parser.error(f"{_EXTERNAL} has no effect without a selection")
        selections.append(Selection(external=frozenset(_full_names(_EXTERNAL, flags.external_ops, parser))))
    return selections


def _full_names(flag: str, names: list[str], parser: argparse.ArgumentParser) -> list[str]:
    """Returns the names, or exits with a usage error if one is not like `aten::add`."""
    for name in names:
        if not OPERATOR_NAME.fullmatch(name):
            parser.error(f"{flag}: '{name}' is not an operator's full name, such as aten::add")
    return names
