"""The generator calls of PyTorch's CMake build, in its order. They run in the root of the checkout."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.measure import GENERATORS, Command

GENERATE_CODE: dict[str, Command] = {
    "torchgen": [sys.executable, "-m", f"{__package__}.stock_generate_code"],
    "ours": [sys.executable, "-m", "torchgen_lib", "generate-code"],
}
PARTS = ("headers", "sources", "declarations_yaml")


def build_calls(generator: str, root: Path, aten_flags: Sequence[str] = ()) -> dict[str, Command]:
    """Returns each call by a name. `aten_flags` are those that the build's options add, such as `--mps`."""
    aten = root / "build/aten/src/ATen"
    common: Command = [
        *GENERATORS[generator],
        *("--source-path", root / "aten/src/ATen", "--install_dir", aten),
        *("--headeronly-install-dir", root / "build/torch/headeronly/core"),
        *("--per-operator-headers", *aten_flags),
    ]
    real_runs: dict[str, Command] = {}
    for part in PARTS:
        real_runs[part] = [*common, "--generate", part, "--output-dependencies", aten / f"generated_{part}.cmake"]
    # CMake makes the dry runs as it configures, to learn the names of the files.
    calls: dict[str, Command] = {f"{part}, dry": [*command, "--dry-run"] for part, command in real_runs.items()}
    calls |= real_runs
    calls["generate-code"] = [
        *GENERATE_CODE[generator],
        *("--native-functions-path", "aten/src/ATen/native/native_functions.yaml"),
        *("--tags-path", "aten/src/ATen/native/tags.yaml"),
        *("--force_schema_registration", "--gen_lazy_ts_backend", "--per_operator_headers"),
    ]
    return calls
