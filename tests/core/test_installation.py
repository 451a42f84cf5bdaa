"""The package works away from the checkout, installed from a wheel or from a git URL."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.doc_commands import blocks_of, run_commands
from tests.support.libraries import QUICKSTART, run_command
from tests.support.trees import ROOT, contents
from torchgen_lib import __version__

LIBRARY = "softclip.yaml --namespace myops --derivatives derivatives.yaml --header softclip_math.h"


@pytest.fixture
def checkout(tmp_path):
    """A copy, since a build leaves files in its source tree."""
    ignored = shutil.ignore_patterns(".*", "bazel-*", "build", "dist", "*.egg-info", "__pycache__")
    return shutil.copytree(ROOT, tmp_path / "checkout", ignore=ignored)


def build_wheel(checkout, *flags):
    command = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", *flags, "-w", checkout.parent, checkout]
    subprocess.run(command, check=True)
    return checkout.parent / f"torchgen_lib-{__version__}-py3-none-any.whl"


def test_the_wheel_holds_the_whole_package_and_nothing_else(checkout):
    wanted = {f"torchgen_lib/{name}" for name in contents(checkout / "torchgen_lib")}
    wanted |= {f"torchgen_lib/templates/{name}" for name in contents(checkout / "templates")}
    assert {"torchgen_lib/py.typed", "torchgen_lib/templates/include/torchgen_lib/ufunc.h"} < wanted
    with zipfile.ZipFile(build_wheel(checkout, "--no-build-isolation", "--no-index")) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted
        scripts = wheel.read(f"torchgen_lib-{__version__}.dist-info/entry_points.txt")
    assert b"torchgen-lib = torchgen_lib.cli.main:run_program" in scripts


def git_url(checkout):
    git = "git -c user.name=Test -c user.email=test@example.invalid -c commit.gpgsign=false"
    subprocess.run(f"git init -q && git add . && {git} commit -qm All", shell=True, cwd=checkout, check=True)
    return f"git+{checkout.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("package", [build_wheel, git_url])
def test_a_new_environment_builds_the_quickstart(package, checkout, tmp_path):
    """By the README's commands, but for where the package comes from."""
    (block,) = (block for block in blocks_of(ROOT / "README.md") if block.commands[0].startswith("pip install . "))
    install, *commands = block.commands
    programs, home = tmp_path / "new venv/bin", tmp_path / "home"
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    folder = shutil.copytree(QUICKSTART, home / "examples/quickstart", ignore=shutil.ignore_patterns("build"))
    run_commands([install.replace(" . ", f" '{package(checkout)}' ", 1)], home, programs)
    shutil.rmtree(checkout)

    def run(command):
        return run_commands([f"torchgen-lib {command}"], folder, programs)

    assert run("--version") == f"torchgen-lib {__version__}\n"
    assert run("check softclip.yaml derivatives.yaml --namespace myops --format json") == "[]\n"
    run(f"library {LIBRARY} -d installed")
    assert run_command("library", QUICKSTART, tmp_path / "from_checkout") == 0
    assert contents(folder / "installed") == contents(tmp_path / "from_checkout")
    run("aten -d aten --per-operator-headers")
    assert "add_out" in (folder / "aten/ops/add.h").read_text()
    assert "values   tensor([-1.9281, -0.9242,  0.0000,  0.9242,  1.9281])" in run_commands(commands, home, programs)
