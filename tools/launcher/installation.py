"""The pinned Bazel and other programs of conda-forge, installed once for all of a user's checkouts."""

from __future__ import annotations

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from .environment import PYTHON, ensure_environment
from .steps import CACHE, ROOT, digest, fail, once, run, say

VERSIONS = ((ROOT / ".bazelversion").read_text().strip(), "9.0.0")
"""The first is the default."""
_COMPANIONS = ("buildifier==8.5.1", "openjdk==25.0.2")


class Installation(NamedTuple):
    version: str
    prefix: Path

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0])

    @property
    def install_base(self) -> Path:
        """Returns the folder of Bazel's unpacked files. Its helper programs find their libraries only from here."""
        return next(path for path in (self.prefix / "share/bazel/install").iterdir() if path.is_dir())


def ensure_bazel() -> Installation:
    version = os.environ.get("TORCHGEN_BAZEL_VERSION") or VERSIONS[0]
    if version not in VERSIONS:
        fail(f"TORCHGEN_BAZEL_VERSION is {version!r}; it must be {' or '.join(VERSIONS)}")
    return Installation(version, ensure_conda(f"bazel-{version}", f"bazel=={version}", *_COMPANIONS))


def ensure_conda(name: str, *specs: str) -> Path:
    """Installs these packages of conda-forge unless they are there, and returns their prefix."""
    ensure_environment()
    prefix = CACHE / f"{name}-{digest(*specs)}"
    once(prefix, "installed", lambda: _install(prefix, specs))
    return prefix


def _install(prefix: Path, specs: tuple[str, ...]) -> None:
    say(f"installing {', '.join(specs)} from conda-forge into {prefix}")
    shutil.rmtree(prefix, ignore_errors=True)
    run(
        [PYTHON, "-I", Path(__file__).with_name("conda_install.py"), prefix, *specs],
        on_failure=f"could not install {specs[0]} from conda-forge; run this command again to retry",
    )
