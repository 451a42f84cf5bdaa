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
    add_external(group)


def add_external(group: argparse._ActionsContainer) -> None:
    help = "selected names that are no misspellings: another library defines them"
    add_flag(group, _EXTERNAL, nargs="+", action="extend", default=[], metavar="OP", help=help)


def lists_from(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> list[Selection]:
    """Returns the selections that the flags of `add_lists` give. The list is empty if neither is used."""
    selections = [parse_selection_yaml(path) for path in flags.op_selection_yaml_path]
    if flags.op_registration_whitelist is not None:
        selections.append(selection_of_flag(_WHITELIST, flags.op_registration_whitelist, parser))
    return selections


def selections_from(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> list[Selection]:
    """Returns the selections that the flags of `add_arguments` give."""
    selections = lists_from(flags, parser)
    return selections + external_from(flags, parser, has_selection=bool(selections))


def external_from(flags: argparse.Namespace, parser: argparse.ArgumentParser, has_selection: bool) -> list[Selection]:
    """Returns a selection that has only the names of `--external-ops`, or none if that flag is not used."""
    if not flags.external_ops:
        return []
    if not has_selection:
        parser.error(f"{_EXTERNAL} has no effect without a selection")
    return [Selection(external=frozenset(_full_names(_EXTERNAL, flags.external_ops, parser)))]


def selection_of_flag(flag: str, names: list[str], parser: argparse.ArgumentParser) -> Selection:
    """Returns the selection of the names that follow a flag."""
    return selection_of_names(_full_names(flag, names, parser), Location(flag, 0, 0))


def _full_names(flag: str, names: list[str], parser: argparse.ArgumentParser) -> list[str]:
    """Returns the names, or exits with a usage error if one is not like `aten::add`."""
    for name in names:
        if not OPERATOR_NAME.fullmatch(name):
            parser.error(f"{flag}: '{name}' is not an operator's full name, such as aten::add")
    return names
