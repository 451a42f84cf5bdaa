"""The checkout's `.venv`, with the pinned Python packages."""

from __future__ import annotations

import sys

from .steps import ROOT, digest, once, run, say

VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"

# Installed one at a time: pip wants hashes for all of an installation or none of it, and torch has none.
_REQUIREMENTS = (ROOT / "tools/requirements.txt", ROOT / "third_party/torch/requirements.txt")


def ensure_environment() -> None:
    """Makes `.venv` anew if the pins have changed, the checkout has moved or its interpreter has gone."""
    if not PYTHON.exists() and PYTHON.is_symlink():
        (VENV / ".complete").unlink(missing_ok=True)
    once(VENV, digest(str(ROOT), *(path.read_text() for path in _REQUIREMENTS)), _create)


def _create() -> None:
    say(f"making {VENV} with Python {sys.version.split()[0]}")
    run(
        [sys.executable, "-I", "-m", "venv", "--clear", VENV],
        on_failure="could not make a virtual environment; on Debian and Ubuntu, install python3-venv",
    )
    for path in _REQUIREMENTS:
        say(f"installing {path.relative_to(ROOT)}")
        run(
            [PYTHON, "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", path],
            on_failure=f"pip could not install {path}; run this command again to retry",
        )
