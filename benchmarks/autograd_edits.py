"""Counts which sources of ATen's autograd an edit compiles again under Bazel: in the same tree, and with only a cache.

It fails if an edit is over its budget. The C++ compiler only follows the includes.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable

from benchmarks.edits import LOCAL_FLAGS, compiles_among, source_of
from benchmarks.edits_of_yaml import AUTOGRAD_EDITS, AUTOGRAD_SHARE, AutogradEdit
from benchmarks.edits_workspace import OPERATORS, Workspace, aten_workspace, wheel_operators
from benchmarks.measure import wheel_aten

_BUILD = f"""
load("@rules_torchgen//rules:defs.bzl", "aten_library")

aten_library(
    name = "aten",
    native_functions = "{OPERATORS}",
    derivatives = "derivatives.yaml",
    ufunc_deps = [":unused"],
    copts = ["-M"],
)
"""
_NO_EDIT = AutogradEdit(0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--edit", action="append", choices=AUTOGRAD_EDITS, help="make only this edit; may be repeated")
    count_compiles(parser.parse_args().edit or AUTOGRAD_EDITS)


def count_compiles(edit_names: Iterable[str]) -> None:
    """Prints what each edit compiles again, and exits with an error if one is over its budget."""
    within = []
    with aten_workspace(_BUILD) as workspace:
        (workspace.root / "user.bazelrc").write_text(LOCAL_FLAGS)
        cache = f"--disk_cache={workspace.directory / 'cache'}"
        everything = _compiled(workspace, _NO_EDIT, cache)
        sizes = {name: (workspace.root / "bazel-bin/aten/autograd/src" / name).stat().st_size for name in everything}
        print(f"\ncold: {len(sizes)} compiles of {sum(sizes.values())} bytes", flush=True)
        for name in edit_names:
            edit = AUTOGRAD_EDITS[name]
            print(name)
            _compiled(workspace, _NO_EDIT, cache)
            within.append(_report("same tree", _compiled(workspace, edit), sizes, edit))
            workspace.bazel("clean")  # So that only the cache can spare a compile.
            within.append(_report("only the cache", _compiled(workspace, edit, cache), sizes, edit))
    if not all(within):
        sys.exit("an edit is over its budget")


def _compiled(workspace: Workspace, edit: AutogradEdit, *flags: str) -> list[str]:
    """Builds the wheel's files with this edit, and returns the sources that were compiled."""
    workspace.write_operators(edit.operators(wheel_operators()))
    derivatives = (wheel_aten().parent / "autograd/derivatives.yaml").read_text()
    (workspace.root / "derivatives.yaml").write_text(edit.derivatives(derivatives))
    return sorted(map(source_of, compiles_among(workspace.executed(*flags, "//:aten_autograd"))))


def _report(place: str, sources: list[str], sizes: dict[str, int], edit: AutogradEdit) -> bool:
    share = sum(sizes[name] for name in sources) / sum(sizes.values())
    print(f"  {place:16}{len(sources):2} of at most {edit.budget}{share:8.1%}  {' '.join(sources)}", flush=True)
    return len(sources) <= edit.budget and share <= AUTOGRAD_SHARE


if __name__ == "__main__":
    main()
