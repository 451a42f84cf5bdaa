"""What each edit of ATen's YAML compiles again, by Bazel's execution log, at `aten_library`'s default shard counts.

It fails if an edit is over its budget. Under Bazel the C++ compiler only follows the includes, which gives true
dependencies in a fraction of the time. The compiles that ran again are then timed in full, one at a time.
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from benchmarks.edits_log import Action
from benchmarks.edits_of_yaml import ATEN_EDITS, Edit
from benchmarks.edits_workspace import OPERATORS, Workspace, aten_workspace, wheel_operators
from benchmarks.measure import measure

_ONLY_INCLUDES = ["-M"]
# A build without the cache needs the files that came from it. A sandbox changes no cache key, and is slow to fill.
_FLAGS = "build --remote_download_outputs=all --spawn_strategy=local\n"
_BUILD = f"""
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_torchgen//rules:defs.bzl", "aten_library")

aten_library(name = "aten", native_functions = "{OPERATORS}", ufunc_deps = [":ufuncs"], copts = {_ONLY_INCLUDES})

cc_library(name = "ufuncs", hdrs = ["ufuncs/ATen/native/ufunc/add.h"], includes = ["ufuncs"])
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--time-up-to", type=int, default=20, help="time an edit's compiles if it has no more than this"
    )
    limit = parser.parse_args().time_up_to
    with aten_workspace(_BUILD) as workspace:
        (workspace.root / "user.bazelrc").write_text(_FLAGS)
        cache = f"--disk_cache={workspace.directory / 'cache'}"
        everything = _compiles(workspace.executed(cache, "//:aten"))
        total = sum(_source_sizes(workspace).values())
        print(f"cold: {len(everything)} compiles of {total} bytes", flush=True)
        within = [_measure(workspace, name, edit, cache, limit) for name, edit in ATEN_EDITS.items()]
    if not all(within):
        sys.exit("an edit is over its budget")


def _measure(workspace: Workspace, name: str, edit: Edit, cache: str, limit: int) -> bool:
    workspace.write_operators(wheel_operators())
    workspace.build(cache, "//:aten")
    before = _source_sizes(workspace)
    workspace.write_operators(edit.apply(wheel_operators()))
    local = workspace.executed("//:aten")
    # This leaves no output and no record of an action. The cache has not seen the edit, as that build had none.
    workspace.bazel("clean")
    cached = workspace.executed(cache, "//:aten")

    print(f"\n{name}")
    within = [_report(place, ran, before, edit) for place, ran in (("local", local), ("warm cache", cached))]
    if len(compiles := _compiles(cached)) <= limit:
        seconds = {Path(_source(action)).name: _cpu_seconds(workspace, action) for action in compiles}
        each = ", ".join(f"{source} {taken:.1f}" for source, taken in sorted(seconds.items()))
        print(f"  {'in full':12}{sum(seconds.values()):.1f} CPU s: {each}", flush=True)
    return all(within)


def _report(place: str, actions: list[Action], sizes: dict[str, int], edit: Edit) -> bool:
    compiles = _compiles(actions)
    share = 100 * sum(sizes[name] for name in {Path(_source(each)).name for each in compiles}) / sum(sizes.values())
    print(f"  {place:12}{len(actions):4} actions{len(compiles):4} compiles{share:7.2f}% of {edit.budget}%", flush=True)
    return share <= edit.budget if edit.budget else [action.target for action in actions] == ["aten/plan"]


def _source_sizes(workspace: Workspace) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in (workspace.root / "bazel-bin/aten/src").iterdir()}


def _compiles(actions: list[Action]) -> list[Action]:
    return [action for action in actions if action.mnemonic in ("CppCompile", "CudaCompile")]


def _source(action: Action) -> str:
    return action.command[action.command.index("-c") + 1]


def _cpu_seconds(workspace: Workspace, action: Action) -> float:
    outputs = {"-o": str(workspace.directory / "out.o"), "-MF": str(workspace.directory / "out.d")}
    words = [word for word in action.command if word not in _ONLY_INCLUDES]
    command = [outputs.get(flag, word) for flag, word in zip(["", *words], words, strict=False)]
    return measure(command, Path(workspace.bazel("info", "execution_root").strip())).cpu_seconds


if __name__ == "__main__":
    main()
