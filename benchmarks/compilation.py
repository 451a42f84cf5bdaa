"""Compiles both generators' CPU and Meta sources with the same flags, at torchgen's shard counts."""

from __future__ import annotations

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks.measure import GENERATORS, Cost, generate, measure, package_folder, print_table, wheel_aten

_SOURCES = [*(f"RegisterCPU_{index}.cpp" for index in range(4)), "RegisterMeta_0.cpp"]


def compiler(*flags: str | Path) -> list[str | Path]:
    common = ["-std=c++20", "-fPIC", "-DNDEBUG", "-DAT_PER_OPERATOR_HEADERS"]
    return [os.environ.get("CXX", "g++"), *common, *flags, "-I", package_folder("torch") / "include"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-O", dest="level", default="0", help="the optimisation level (default: 0)")
    level = parser.parse_args().level
    costs: dict[str, list[Cost]] = {generator: [] for generator in GENERATORS}
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for generator in GENERATORS:
            generate(generator, wheel_aten(), scratch / generator / "ATen", scratch)
            # As in PyTorch's build, `ATen/core/enum_tag.h` is to be the wheel's, which forwards to another folder.
            (scratch / generator / "ATen/core/enum_tag.h").unlink()
        for source in _SOURCES:
            for generator, found in costs.items():
                command = compiler(f"-O{level}", "-I", generator, "-c", f"{generator}/ATen/{source}", "-o", "out.o")
                found.append(cost := measure(command, scratch))
                print(f"{generator:10}{source:22}{cost.cpu_seconds:7.1f} s{cost.peak_megabytes:7.0f} MB", flush=True)
    print_table({generator: total(found) for generator, found in costs.items()}, "ours", "torchgen")


def total(costs: list[Cost]) -> Cost:
    wall, cpu, memory = zip(*costs, strict=True)
    return Cost(sum(wall), sum(cpu), max(memory))


if __name__ == "__main__":
    main()
