"""Reads the tables `[[tool.torchgen-lib.library]]` of a pyproject.toml."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from torchgen_lib.building.attributes import AttributeFault, Attributes, read_attributes
from torchgen_lib.building.errors import BuildError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_TABLE = "tool.torchgen-lib.library"


def read_tools(path: str | Path) -> dict[str, Any]:
    """Returns the table `tool` of a pyproject.toml."""
    tools: dict[str, Any] = tomllib.loads(Path(path).read_bytes().decode()).get("tool", {})
    return tools


def read_libraries(path: str) -> list[Attributes]:
    """Returns the project's libraries. Raises `BuildError` with the file and the key of the first fault."""
    tools = read_tools(path)
    for name, tool in tools.items():
        if name != "torchgen-lib" and "torchgen" in name.lower() and isinstance(tool, dict) and "library" in tool:
            raise BuildError(f"{path}: tool.{name}: unknown table; did you mean [[{_TABLE}]]?")
    settings = tools.get("torchgen-lib", {})
    if not isinstance(settings, dict):
        raise BuildError(f"{path}: tool.torchgen-lib: start each library with [[{_TABLE}]]")
    for key in settings:
        if key != "library":
            raise BuildError(f"{path}: tool.torchgen-lib.{key}: unknown key; start each library with [[{_TABLE}]]")
    tables = settings.get("library", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise BuildError(f"{path}: {_TABLE}: start each library with [[{_TABLE}]], in two pairs of brackets")

    libraries: list[Attributes] = []
    for index, table in enumerate(tables):
        with faults_in_table(path, index):
            library = read_attributes(table, os.path.dirname(path))
            for earlier in libraries:
                _check_names_differ(earlier.module, library.module)
        libraries.append(library)
    return libraries


def _check_names_differ(earlier: str, module: str) -> None:
    if module == earlier:
        raise AttributeFault("module", f"an earlier library is named '{module}' too")
    shorter, longer = sorted((earlier, module))
    if longer == f"{shorter}_cuda" or longer.startswith(f"{shorter}_glue"):
        raise AttributeFault("module", f"'{shorter}' would take lib{longer}.so for its own; rename '{longer}'")


@contextmanager
def faults_in_table(path: str, index: int) -> Iterator[None]:
    """Gives the fault of an attribute its whole key, as in `tool.torchgen-lib.library[0].srcs`."""
    try:
        yield
    except AttributeFault as fault:
        raise BuildError(f"{path}: {_TABLE}[{index}].{fault}") from None
