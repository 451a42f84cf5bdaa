"""Generates and compiles both generators' Python bindings with the same flags, against the wheel's headers."""

from __future__ import annotations

import hashlib
import json
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.compilation import compiler
from benchmarks.measure import Command, Cost, cached_environment, measure, package_folder, wheel_aten

_GEN_AUTOGRAD_PYTHON = """
import sys
from torchgen.packaged.autograd.gen_autograd import gen_autograd_python
gen_autograd_python(*sys.argv[1:])
"""
GENERATORS: dict[str, Command] = {
    "torchgen": [sys.executable, "-c", _GEN_AUTOGRAD_PYTHON],
    "ours": [sys.executable, "-m", "torchgen_lib", "bindings"],
}
_GENERATED = "torch/csrc/autograd/generated"


def python_compiler(*flags: str | Path) -> list[str | Path]:
    """Returns the command for a source of libtorch_python.so, whose symbols are hidden unless they say otherwise."""
    api = package_folder("torch") / "include/torch/csrc/api/include"
    return compiler("-fvisibility=hidden", *flags, "-I", api, "-I", sysconfig.get_path("include"))


def generate(generator: str, folder: Path) -> list[Path]:
    """Writes a generator's bindings under its include root in `folder`, and returns the 17 sources that CMake lists."""
    output = folder / generator / _GENERATED
    output.mkdir(parents=True, exist_ok=True)
    native = [wheel_aten() / "native" / name for name in ("native_functions.yaml", "tags.yaml")]
    command: Command = [*GENERATORS[generator], *native, output, wheel_aten().parent / "autograd"]
    measure(command, folder, cached_environment(folder))
    return [path for path in sorted(output.glob("python_*.cpp")) if not path.stem.endswith("Everything")]


def compile_all(sources: dict[str, list[Path]], folder: Path, level: str, jobs: int) -> dict[str, list[Cost]]:
    """Writes an object beside each source. The generators take turns, so that both meet the same load."""
    queue = sorted((path.name, generator, path) for generator in sources for path in sources[generator])
    costs: dict[str, list[Cost]] = {generator: [] for generator in sources}
    with ThreadPoolExecutor(jobs) as pool:
        running = [pool.submit(_compile, path, folder / generator, level) for _, generator, path in queue]
        for (name, generator, _), future in zip(queue, running, strict=True):
            cost = future.result()
            costs[generator].append(cost)
            print(f"{generator:10}{name:34}{cost.cpu_seconds:7.1f} s{cost.peak_megabytes:7.0f} MB", flush=True)
    return costs


def _compile(source: Path, include_root: Path, level: str) -> Cost:
    """Compiles a source, unless an earlier run has left its object and its cost."""
    command = python_compiler(f"-O{level}", "-I", include_root, "-c", source, "-o", source.with_suffix(".o"))
    inputs = [source, *sorted(source.parent.glob("*.h"))]
    digest = hashlib.sha256(repr([command, *map(Path.read_bytes, inputs)]).encode()).hexdigest()
    record = source.with_suffix(".json")
    if record.exists() and (earlier := json.loads(record.read_text()))["digest"] == digest:
        return Cost(*earlier["cost"])
    cost = measure(command, include_root)
    record.write_text(json.dumps({"digest": digest, "cost": cost}))
    return cost
