"""Random libraries give what plain PyTorch gives: eager, compiled, exported and under every transform."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.library.differential.libraries import KINDS, NAMESPACE, library_files, random_operators
from tests.support.libraries import run_command, write_files
from tests.support.trees import ROOT

SMALL = [(0, len(KINDS))]
LARGE = [pytest.param(seed, 40, marks=pytest.mark.slow) for seed in range(1, 9)]


@pytest.mark.cpp
@pytest.mark.parametrize(("seed", "count"), SMALL + LARGE)
def test_a_random_library_agrees_with_plain_pytorch(tmp_path, seed, count):
    source, build = write_files(tmp_path / "source", library_files(random_operators(seed, count))), tmp_path / "build"
    assert (
        run_command("ninja", source, build, "--src", source / "kernels.cpp", "--cxx-flag=-O0", namespace=NAMESPACE) == 0
    )
    built = subprocess.run(
        [Path(sys.executable).with_name("ninja"), "-j2", "-C", build], capture_output=True, text=True
    )
    assert built.returncode == 0, built.stdout[-4000:]
    done = subprocess.run(
        [sys.executable, "-m", "tests.library.differential.comparison", build, str(seed), str(count)],
        cwd=ROOT,
        env={**os.environ, "TORCHINDUCTOR_CACHE_DIR": str(tmp_path / "inductor")},
        capture_output=True,
        text=True,
    )
    assert done.stdout == f"{count} operators, 0 differences\n", done.stdout + done.stderr[-4000:]
