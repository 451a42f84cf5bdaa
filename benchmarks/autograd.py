"""Times `autograd` and `bindings` beside torchgen, and then runs `autograd_edits.py`."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.autograd_edits import count_compiles
from benchmarks.edits_of_yaml import AUTOGRAD_EDITS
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="the times are the medians of this many")
    parser.add_argument("--no-bazel", action="store_true", help="leave the edits out")
    parser.add_argument("--only", choices=_GENERATORS, help="time just this command")
    flags = parser.parse_args()
    for name in [flags.only] if flags.only else _GENERATORS:
        print(f"\n{name}", end="")
        _time(_GENERATORS[name], flags.rounds)
    if not flags.no_bazel:
        count_compiles(AUTOGRAD_EDITS)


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


if __name__ == "__main__":
    main()
