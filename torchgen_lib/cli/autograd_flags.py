"""The flags that leave autograd kernels out, which `autograd` and `generate-code` share."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from functools import reduce

from torchgen_lib.cli import selection_flags
from torchgen_lib.cli.flags import add_switch
from torchgen_lib.cli.running import warn
from torchgen_lib.load.selection_names import check_names
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.selection import EVERYTHING, Selection
from torchgen_lib.support.diagnostics import InputError


def add_arguments(parser: argparse._ActionsContainer) -> None:
    add_switch(parser, "--disable-autograd", "write no Autograd, ADInplaceOrView or Tracer kernels")
    selection_flags.add_arguments(parser)


def trained_operators(selections: Sequence[Selection], functions: Sequence[NativeFunction]) -> Selection:
    """Returns the operators that get autograd kernels. Raises `InputError` if a selection has a misspelt name."""
    if not selections:
        return EVERYTHING
    diagnostics = check_names(selections, functions, has_all_of_aten=True)
    if any(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise InputError(*diagnostics)
    warn(*diagnostics)
    return reduce(Selection.union, [selection.for_training() for selection in selections])
