"""`examples/package` as a wheel from scikit-build-core."""

import os
import re
import shutil
import sys
import sysconfig
import tarfile
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

from tests.support.built_library import run
from tests.support.cmake_project import ONLY_INCLUDES
from tests.support.doc_commands import code_blocks
from tests.support.projects import (
    EXAMPLE,
    copy_of_example,
    environment_with_hook,
    environment_with_only_torch,
    pip_install,
)
from tests.support.trees import ROOT, SITE
from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.wheel_metadata import dynamic_metadata

LIBRARY = "mypackage/libmypackage._ops.so"


def build_wheel(folder, more_arguments=""):
    """Builds the wheel from the sdist, in a folder whose name a shell would split. No source is left."""
    project = copy_of_example(folder / "project")
    shutil.copy(project / "pyproject.cmake.toml", project / "pyproject.toml")
    lists = project / "CMakeLists.txt"
    lists.write_text(lists.read_text().replace("kernels.cpp)", f"kernels.cpp {more_arguments})"))

    environment = environment_with_hook(folder / "site", CMAKE_BUILD_PARALLEL_LEVEL="1")
    run(sys.executable, "-c", "from scikit_build_core.build import *; build_sdist('..')", cwd=project, env=environment)
    shutil.rmtree(project)
    with tarfile.open(folder / "mypackage-0.1.0.tar.gz") as sdist:
        sdist.extractall(folder / "un packed", filter="data")
    pip = [sys.executable, "-m", "pip", "wheel", "--no-build-isolation", "--no-deps", "--no-index"]
    run(*pip, f"-Cbuild-dir={folder}/its build", folder / "un packed/mypackage-0.1.0", cwd=folder, env=environment)
    for name in ("un packed", "its build"):
        shutil.rmtree(folder / name)
    (wheel,) = folder.glob("*.whl")
    return wheel


@pytest.mark.cpp
def test_the_package_is_found_and_the_wheel_serves_every_python_and_requires_its_torch(tmp_path):
    wheel = build_wheel(tmp_path, ONLY_INCLUDES)
    assert wheel.name == f"mypackage-0.1.0-py3-none-{sysconfig.get_platform().replace('-', '_')}.whl"
    with zipfile.ZipFile(wheel) as archive:
        files = {name for name in archive.namelist() if ".dist-info/" not in name}
        requirements = re.findall(r"Requires-Dist: (.*)", archive.read("mypackage-0.1.0.dist-info/METADATA").decode())
    assert files == {"mypackage/__init__.py", "mypackage/_ops.py", "mypackage/_ops.pyi", LIBRARY}
    assert requirements == [f"torch=={metadata.version('torch').rpartition('.')[0]}.*"]


@pytest.mark.cpp
@pytest.mark.slow
def test_the_wheel_holds_no_path_of_this_machine_and_passes_pytorchs_checks_with_only_torch(tmp_path):
    wheel = build_wheel(tmp_path)
    with zipfile.ZipFile(wheel) as archive:
        data = b"\n".join(archive.read(name) for name in archive.namelist())
    assert b"./csrc/kernels.cpp" in data  # From __FILE__.
    folders = [tmp_path, ROOT, SITE, SITE.resolve(), sysconfig.get_path("include")]
    assert [folder for folder in folders if os.fsencode(folder) in data] == []

    python = environment_with_only_torch(tmp_path / "venv")
    pip_install(python, wheel)
    assert "passed under" in run(python, "-I", Path(__file__).with_name("package_checks.py"), cwd=tmp_path)


def test_a_library_on_the_stable_abi_requires_its_oldest_torch():
    assert dynamic_metadata({"stable_abi": "2.11"}, {}) == {"dependencies": ["torch>=2.11"]}


@pytest.mark.parametrize("settings", [{"stable-abi": "2.11"}, {"stable_abi": 2.11}, {"stable_abi": "2"}], ids=str)
def test_a_wrong_setting_is_named(settings):
    (key,) = settings
    with pytest.raises(BuildError, match=f"tool.dynamic-metadata: {key}: "):
        dynamic_metadata(settings, {})


def test_the_page_shows_the_examples_file():
    assert (EXAMPLE / "pyproject.cmake.toml").read_text() in code_blocks(ROOT / "docs/cmake.md")
