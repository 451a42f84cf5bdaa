"""A Bazel workspace with its own copy of ATen's YAML, for the benchmarks that edit it."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.edits_log import Action, read_log
from benchmarks.measure import ROOT, wheel_aten

OPERATORS = "ATen/native/native_functions.yaml"
MODULE = f"""
bazel_dep(name = "rules_cc", version = "0.2.14")
bazel_dep(name = "rules_torchgen")
local_path_override(module_name = "rules_torchgen", path = {json.dumps(str(ROOT))})
"""


class Workspace:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.root = directory / "workspace"

    def write_operators(self, text: str) -> None:
        (self.root / OPERATORS).write_text(text)

    def bazel(self, *arguments: str) -> str:
        startup = ["--nohome_rc", f"--output_user_root={self.directory / 'output'}"]
        command = [sys.executable, str(ROOT / "tools/bazel"), *startup, *arguments]
        result = subprocess.run(command, cwd=self.root, capture_output=True, text=True)
        if result.returncode:
            sys.exit(result.stderr[-4000:])
        return result.stdout

    def build(self, *arguments: str) -> float:
        """Builds, and returns the wall seconds. There is no cache, unless the arguments name one."""
        start = time.perf_counter()
        self.bazel("build", "--disk_cache=", *arguments)
        return time.perf_counter() - start

    def executed(self, *arguments: str) -> list[Action]:
        """Builds, and returns the actions of the execution log that no cache answered for."""
        log = self.directory / "log.zst"
        self.build(f"--execution_log_compact_file={log}", *arguments)
        return [action for action in read_log(log) if not action.cache_hit]


def wheel_operators() -> str:
    return (wheel_aten() / "native/native_functions.yaml").read_text()


@contextmanager
def aten_workspace(build_file: str) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory() as directory:
        workspace = Workspace(Path(directory))
        shutil.copytree(wheel_aten(), workspace.root / "ATen", ignore=shutil.ignore_patterns("BUILD*"))
        shutil.copytree(ROOT / "examples/aten/ATen/native/ufunc", workspace.root / "ufuncs/ATen/native/ufunc")
        shutil.copy(ROOT / ".bazelrc", workspace.root)
        (workspace.root / "MODULE.bazel").write_text(MODULE)
        (workspace.root / "BUILD").write_text(build_file)
        try:
            yield workspace
        finally:
            workspace.bazel("clean", "--expunge")  # This also stops the server.
