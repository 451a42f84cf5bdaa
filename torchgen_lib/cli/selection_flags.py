"""The `--op-registration-whitelist` flag."""

from __future__ import annotations

import argparse
from collections.abc import Collection

from torchgen_lib.load.selection import OPERATOR_NAME, selection_of_names
from torchgen_lib.model.selection import Selection


def whitelisted(names: Collection[str], parser: argparse.ArgumentParser) -> Selection:
    for name in names:
        if not OPERATOR_NAME.fullmatch(name):
            parser.error(f"--op-registration-whitelist: '{name}' is not an operator's full name, such as aten::add")
    return selection_of_names(names)
