"""A backend's kernels for operators that ATen decomposes, run on the example's device."""

import os
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.support.compiler import LINKED, STRICT, compile_cpp
from tests.support.trees import ROOT
from torchgen_lib.cli.main import main

pytestmark = pytest.mark.cpp

EXAMPLE = ROOT / "examples/backend"
FILES = ROOT / "tests/backend/composites"
SUPPORTED = ["square", "linear", "matmul", "matmul_backward", "hstack", "var_mean", "selu_", "fix"]
VIEWS = ["ravel", "narrow", "vsplit.int", "real", "dropout"]
OVERLAY = """\
- func: outer
  device_check: NoCheck
  dispatch: {PrivateUse1: toy::outer}
- func: absolute
  dispatch: {SparsePrivateUse1: toy::sparse_absolute}
- func: silu_backward.grad_input
  structured: True
  dispatch: {PrivateUse1: toy::silu_backward}
- func: view_as_real
  dispatch: {PrivateUse1: view_as_real}
"""


def test_the_backends_kernels_run_and_derivatives_are_right(tmp_path):
    keys = yaml.safe_load((EXAMPLE / "toy.yaml").read_text())
    keys["supported"] += SUPPORTED + VIEWS
    keys["autograd"].append("exp2")
    (tmp_path / "toy.yaml").write_text(yaml.safe_dump(keys))
    (tmp_path / "more.yaml").write_text(OVERLAY)
    flags = ["-s", tmp_path / "toy.yaml", "--overlay", EXAMPLE / "overlay.yaml", "--overlay", tmp_path / "more.yaml"]
    assert main(["backend", *map(str, flags), "-o", str(tmp_path), "--per-operator-headers"]) == 0
    compile_cpp(FILES / "composites.cpp", "-I", tmp_path, "-I", EXAMPLE, *STRICT, *LINKED, "-o", tmp_path / "libtoy.so")
    shutil.copy(EXAMPLE / "toy.py", tmp_path)

    command = [sys.executable, "-m", "pytest", FILES / "composites_checks.py", "--noconftest", "-q", "--tb=short"]
    done = subprocess.run(command, env={**os.environ, "PYTHONPATH": str(tmp_path)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-2000:]
