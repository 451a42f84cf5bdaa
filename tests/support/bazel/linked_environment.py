"""Virtual environments that are quick to make: their packages are hard links to this one's."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

GENERATOR_PACKAGES = ("pyyaml",)


def linked_environment(
    folder: Path, packages: Sequence[str] = GENERATOR_PACKAGES, python: str | Path = sys.executable, *options: str
) -> Path:
    """Returns the interpreter of a new environment that has pip, torch and `packages`."""
    subprocess.run([python, "-m", "venv", "--without-pip", *options, folder], check=True)
    (site,) = folder.glob("lib/python*/site-packages")
    for package in ("pip", "torch", *packages):
        for file in metadata.files(package):
            if file.parts[0] != ".." and file.suffix != ".pyc":
                _link(file.locate(), site / file)
    return folder / "bin/python"


def _link(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


def replace_text(path: Path, old: str, new: str) -> None:
    """Replaces text in a new copy of the file. Writing through the hard link would change the original too."""
    text = path.read_text()
    assert old in text
    path.unlink()
    path.write_text(text.replace(old, new))
