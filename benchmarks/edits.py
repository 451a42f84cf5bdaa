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
# A build without the cache needs every file that came from it, the lists of includes too. A sandbox changes no cache
# key, and is slow to fill.
LOCAL_FLAGS = "build --remote_download_outputs=all --noexperimental_inmemory_dotd_files --spawn_strategy=local\n"
_BUILD = f"""
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_torchgen//rules:defs.bzl", "aten_library")

aten_library(name = "aten", native_functions = "{OPERATORS}", ufunc_deps = [":ufuncs"], copts = {_ONLY_INCLUDES})

cc_library(name = "ufuncs", hdrs = ["ufuncs/ATen/native/ufunc/add.h"], includes = ["ufuncs"])
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-up-to", type=int, default=20, help="time the edits with no more compiles than this")
    limit = parser.parse_args().time_up_to
    with aten_workspace(_BUILD) as workspace:
        (workspace.root / "user.bazelrc").write_text(LOCAL_FLAGS)
        cache = f"--disk_cache={workspace.directory / 'cache'}"
        everything = compiles_among(workspace.executed(cache, "//:aten"))
        sizes = _source_sizes(workspace)
        print(f"cold: {len(everything)} compiles of {sum(sizes.values())} bytes", flush=True)
        ran, within = {}, []
        for name, edit in ATEN_EDITS.items():
            local, ran[name] = _run_again(workspace, edit, cache)
            print(f"\n{name}")
            within += [_report("local", local, sizes, edit), _report("warm cache", ran[name], sizes, edit)]
            # Locally, Bazel also skips a compile that did not read the changed header.
            within.append(all(action in ran[name] for action in local))
        _time(workspace, {name: found for name in ran if len(found := compiles_among(ran[name])) <= limit})
    if not all(within):
        sys.exit("an edit is over its budget, or the cache had seen it")


def _run_again(workspace: Workspace, edit: Edit, cache: str) -> tuple[list[Action], list[Action]]:
    """Returns the actions that the edit runs: locally, and in a clean build against a cache from before it."""
    workspace.write_operators(wheel_operators())
    workspace.build(cache, "//:aten")
    workspace.write_operators(edit.apply(wheel_operators()))
    local = workspace.executed("//:aten")
    workspace.bazel("clean")  # This leaves no output and no record of an action.
    return local, workspace.executed(cache, "//:aten")


def _report(place: str, actions: list[Action], sizes: dict[str, int], edit: Edit) -> bool:
    compiles = compiles_among(actions)
    share = 100 * sum(sizes[name] for name in set(map(source_of, compiles))) / sum(sizes.values())
    print(f"  {place:12}{len(actions):4} actions{len(compiles):4} compiles{share:7.2f}% of {edit.budget}%", flush=True)
    return share <= edit.budget if edit.budget else [action.target for action in actions] == ["aten/plan"]


def _time(workspace: Workspace, compiles: dict[str, list[Action]]) -> None:
    """Prints what each edit's compiles cost. A shard is timed once, since one operator changes it little."""
    root = Path(workspace.bazel("info", "execution_root").strip())
    seconds: dict[str, float] = {}
    print("\nCPU seconds of those compiles in full")
    for name, actions in compiles.items():
        for action in actions:
            if action.target not in seconds:
                seconds[action.target] = measure(_in_full(action, workspace.directory), root).cpu_seconds
        each = ", ".join(sorted(f"{source_of(action)} {seconds[action.target]:.1f}" for action in actions))
        print(f"  {name:32}{sum(seconds[action.target] for action in actions):6.1f}  {each}", flush=True)


def _source_sizes(workspace: Workspace) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in (workspace.root / "bazel-bin/aten/src").iterdir()}


def compiles_among(actions: list[Action]) -> list[Action]:
    return [action for action in actions if action.mnemonic in ("CppCompile", "CudaCompile")]


def source_of(action: Action) -> str:
    return Path(action.command[action.command.index("-c") + 1]).name


def _in_full(action: Action, scratch: Path) -> list[str]:
    outputs = {"-o": str(scratch / "out.o"), "-MF": str(scratch / "out.d")}
    words = [word for word in action.command if word not in _ONLY_INCLUDES]
    return [outputs.get(flag, word) for flag, word in zip(["", *words], words, strict=False)]


if __name__ == "__main__":
    main()
