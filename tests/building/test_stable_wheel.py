"""One wheel for the stable ABI, built once, passes the stable library's checks under several versions of torch.

Each other version takes several gigabytes, and is kept in the user's cache.
"""

import os
import shutil
import sys
import zipfile
from importlib import metadata

import pytest

from tests.support.built_library import run
from tests.support.projects import call_backend, environment_with_hook
from tests.support.trees import ROOT
from tools.launcher.steps import CACHE, once

pytestmark = [pytest.mark.cpp, pytest.mark.slow]

LIBRARY = ROOT / "tests/library/stable"
PINNED = metadata.version("torch").partition("+")[0]
HAS_GLUE = {"2.11.0": True, PINNED: True, "2.14.1": False, "2.16.0": True}
PYPROJECT = f"""
[project]
name = "myops"
version = "1"

[tool.setuptools]
packages = []

[[tool.torchgen-lib.library]]
namespace = "myops"
ops = ["ops.yaml"]
derivatives = ["derivatives.yaml"]
hdrs = ["legacy.h"]
srcs = ["kernels.cpp"]
stable_abi = "2.11"
glue_srcs = ["glue/batch_rules.cpp"]
glue_torches = {[f"torch=={version}" for version in HAS_GLUE if HAS_GLUE[version]]}
"""


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    root = tmp_path_factory.mktemp("stable_wheel")
    project = shutil.copytree(LIBRARY, root / "project")
    (project / "pyproject.toml").write_text(PYPROJECT)
    done = call_backend("build_wheel", project, environment_with_hook(root / "site", CXXFLAGS="-O0"))
    assert done.returncode == 0, (done.stdout + done.stderr)[-8000:]
    (path,) = project.glob("dist/*.whl")
    moved = path.rename(root / path.name)
    shutil.rmtree(project)
    return moved


def python_with_torch(version):
    if version == PINNED:
        return sys.executable
    folder = CACHE / f"venv-torch-{version}"
    python = folder / "venv/bin/python"

    def install():
        run(sys.executable, "-m", "venv", "--clear", folder / "venv")
        requirements = ROOT / f"tests/support/other_versions/requirements-{version}.txt"
        tools = [f"{name}=={metadata.version(name)}" for name in ("pytest", "numpy")]
        run(python, "-m", "pip", "install", "-q", "-r", requirements, *tools)

    once(folder, "installed", install)
    return python


def test_the_kernels_are_there_once_and_the_glue_for_each_version(wheel):
    with zipfile.ZipFile(wheel) as archive:
        libraries = {name for name in archive.namelist() if name.endswith(".so")}
        assert b"Requires-Dist: torch>=2.11\n" in archive.read("myops-1.dist-info/METADATA")
        assert not any(os.fsencode(CACHE.parent) in archive.read(name) for name in libraries)
    minors = [version.rpartition(".")[0].replace(".", "_") for version in HAS_GLUE if HAS_GLUE[version]]
    assert libraries == {"libmyops.so", *(f"libmyops_glue_{minor}.so" for minor in minors)}


@pytest.mark.parametrize("version", HAS_GLUE)
def test_the_checks_pass(version, wheel, tmp_path):
    python = python_with_torch(version)
    assert run(python, "-c", "from importlib import metadata; print(metadata.version('torch'))").startswith(version)
    # The environment is shared, so pip only checks the requirement there, and installs elsewhere.
    run(python, "-m", "pip", "install", "--no-index", "--dry-run", wheel)
    run(python, "-m", "pip", "install", "--no-index", "--no-deps", "--target", tmp_path / "site", wheel)
    checks = shutil.copy(LIBRARY / "stable_checks.py", tmp_path)
    variables = {
        "PYTHONPATH": str(tmp_path / "site"),
        "GLUE": str(int(HAS_GLUE[version])),
        "TORCHINDUCTOR_CACHE_DIR": str(tmp_path / "inductor"),
    }
    print(run(python, "-m", "pytest", "-q", "--tb=short", checks, cwd=tmp_path, env=os.environ | variables))
