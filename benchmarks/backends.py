"""Times both generators on a backend's file, such as PyTorch/XLA's codegen/xla_native_functions.yaml."""

from __future__ import annotations

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import Command, cached_environment, measure, medians, package_folder, print_table, wheel_aten

# torchgen's own command for this fails in the wheel.
_LAZY = """\
import sys
from torchgen.gen_lazy_tensor import GenTSLazyIR, run_gen_lazy_tensor
run_gen_lazy_tensor(*sys.argv[1:4], False, None, shape_inference_hdr=sys.argv[4], lazy_ir_generator=GenTSLazyIR)
"""


def commands(source: Path, output: Path) -> dict[str, dict[str, Command]]:
    """Returns each generator's command, by what it generates."""
    shapes = package_folder("torch") / "include/torch/csrc/lazy/core/shape_inference.h"
    ours, files = [sys.executable, "-m", "torchgen_lib"], ["-s", str(source), "-o"]
    return {
        "backend": {
            "torchgen": [sys.executable, "-m", "torchgen.gen_backend_stubs", *files, output / "torchgen"],
            "ours": [*ours, "backend", *files, output / "ours"],
        },
        "lazy": {
            "torchgen": [sys.executable, "-c", _LAZY, wheel_aten(), source, output / "torchgen", shapes],
            "ours": [*ours, "lazy", "--gen-ts-lowerings", *files, output / "ours"],
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the backend's YAML")
    parser.add_argument("--rounds", type=int, default=5, help="the figures are the medians of this many")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for kind in ("backend", "lazy"):
            rounds = []
            for number in range(flags.rounds + 1):
                both = commands(flags.source.resolve(), scratch / f"{kind}{number}")[kind]
                rounds.append({who: measure(run, scratch, cached_environment(scratch)) for who, run in both.items()})
            print(f"\n{kind}", end="")
            # The first round compiles the bytecode.
            print_table(medians(rounds[1:]), "torchgen", "ours")


if __name__ == "__main__":
    main()
