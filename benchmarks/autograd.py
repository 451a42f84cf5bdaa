"""Times `autograd` and `bindings` beside torchgen, and counts what an edit of a formula compiles again under Bazel.

It fails if an edit is over its budget. Under Bazel the C++ compiler only follows the includes.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.edits import LOCAL_FLAGS, compiles_among, source_of
from benchmarks.edits_workspace import aten_workspace
from benchmarks.measure import Command, cached_environment, measure, medians, print_table, wheel_aten

# The commands that take the same four paths, each with torchgen's equivalent.
_GENERATORS: dict[str, dict[str, Command]] = {
    "autograd": {
        "torchgen": [sys.executable, "-m", "torchgen.packaged.autograd.gen_autograd"],
        "ours": [sys.executable, "-m", "torchgen_lib", "autograd"],
    },
    "bindings": {
        "torchgen": [sys.executable, "-m", "benchmarks.torchgen_bindings"],
        "ours": [sys.executable, "-m", "torchgen_lib", "bindings"],
    },
}
_BUILD = """
load("@rules_torchgen//rules:defs.bzl", "aten_library")

aten_library(name = "aten", derivatives = "derivatives.yaml", ufunc_deps = [":unused"], copts = ["-M"])
"""
_SINE = "self: grad * self.cos().conj()"
# The old and the new text, and the most compiles. `sin` has forward mode and foreach forms from its one formula.
_EDITS = {
    "a comment": ("- name: sin(", "# A remark.\n- name: sin(", 0),
    "the formula of sin": (_SINE, "self: self.cos().conj() * grad", 2),
    "a forward formula": (
        "result: other_t * self_p + self_t * other_p",
        "result: self_t * other_p + other_t * self_p",
        1,
    ),
    "what sin saves": (_SINE, "self: grad * self.cos().conj().type_as(result)", 14),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="the times are the medians of this many")
    parser.add_argument("--no-bazel", action="store_true", help="leave the edits out")
    parser.add_argument("--only", choices=_GENERATORS, help="time just this command")
    flags = parser.parse_args()
    for name in [flags.only] if flags.only else _GENERATORS:
        print(f"\n{name}", end="")
        _time(_GENERATORS[name], flags.rounds)
    if not flags.no_bazel and not _edits_are_within_budget():
        sys.exit("an edit is over its budget")


def _time(generators: dict[str, Command], count: int) -> None:
    native = [wheel_aten() / "native" / name for name in ("native_functions.yaml", "tags.yaml")]
    with tempfile.TemporaryDirectory() as name:
        scratch, folder = Path(name), wheel_aten().parent / "autograd"
        environment = cached_environment(scratch)
        rounds = [
            {
                who: measure([*command, *native, scratch / f"{who}{number}", folder], scratch, environment)
                for who, command in generators.items()
            }
            for number in range(count + 1)
        ]
    # The first round compiles the bytecode.
    print_table(medians(rounds[1:]), "torchgen", "ours")


def _edits_are_within_budget() -> bool:
    original = (wheel_aten().parent / "autograd/derivatives.yaml").read_text()
    within = []
    with aten_workspace(_BUILD) as workspace:
        workspace.root.joinpath("user.bazelrc").write_text(LOCAL_FLAGS)
        derivatives, cache = workspace.root / "derivatives.yaml", f"--disk_cache={workspace.directory / 'cache'}"
        derivatives.write_text(original)
        print(f"\ncold: {len(compiles_among(workspace.executed(cache, '//:aten_autograd')))} compiles", flush=True)
        for name, (old, new, budget) in _EDITS.items():
            derivatives.write_text(original.replace(old, new, 1))
            workspace.bazel("clean")  # So that only the cache can spare a compile.
            sources = sorted(map(source_of, compiles_among(workspace.executed(cache, "//:aten_autograd"))))
            print(f"{name:24}{len(sources):3} of at most {budget}: {' '.join(sources)}", flush=True)
            within.append(old in original and len(sources) <= budget)
    return all(within)


if __name__ == "__main__":
    main()
