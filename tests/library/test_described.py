"""`results`, `checks` and `autocast` do what they say in real PyTorch."""

from pathlib import Path

import pytest

from tests.support.built_library import build_library, run_checks

SOURCE = Path(__file__).with_name("described")


@pytest.mark.cpp
def test_described_results_and_autocast(tmp_path):
    build = build_library(SOURCE, tmp_path / "build")
    run_checks(SOURCE / "results_checks.py", build, SOURCE / "autocast_checks.py")
