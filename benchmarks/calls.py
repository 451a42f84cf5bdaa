"""Times dispatched calls on one-element tensors through each generator's CPU wrappers, compiled with -O2."""

from __future__ import annotations

import argparse
import re
import subprocess
import tempfile
from pathlib import Path

from benchmarks.compilation import compiler
from benchmarks.inputs import aten_entries, source_folder
from benchmarks.measure import GENERATORS, generate, measure, package_folder

_OPERATORS = re.compile(r"(neg_?|equal)[.(]")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=60, help="the figures are the fastest of this many")
    rounds = parser.parse_args().rounds
    fastest: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as name:
        programs = _build(Path(name))
        for _ in range(rounds):
            for generator, program in programs.items():
                for call, nanoseconds in _run(program).items():
                    times = fastest.setdefault(call, {})
                    times[generator] = min(nanoseconds, times.get(generator, nanoseconds))
    print(f"{'':24}{'torchgen ns':>12}{'ours ns':>12}{'ratio':>8}")
    for call, times in fastest.items():
        print(f"{call:24}{times['torchgen']:12.1f}{times['ours']:12.1f}{times['ours'] / times['torchgen']:8.3f}")


def _build(scratch: Path) -> dict[str, Path]:
    """Builds the programs to time. Their registrations replace the wheel's, but call the wheel's kernels."""
    source = source_folder(scratch / "source", [entry for entry in aten_entries() if _OPERATORS.match(entry["func"])])
    measure(compiler("-O2", "-c", Path(__file__).with_name("call_loop.cpp"), "-o", "loop.o"), scratch)
    libraries = package_folder("torch") / "lib"
    for generator in GENERATORS:
        folder = scratch / generator
        generate(generator, source, folder / "generated", scratch, "--generate", "sources")
        shards = [path.relative_to(folder) for path in sorted(folder.glob("generated/RegisterCPU_*.cpp"))]
        used = [shard for shard in shards if "m.impl(" in (folder / shard).read_text()]
        link = ["-L", str(libraries), f"-Wl,-rpath,{libraries}", "-ltorch_cpu", "-lc10", "-o", "loop"]
        measure(compiler("-O2", *used, scratch / "loop.o", *link), folder)
    return {generator: scratch / generator / "loop" for generator in GENERATORS}


def _run(program: Path) -> dict[str, float]:
    lines = subprocess.run([program], capture_output=True, text=True, check=True).stdout.splitlines()
    return {call: float(nanoseconds) for call, nanoseconds in (line.split("\t") for line in lines)}


if __name__ == "__main__":
    main()
