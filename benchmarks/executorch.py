"""Times both generators on ExecuTorch's kernels/portable/functions.yaml, and sizes a selective build."""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.executorch_wheel import aten_flags, compiler, runtime_flags, their_generator
from benchmarks.measure import ROOT, cached_environment, measure, medians, print_table

_OURS = [sys.executable, "-m", "torchgen_lib", "executorch"]
_RUNNER = ROOT / "examples/executorch/runner.cpp"
_SELECTION = ["--op-registration-whitelist", "aten::add.out", "aten::mm.out", "aten::relu.out"]
_COPTS = ["-O2", "-DNDEBUG", "-ffunction-sections", "-fdata-sections"]


def time_generators(source: Path, scratch: Path, count: int) -> None:
    generators = {"ExecuTorch": their_generator(scratch), "ours": _OURS}
    flags = [*aten_flags(), f"--functions-yaml-path={source}"]
    rounds = [
        {
            who: measure([*command, *flags, "-d", f"{who}{number}"], scratch, cached_environment(scratch))
            for who, command in generators.items()
        }
        for number in range(count + 1)
    ]
    # The first round compiles the bytecode.
    print_table(medians(rounds[1:]), "ExecuTorch", "ours")


def empty_kernels(generated: Path) -> Path:
    """Writes a source in which each kernel aborts, since the wheel has no sources of the portable kernels."""
    declarations = (generated / "NativeFunctions.h").read_text().replace("#pragma once", "#include <cstdlib>")
    path = generated / "kernels.cpp"
    path.write_text(re.sub(r"(KernelRuntimeContext &.*\));", r"\1 { std::abort(); }", declarations))
    return path


def stripped_size(folder: Path, main: Path, source: Path, flags: Sequence[str]) -> int:
    subprocess.run([*_OURS, f"--functions-yaml-path={source}", "-d", str(folder), *flags], cwd=ROOT, check=True)
    sources = [main, folder / "RegisterCodegenUnboxedKernels_0.cpp", empty_kernels(folder)]
    linking = [*runtime_flags(), "-Wl,--gc-sections", "-s", "-o", str(folder / "runner")]
    subprocess.run([*compiler(folder), *_COPTS, *map(str, sources), *linking], check=True)
    return (folder / "runner").stat().st_size


def size_runners(source: Path, scratch: Path) -> None:
    main = scratch / "runner.o"
    subprocess.run([*compiler(scratch), *_COPTS, "-c", _RUNNER, "-o", main], check=True)
    whole = stripped_size(scratch / "whole", main, source, [])
    selected = stripped_size(scratch / "selected", main, source, _SELECTION)
    print(f"\nrunner bytes: {whole} with every operator, {selected} with three, {selected / whole:.2f} of that")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="that file, or another with add.out, mm.out and relu.out")
    parser.add_argument("--rounds", type=int, default=5, help="the times are the medians of this many")
    parser.add_argument("--no-sizes", action="store_true", help="leave the runners out")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        time_generators(flags.source.resolve(), Path(name), flags.rounds)
        if not flags.no_sizes:
            size_runners(flags.source.resolve(), Path(name))


if __name__ == "__main__":
    main()
