"""Random libraries give what plain PyTorch gives: eager, compiled, exported and under every transform."""

import subprocess
import sys

import pytest

from tests.library.differential.libraries import KINDS, NAMESPACE, library_files, random_operators
from tests.support.built_library import build_library, environment_for
from tests.support.libraries import write_files
from tests.support.trees import ROOT

SMALL = [(0, len(KINDS))]
LARGE = [pytest.param(seed, 40, marks=pytest.mark.slow) for seed in range(1, 9)]


@pytest.mark.cpp
@pytest.mark.parametrize(("seed", "count"), SMALL + LARGE)
def test_a_random_library_agrees_with_plain_pytorch(tmp_path, seed, count):
    source = write_files(tmp_path / "source", library_files(random_operators(seed, count)))
    # The random kernels and formulas give a compiler much to warn of.
    build = build_library(source, tmp_path / "build", "--cxx-flag=-w", namespace=NAMESPACE)
    done = subprocess.run(
        [sys.executable, "-m", "tests.library.differential.comparison", build, str(seed), str(count)],
        cwd=ROOT,
        env=environment_for(build),
        capture_output=True,
        text=True,
    )
    assert done.stdout == f"{count} operators, 0 differences\n", done.stdout + done.stderr[-4000:]
