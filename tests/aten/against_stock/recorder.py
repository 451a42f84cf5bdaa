"""One side of a comparison: runs a suite in this process and writes down the outcome of each case.

A suite is a module with a function `record(recorder)`. `side_by_side.compare` starts this program twice.
"""

import argparse
import faulthandler
import gc
import importlib
import json
import os
import random
import warnings
import zlib
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import numpy as np
import torch
from outcome import Call, Outcome, observe

_PROGRESS_WIDTH = 256


class Case(NamedTuple):
    operator: str
    variant: str
    dtype: str
    sample: str

    def __str__(self) -> str:
        return f"{self.operator}, {self.variant}, {self.dtype}, sample {self.sample}"


class Recorder:
    def __init__(self, outcomes: TextIO, progress: int, library: Path | None) -> None:
        self.library = library
        self._outcomes = outcomes
        self._progress = progress

    def begin(self, case: Case) -> None:
        """Seeds the random generators for the case, and leaves its name where it survives a crash."""
        name = str(case).encode()
        os.pwrite(self._progress, name[:_PROGRESS_WIDTH].ljust(_PROGRESS_WIDTH), 0)
        seed = zlib.crc32(name)
        torch.default_generator.manual_seed(seed)
        random.seed(seed)
        np.random.seed(seed)

    def call(self, case: Case, call: Call) -> Any:
        """Records the call. Returns its result, or None if it raised."""
        self.begin(case)
        outcome, result = observe(call)
        self.write(case, outcome)
        return result

    def write(self, case: Case, outcome: Outcome) -> None:
        self._outcomes.write(f"{json.dumps(case)}\t{json.dumps(outcome)}\n")


def _make_repeatable() -> None:
    torch.set_num_threads(1)
    # This also fills the memory of `empty` and `resize_`, so that even their results can be compared.
    torch.use_deterministic_algorithms(True, warn_only=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite")
    parser.add_argument("--outcomes", type=Path, required=True)
    parser.add_argument("--progress", type=Path, required=True)
    parser.add_argument("--library", type=Path)
    options = parser.parse_args()
    faulthandler.enable()
    gc.set_threshold(100_000)  # By default, the collector walks all of OpInfo again and again.
    warnings.simplefilter("ignore")
    if options.library:
        torch.ops.load_library(str(options.library))  # type: ignore[no-untyped-call]
    suite = importlib.import_module(options.suite)
    _make_repeatable()
    with options.outcomes.open("w") as outcomes, options.progress.open("wb") as progress:
        suite.record(Recorder(outcomes, progress.fileno(), options.library))


if __name__ == "__main__":
    main()
