"""Virtual environments with the pinned Python packages."""

from __future__ import annotations

import sys
from pathlib import Path

from .steps import CACHE, ROOT, STAMP, digest, is_filled, once, run, say

VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"

# Installed one at a time: pip wants hashes for all of an installation or none of it, and torch has none.
_REQUIREMENTS = (ROOT / "tools/requirements.txt", ROOT / "third_party/torch/requirements.txt")


def ensure_environment() -> None:
    """Makes `.venv` anew if the pins have changed, the checkout has moved or its interpreter has gone."""
    _ensure(VENV, _checkout_fingerprint())


def ensure_python_during_build() -> Path:
    """Returns the Python of `.venv` if that is up to date, or else of a like environment in the cache.

    Bazel fails if files appear in the checkout while it runs, so this cannot make `.venv`.
    """
    if PYTHON.exists() and is_filled(VENV, _checkout_fingerprint()):
        return PYTHON
    fingerprint = digest(*_pins())
    folder = CACHE / "environments" / fingerprint
    _ensure(folder, fingerprint)
    return folder / "bin" / "python"


def _pins() -> list[str]:
    return [path.read_text() for path in _REQUIREMENTS]


def _checkout_fingerprint() -> str:
    return digest(str(ROOT), *_pins())


def _ensure(folder: Path, fingerprint: str) -> None:
    python = folder / "bin" / "python"
    if not python.exists() and python.is_symlink():
        (folder / STAMP).unlink(missing_ok=True)
    once(folder, fingerprint, lambda: _create(folder))


def _create(folder: Path) -> None:
    say(f"making {folder} with Python {sys.version.split()[0]}")
    run(
        [sys.executable, "-I", "-m", "venv", "--clear", folder],
        on_failure="could not make a virtual environment; on Debian and Ubuntu, install python3-venv",
    )
    python = folder / "bin" / "python"
    for path in _REQUIREMENTS:
        say(f"installing {path.relative_to(ROOT)}")
        run(
            [python, "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", path],
            on_failure=f"pip could not install {path}; run this command again to retry",
        )
