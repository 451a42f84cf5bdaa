"""The set-up steps behind tools/bazel."""

import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.bazel.workspace import ROOT
from tools.launcher.steps import once


def test_a_step_runs_once_for_each_fingerprint_even_concurrently(tmp_path):
    calls = []

    def fill():
        calls.append(None)
        time.sleep(0.1)
        (tmp_path / "step").mkdir(exist_ok=True)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: once(tmp_path / "step", "old", fill), range(4)))
    assert len(calls) == 1
    once(tmp_path / "step", "new", fill)
    assert len(calls) == 2


def test_an_interrupted_step_leaves_no_stamp(tmp_path):
    def interrupted():
        raise KeyboardInterrupt

    calls = []
    once(tmp_path, "old", lambda: None)
    with pytest.raises(KeyboardInterrupt):
        once(tmp_path, "new", interrupted)
    once(tmp_path, "old", lambda: calls.append(None))
    assert calls


def test_an_unknown_bazel_version_is_refused():
    environment = {**os.environ, "TORCHGEN_BAZEL_VERSION": "8.0.0"}
    result = subprocess.run([sys.executable, ROOT / "tools/bazel"], env=environment, capture_output=True, text=True)
    assert result.returncode == 1
    assert "must be 7.7.1 or 9.0.0" in result.stderr


def test_a_plain_bazel_command_reaches_the_bazel_that_bazelisk_chose(tmp_path):
    chosen = tmp_path / "bazel"
    chosen.write_text('#!/bin/sh\nprintf "%s\\n" "$@" "${BAZEL_REAL-unset}"\n')
    chosen.chmod(0o755)
    command = [sys.executable, ROOT / "tools/bazel", "test", "//a b"]
    output = subprocess.check_output(command, env={**os.environ, "BAZEL_REAL": str(chosen)}, text=True)
    assert output.splitlines() == ["test", "//a b", "unset"]


def test_the_python_of_a_plain_bazel_command_is_that_of_the_environment(tmp_path):
    (script,) = re.findall(r"^common --repo_env=TORCHGEN_PYTHON=(.*)", (ROOT / ".bazelrc").read_text(), re.MULTILINE)
    command = [ROOT / script, "-I", "-c", "import sys; print(sys.prefix)"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == f"{ROOT / '.venv'}\n"


@pytest.mark.long
def test_that_python_leaves_a_new_checkout_as_it_is(tmp_path):
    checkout = tmp_path / "checkout"
    shutil.copytree(ROOT / "tools", checkout / "tools", ignore=shutil.ignore_patterns("__pycache__"))
    (checkout / "third_party/torch").mkdir(parents=True)
    for folder in ("tools", "third_party/torch"):
        (checkout / folder / "requirements.txt").write_text("pip\n")
    before = set(checkout.rglob("*"))

    command = [sys.executable, checkout / "tools/python", "-c", "import sys; print(sys.prefix)"]
    prefix = subprocess.check_output(command, env={**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache")}, text=True)
    assert prefix.startswith(str(tmp_path / "cache/rules_torchgen/environments"))
    assert set(checkout.rglob("*")) == before


def test_the_tests_and_the_rules_use_the_same_packages():
    def pins(path):
        return set(re.findall(r"^[\w-]+==\S+", (ROOT / path).read_text(), re.MULTILINE))

    assert set() < pins("third_party/python/requirements.txt") <= pins("tools/requirements.txt")
