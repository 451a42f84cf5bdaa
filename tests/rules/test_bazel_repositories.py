"""The repositories under real Bazel, set up in each way that a user can."""

import json
import sys
from pathlib import Path

import pytest

from tests.support.bazel.workspace import MODULE, ROOT, TEMPLATES, build_file, configured, workspace_in

pytestmark = pytest.mark.cpp

WORKSPACE = f"""
local_repository(name = "rules_torchgen", path = {json.dumps(str(ROOT))})
load("@rules_torchgen//rules:repositories.bzl", "torchgen_repositories")
torchgen_repositories()
"""


def test_workspace_file(tmp_path):
    with workspace_in(tmp_path, {"WORKSPACE": WORKSPACE}) as workspace:
        workspace.add_package("sources")
        workspace.build("--noenable_bzlmod", "//sources:ops")
        assert b"blend_cuda" in workspace.generated("sources")["RegisterCUDA_0.cpp"]
        workspace.add_package("library", build_file("aten_library"))
        workspace.succeed("build", "--noenable_bzlmod", "--nobuild", "//library:ops_CPU")


def test_an_interpreter_by_label_gets_its_packages_through_pip(tmp_path):
    files = {"MODULE.bazel": configured('python_interpreter = "//python:bin/python"')}
    with workspace_in(tmp_path, files, TORCHGEN_PYTHON="/no/such/python") as workspace:
        # The interpreter behind the virtual environment lacks that one's packages.
        workspace.write("python/BUILD", 'exports_files(["bin/python"])')
        (workspace.root / "python/bin").mkdir()
        (workspace.root / "python/bin/python").symlink_to(Path(sys.executable).resolve())
        (workspace.root / "templates").symlink_to(TEMPLATES)
        workspace.write("BUILD", 'filegroup(name = "all", srcs = glob(["templates/*"]), visibility = ["//p:__pkg__"])')
        workspace.add_package("p", build_file(templates="//:all"))
        actions = workspace.build("//p:ops")
        assert actions
        assert all("python/bin/python" in " ".join(action["commandArgs"]) for action in actions)
        assert "ATen/ops/blend.h" in workspace.generated("p")


def test_without_nvcc_only_the_cuda_targets_are_skipped(tmp_path):
    with workspace_in(tmp_path, {"MODULE.bazel": MODULE}, CUDA_HOME=str(tmp_path / "empty")) as workspace:
        workspace.add_package("p", build_file("aten_library"))
        compatible = "'' if 'IncompatiblePlatformProvider' in (providers(target) or {}) else target.label.name"
        names = workspace.succeed("cquery", "//p:*", "--output=starlark", f"--starlark:expr={compatible}").split()
        assert {"ops_CPU", "ops_schema", "ops_headers", "ops/src/RegisterCUDA_0.cpp"} <= set(names)
        assert "ops_CUDA" not in names
        assert "is incompatible" in workspace.fail("//p:ops_CUDA")


def test_a_missing_interpreter_is_explained(tmp_path):
    with workspace_in(tmp_path, {"MODULE.bazel": MODULE}, TORCHGEN_PYTHON="no-such-python") as workspace:
        workspace.add_package("p")
        assert "no no-such-python on PATH; set TORCHGEN_PYTHON" in workspace.fail("//p:ops")


@pytest.mark.slow
def test_bazel_9_generates_sources(tmp_path):
    with workspace_in(tmp_path, {"MODULE.bazel": MODULE}, TORCHGEN_BAZEL_VERSION="9.0.0") as workspace:
        workspace.add_package("p")
        workspace.build("//p:ops")
        assert "9.0.0" in workspace.succeed("info", "release")
        assert b"blend_cpu" in b"".join(workspace.generated("p").values())
