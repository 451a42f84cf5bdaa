"""Times both generators on the wheel's operators with every output on, and ours on five times as many."""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from benchmarks.inputs import renamed_copies, source_folder
from benchmarks.measure import GENERATORS, ROOT, Cost, generate, medians, print_table, wheel_aten


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="the figures are the medians of this many")
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        shims = ["--aoti-install-dir", str(scratch / "out/shims")]
        warm_up = source_folder(scratch / "empty", [{"func": "warm_up(Tensor self) -> Tensor"}])
        _medians({generator: (generator, warm_up) for generator in GENERATORS}, scratch, 1, *shims)
        both = _medians({generator: (generator, wheel_aten()) for generator in GENERATORS}, scratch, rounds, *shims)
        print_table(both, "torchgen", "ours")
        _write_scaled_inputs(scratch)
        print_table(_medians({size: ("ours", scratch / size) for size in ("1x", "5x")}, scratch, rounds), "5x", "1x")


def _write_scaled_inputs(scratch: Path) -> None:
    """Writes the larger inputs. Another process does it, since a child's peak memory starts from its parent's."""
    program = f"from {__spec__.name} import write_copies; import sys; write_copies(sys.argv[1])"
    subprocess.run([sys.executable, "-c", program, scratch], cwd=ROOT, check=True)


def write_copies(folder: str) -> None:
    for count in (1, 5):  # Eight copies would be past the limit on the values in a file.
        source_folder(Path(folder, f"{count}x"), renamed_copies(count))


def _medians(runs: Mapping[str, tuple[str, Path]], scratch: Path, rounds: int, *flags: str) -> dict[str, Cost]:
    """Returns the median cost of each run. The runs take turns, each into a new folder."""
    costs: list[dict[str, Cost]] = [{} for _ in range(rounds)]
    for each in costs:
        for name, (generator, source) in runs.items():
            each[name] = generate(generator, source, scratch / "out", scratch, *flags)
            shutil.rmtree(scratch / "out")
    return medians(costs)


if __name__ == "__main__":
    main()
