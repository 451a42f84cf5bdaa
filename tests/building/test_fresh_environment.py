"""The docs' commands in environments that are made for them: a virtual environment, pip's own, and conda's."""

import os
import shutil
import sys
from importlib import metadata
from pathlib import Path

import pytest

from tests.support.built_library import run
from tests.support.doc_commands import blocks_of, run_commands
from tests.support.projects import copy_of_example, environment_with_only_torch, pip_install
from tests.support.trees import ROOT
from tools.launcher.steps import CACHE, once

pytestmark = [pytest.mark.cpp, pytest.mark.slow]

TORCH = metadata.version("torch").partition("+")[0]
CHECKS = Path(__file__).with_name("package_checks.py")


@pytest.fixture
def checkout(tmp_path):
    """A copy, since a build leaves files in its source tree."""
    ignored = shutil.ignore_patterns(".*", "bazel-*", "build", "dist", "*.egg-info", "__pycache__", "tests")
    return shutil.copytree(ROOT, tmp_path / "checkout", ignore=ignored)


def test_the_page_goes_from_the_checkout_to_a_wheel_and_an_editable_install(checkout, tmp_path):
    programs = environment_with_only_torch(tmp_path / "venv").parent
    run(programs / "python", "-m", "ensurepip", "--default-pip")
    commands = [command for block in blocks_of(ROOT / "docs/packaging.md") for command in block.commands]
    output = run_commands(commands, checkout, programs, CXXFLAGS="-O0")
    assert "tensor([-0.1000,  2.0000])" in output
    assert list(checkout.glob("wheelhouse/mypackage-0.1.0-py3-none-manylinux*.whl"))
    code = "import mypackage._ops as ops; print(ops.__file__)"
    assert str(checkout / "examples/package/src") in run(programs / "python", "-c", code, cwd=tmp_path)


def test_an_isolated_build_of_the_sdist_and_its_wheel(checkout, tmp_path):
    project = copy_of_example(tmp_path / "project")
    text = (project / "pyproject.toml").read_text().replace("file:///path/to/rules_torchgen", checkout.as_uri())
    (project / "pyproject.toml").write_text(text.replace('"torch"', f'"torch=={TORCH}"'))
    run(sys.executable, "-m", "build", project, "--outdir", tmp_path / "dist", env=os.environ | {"CXXFLAGS": "-O0"})
    shutil.rmtree(project)
    shutil.rmtree(checkout)
    python = environment_with_only_torch(tmp_path / "venv")
    pip_install(python, *tmp_path.glob("dist/*.whl"))
    assert "passed under" in run(python, "-I", CHECKS, cwd=tmp_path)


def test_the_quickstart_builds_on_conda_forges_torch(checkout, tmp_path):
    prefix = CACHE / f"conda-torch-{TORCH}"
    installer = [sys.executable, "-I", ROOT / "tools/launcher/conda_install.py", prefix]
    once(prefix, "installed", lambda: run(*installer, f"pytorch-cpu={TORCH}", "python=3.12", "numpy"))
    # The prefix is shared, so the generator goes into an environment on top of it.
    run(prefix / "bin/python", "-m", "venv", "--system-site-packages", tmp_path / "venv")
    (block,) = (block for block in blocks_of(ROOT / "README.md") if block.commands[0].startswith("pip install . "))
    commands = ["pip install .", *block.commands[1:], "python -c 'import torch; print(torch.__file__)'"]
    output = run_commands(commands, checkout, tmp_path / "venv/bin")
    assert "values   tensor([-1.9281, -0.9242,  0.0000,  0.9242,  1.9281])" in output
    assert f"{prefix}/lib/" in output
