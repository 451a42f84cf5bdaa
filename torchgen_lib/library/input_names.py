"""The names that a library takes from its user's files and module, and which of them cannot be used."""

from __future__ import annotations

import keyword
import os
import re
from collections.abc import Iterable

from torchgen_lib.load.yaml.values import IDENTIFIER

_NOT_IN_AN_INCLUDE = re.compile(r'["\\\n\r]')


def stem_of(path: str) -> str:
    """Returns a file's name without its folder and its extension: `ops/softclip.yaml` gives `softclip`."""
    stem, _ = os.path.splitext(os.path.basename(path))
    return stem


def module_problem(module: str) -> str | None:
    """Returns why Python could not import a module of this name, or None if it could."""
    for part in module.split("."):
        if not IDENTIFIER.fullmatch(part) or keyword.iskeyword(part):
            return f"'{module}' cannot name a Python module"
    return None


def file_names_problem(files: Iterable[tuple[str, str]]) -> str | None:
    """Returns why generated code could not include these files, or None if it could. Each is a name and a path."""
    paths: dict[str, str] = {}
    for name, path in files:
        if not name or _NOT_IN_AN_INCLUDE.search(name):
            return f"{path}: an #include cannot spell this name"
        if name in paths:
            return f"{paths[name]} and {path} are both named '{name}'; rename one"
        paths[name] = path
    return None
