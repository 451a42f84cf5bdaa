"""Builds a library with default flags, under Ninja or Bazel, and says what each build cost."""

from __future__ import annotations

import os
import re
import resource
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from benchmarks.edits_workspace import MODULE, Workspace
from benchmarks.measure import ROOT, cached_environment


class Library(NamedTuple):
    """A library in the namespace `myops`, whose folder also has a `derivatives.yaml`."""

    folder: Path
    ops: str
    hdrs: Sequence[str] = ()
    srcs: Sequence[str] = ()
    shards: int = 1


class Result(NamedTuple):
    cpu_seconds: float
    """The time of every step: generating, compiling and linking."""
    compiled: list[str]
    server_seconds: float = 0
    """The time of Bazel's own server and client, which is not part of `cpu_seconds`."""


class Builder(Protocol):
    root: Path
    """The folder in which the libraries' folders must lie."""

    def build(self, library: Library) -> Result: ...

    def close(self) -> None: ...


def _childrens_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Ninja:
    def __init__(self, scratch: Path, jobs: int) -> None:
        self.root = scratch
        self._jobs = jobs
        self._env = cached_environment(scratch)
        for command in ("ninja", "library"):  # An installed generator has its bytecode.
            self._run(scratch, sys.executable, "-m", "torchgen_lib", command, "--help")

    def build(self, library: Library) -> Result:
        start = _childrens_seconds()
        if not (library.folder / "build").exists():
            flags = ["--namespace", "myops", "--derivatives", "derivatives.yaml", f"--shards={library.shards}"]
            flags += [f"--header={name}" for name in library.hdrs] + [f"--src={name}" for name in library.srcs]
            self._run(library.folder, sys.executable, "-m", "torchgen_lib", "ninja", library.ops, *flags, "-d", "build")
        ninja = str(Path(sys.executable).with_name("ninja"))
        printed = self._run(library.folder, ninja, "-C", "build", f"-j{self._jobs}", "libmyops.so")
        compiled = [os.path.basename(path) for path in re.findall(r"Compiling (.*)", printed)]
        return Result(_childrens_seconds() - start, compiled)

    def close(self) -> None:
        pass

    def _run(self, folder: Path, *command: str) -> str:
        done = subprocess.run(command, cwd=folder, env=self._env, capture_output=True, text=True)
        if done.returncode:
            sys.exit((done.stdout + done.stderr)[-4000:])
        return done.stdout


class Bazel:
    """Has a running server and a sandbox, but no cache. The repositories are fetched before anything is timed."""

    def __init__(self, scratch: Path, jobs: int) -> None:
        self._workspace = Workspace(scratch)
        self._jobs = f"--jobs={jobs}"
        self.root = self._workspace.root
        self.root.mkdir()
        shutil.copy(ROOT / ".bazelrc", self.root)
        (self.root / "MODULE.bazel").write_text(MODULE)
        self._server = int(self._workspace.bazel("info", "server_pid"))

    def build(self, library: Library) -> Result:
        target = f"//{library.folder.name}:libmyops.so"
        if not (library.folder / "BUILD").exists():
            (library.folder / "BUILD").write_text(
                'load("@rules_torchgen//rules:defs.bzl", "torch_op_library")\n'
                'torch_op_library(name = "myops", namespace = "myops", derivatives = "derivatives.yaml", '
                f"ops = {[library.ops]}, hdrs = {list(library.hdrs)}, srcs = {list(library.srcs)}, "
                f"shards = {library.shards})\n"
            )
            self._workspace.build("--nobuild", target)
        own_before, steps_before = self._seconds()
        actions = self._workspace.executed(self._jobs, target)
        own, steps = self._seconds()
        compiles = [action.command for action in actions if action.mnemonic == "CppCompile"]
        compiled = [os.path.basename(command[command.index("-c") + 1]) for command in compiles]
        return Result(steps - steps_before, compiled, own - own_before)

    def close(self) -> None:
        self._workspace.bazel("clean", "--expunge")  # This also stops the server.

    def _seconds(self) -> tuple[float, float]:
        """Returns the CPU seconds so far of the server and its clients, and of the steps that the server has run."""
        fields = Path(f"/proc/{self._server}/stat").read_text().rpartition(")")[2].split()
        user, system, childrens_user, childrens_system = (int(n) / os.sysconf("SC_CLK_TCK") for n in fields[11:15])
        return user + system + _childrens_seconds(), childrens_user + childrens_system
