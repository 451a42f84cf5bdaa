"""Runs the pinned Bazel in the current directory's workspace."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from .environment import PYTHON
from .installation import Installation, ensure_bazel
from .offline import offline_options
from .steps import CACHE, ROOT, digest, once

_NO_BZLMOD = {"--noenable_bzlmod", "--enable_bzlmod=false", "--enable_bzlmod=0"}
_HIDDEN_BY_SANDBOX = Path("/tmp")


def main(arguments: Sequence[str]) -> NoReturn:
    # Bazelisk hands a plain `bazel` command to a workspace's tools/bazel, and names the Bazel that it has chosen.
    chosen = os.environ.pop("BAZEL_REAL", None)
    if chosen:
        os.execv(chosen, [chosen, *arguments])

    bazel = ensure_bazel()
    options = [*offline_options(bazel, bzlmod=_NO_BZLMOD.isdisjoint(arguments)), *_local_options(bazel)]
    # The `bazel` script beside this binary splits quoted arguments.
    binary = bazel.prefix / "bin" / "bazel-real"
    startup = [
        f"--server_javabase={bazel.prefix / 'lib' / 'jvm'}",
        f"--install_base={bazel.install_base}",
        f"--bazelrc={_write_bazelrc(options)}",
    ]
    os.execv(binary, [str(binary), *(() if list(arguments) == ["--version"] else startup), *arguments])


def _local_options(bazel: Installation) -> list[str]:
    """Returns the options that depend on where things are on this machine."""
    needed_by_actions = (ROOT, PYTHON.resolve().parents[1], bazel.prefix)
    return [
        f"--repo_env=TORCHGEN_PYTHON={os.environ.get('TORCHGEN_PYTHON') or PYTHON}",
        f"--disk_cache={CACHE / 'disk-cache'}",
        "--experimental_disk_cache_gc_max_size=10G",
        # On a hit, Bazel would leave a py_library's data in the cache, and its module could not be imported.
        "--remote_download_regex=.*[.](so|pyi)",
        *(f"--sandbox_add_mount_pair={_escape(path)}" for path in needed_by_actions if _is_hidden(path)),
    ]


def _is_hidden(path: Path) -> bool:
    return path.is_relative_to(_HIDDEN_BY_SANDBOX)


def _escape(path: Path) -> str:
    """Escapes a path's colons, which would otherwise separate a mount's source from its target."""
    return str(path).replace(":", "\\:")


def _write_bazelrc(options: Sequence[str]) -> Path:
    """Writes the options as `common` lines. Each reaches only the commands that know it, and can be overridden."""
    text = "".join("common " + shlex.quote(option.replace("\\", "\\\\")) + "\n" for option in options)
    path = CACHE / "options" / digest(text) / "bazelrc"

    def write() -> None:
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)

    once(path.parent, "written", write)
    return path
