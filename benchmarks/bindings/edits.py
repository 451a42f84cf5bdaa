"""Counts which sources of the bindings and the shims an edit compiles again under Bazel, against a warm cache.

It fails if an edit is over its budget. The C++ compiler only follows the includes.
"""

from __future__ import annotations

import sys

from benchmarks.edits import LOCAL_FLAGS, compiles_among, source_of
from benchmarks.edits_of_yaml import BINDING_EDITS
from benchmarks.edits_workspace import OPERATORS, Workspace, aten_workspace, wheel_operators

_BUILD = f"""
load("@rules_torchgen//rules:defs.bzl", "aten_library")

aten_library(
    name = "aten",
    native_functions = "{OPERATORS}",
    python_bindings = True,
    aoti_shims = True,
    ufunc_deps = [":unused"],
    copts = ["-M"],
)
"""
_TARGETS = ["//:aten_bindings", "//:aten_shims_CPU", "//:aten_shims_CUDA", "//:aten_shims_aten"]


def main() -> None:
    within = []
    with aten_workspace(_BUILD) as workspace:
        (workspace.root / "user.bazelrc").write_text(LOCAL_FLAGS)
        print(f"cold: {len(_compiled(workspace))} compiles", flush=True)
        for name, edit in BINDING_EDITS.items():
            workspace.write_operators(edit.apply(wheel_operators()))
            workspace.bazel("clean")  # So that only the cache can spare a compile.
            sources = _compiled(workspace)
            print(f"{name:40}{len(sources):3} of at most {edit.budget}: {' '.join(sources)}", flush=True)
            within.append(len(sources) <= edit.budget)
    if not all(within):
        sys.exit("an edit is over its budget")


def _compiled(workspace: Workspace) -> list[str]:
    actions = workspace.executed(f"--disk_cache={workspace.directory / 'cache'}", *_TARGETS)
    return sorted(map(source_of, compiles_among(actions)))


if __name__ == "__main__":
    main()
