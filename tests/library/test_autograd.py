"""Runs the autograd kernels and nodes of the library in `autograd/`."""

from pathlib import Path

import pytest

from tests.support.built_library import build_library, run_checks

FOLDER = Path(__file__).with_name("autograd")


@pytest.mark.cpp
def test_eager_and_compiled_autograd(tmp_path):
    build = build_library(FOLDER, tmp_path / "build")
    run_checks(FOLDER / "eager_checks.py", build, FOLDER / "compiled_autograd_checks.py")
