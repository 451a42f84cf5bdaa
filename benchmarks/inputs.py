"""Smaller and larger operator files, made from the wheel's."""

from __future__ import annotations

import re
import shutil
from pathlib import Path
from typing import Any

import yaml

from benchmarks.measure import wheel_aten
from torchgen_lib.model.aten_exceptions import NOT_FUNCTIONALIZED
from torchgen_lib.model.operator import ATEN

Entry = dict[str, Any]
# The generators know these by name, so a renamed copy would not be valid.
_NOT_RENAMEABLE = re.compile(r"__|bernoulli|resize|set_?[.(]")


def aten_entries() -> list[Entry]:
    entries: list[Entry] = yaml.load((wheel_aten() / "native/native_functions.yaml").read_bytes(), yaml.CSafeLoader)
    return entries


def source_folder(folder: Path, entries: list[Entry]) -> Path:
    shutil.copytree(wheel_aten(), folder)
    text = yaml.dump(entries, Dumper=yaml.CSafeDumper, width=10**6, sort_keys=False)
    (folder / "native/native_functions.yaml").write_text(text)
    return folder


def renamed_copies(count: int) -> list[Entry]:
    originals = [entry for entry in aten_entries() if _is_renameable(entry["func"])]
    return [_renamed(entry, f"copy{number}_") for number in range(count) for entry in originals]


def _is_renameable(schema: str) -> bool:
    return not _NOT_RENAMEABLE.match(schema) and (ATEN, schema.partition("(")[0]) not in NOT_FUNCTIONALIZED


def _renamed(entry: Entry, prefix: str) -> Entry:
    copy = {**entry, "func": prefix + entry["func"]}
    for key in {"structured_delegate", "autogen"} & entry.keys():
        copy[key] = ", ".join(prefix + name for name in entry[key].split(", "))
    if "dispatch" in entry:
        copy["dispatch"] = {keys: prefix + kernel for keys, kernel in entry["dispatch"].items()}
    return copy
