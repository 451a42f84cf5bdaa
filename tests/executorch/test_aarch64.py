"""The example, cross-compiled against ExecuTorch's wheel for Linux aarch64, runs its model under QEMU."""

import os
import subprocess
import sys
from array import array
from pathlib import Path

import pytest

from benchmarks.executorch_wheel import compiler_flags
from tests.support import aarch64
from tests.support.built_library import run
from tests.support.compiler import STRICT
from tests.support.executorch import run_executorch
from tests.support.trees import ROOT
from tools.launcher.steps import CACHE, digest, once

pytestmark = [pytest.mark.cpp, pytest.mark.slow, aarch64.needs_cross_tools]

EXAMPLE = ROOT / "examples/executorch"


def export_packages():
    """Returns a folder in the launcher's cache with the packages that export a model on this machine."""
    requirements = ROOT / "third_party/executorch/export_requirements.txt"
    folder = CACHE / f"executorch-export-{digest(requirements.read_text(), sys.version)}" / "site"
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--upgrade"]
    once(folder, "installed", lambda: run(*install, "--target", folder, "-r", requirements))
    return folder


def test_the_output_is_eager_pytorchs(tmp_path):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(export_packages()), str(ROOT)])}
    run(sys.executable, Path(__file__).with_name("export_example.py"), tmp_path, env=environment)

    files = ["--functions-yaml-path", EXAMPLE / "functions.yaml", "--custom-ops-yaml-path", EXAMPLE / "custom_ops.yaml"]
    operators = ["aten::add.out", "aten::mm.out", "aten::relu.out", "example::softclip.out"]
    assert run_executorch(tmp_path, *files, "--op-registration-whitelist", *operators) == 0
    wheel = aarch64.executorch()
    sources = [EXAMPLE / name for name in ("runner.cpp", "kernels.cpp", "softclip.cpp")]
    sources.append(tmp_path / "RegisterCodegenUnboxedKernels_0.cpp")
    flags = [*compiler_flags(wheel, tmp_path), *STRICT, "-O2", "-o", tmp_path / "runner"]
    run(*aarch64.compiler(), *flags, *sources, wheel / "lib/libexecutorch.so")

    command = [*aarch64.emulator(wheel / "lib"), tmp_path / "runner", tmp_path / "model.pte"]
    done = subprocess.run(command, input=(tmp_path / "input").read_bytes(), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    expected = array("f", (tmp_path / "expected").read_bytes())
    assert len(expected) == 12
    assert list(array("f", done.stdout)) == pytest.approx(list(expected), abs=1e-6)
    assert b"the float kernel" in done.stderr
