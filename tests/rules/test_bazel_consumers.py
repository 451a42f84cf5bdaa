"""Workspaces that have nothing of ours but the lines in docs/rules.md, and no .bazelrc."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.bazel.workspace import CACHED, ROOT, read_tree, workspace_in

pytestmark = pytest.mark.cpp

FILES = {
    "ops/BUILD": """
load("@rules_torchgen//rules:defs.bzl", "torch_op_library")
torch_op_library(name = "myops", namespace = "myops", ops = ["twice.yaml"], srcs = ["twice.cpp"], copts = ["-O0"])
""",
    "ops/twice.yaml": "- func: twice(Tensor self) -> Tensor\n",
    "ops/twice.cpp": """
#include "twice_native.h"
at::Tensor myops::native::twice(const at::Tensor& self) { return self.add(self); }
""",
    "sources/BUILD": """
load("@rules_torchgen//rules:generate.bzl", "torch_op_sources")
torch_op_sources(name = "myops", namespace = "myops", ops = ["twice.yaml"])
""",
    "sources/twice.yaml": "- func: twice(Tensor self) -> Tensor\n",
}


def documented(call, **attributes):
    """The manual's block that has this call, with other values for some attributes."""
    blocks = re.findall(r"^```starlark\n(.*?)^```", (ROOT / "docs/rules.md").read_text(), re.MULTILINE | re.DOTALL)
    (block,) = (block for block in blocks if f"{call}(" in block)
    for name, value in attributes.items():
        (old,) = re.findall(rf'\b{name} = "[^"]*"', block)
        block = block.replace(old, f"{name} = {json.dumps(str(value))}")
    return block


def build_and_load(directory, files, *flags):
    with workspace_in(directory, FILES | files) as workspace:
        workspace.build(CACHED, *flags, "//ops:myops_py", "//ops:libmyops.so")
        code = "import myops, torch; print(myops.twice(torch.tensor(21)).item())"
        folder = workspace.root / "bazel-bin/ops"
        assert subprocess.check_output([sys.executable, "-B", "-c", code], cwd=folder, text=True) == "42\n"


def test_a_module_by_local_path(tmp_path):
    build_and_load(tmp_path, {"MODULE.bazel": documented("local_path_override", path=ROOT)})


def test_a_module_by_git_url(tmp_path):
    def git(*arguments, folder=tmp_path / "clone"):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True)

    # The working tree, so that what is not committed yet is tested too.
    for name in git("ls-files", "-z", "--cached", "--others", "--exclude-standard", folder=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (tmp_path / "clone" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, tmp_path / "clone" / name)
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "The rules"]):
        git(*command)
    module = documented("git_override", remote=(tmp_path / "clone").as_uri(), commit=git("rev-parse", "HEAD").strip())
    build_and_load(tmp_path, {"MODULE.bazel": module})


def test_a_workspace_file(tmp_path):
    build_and_load(tmp_path, {"WORKSPACE": documented("local_repository", path=ROOT)}, "--noenable_bzlmod")


@pytest.mark.slow
def test_bazel_9_generates_the_same_sources(tmp_path):
    files, outputs = FILES | {"MODULE.bazel": documented("local_path_override", path=ROOT)}, []
    for version in ("7.7.1", "9.0.0"):
        with workspace_in(tmp_path / version, files, TORCHGEN_BAZEL_VERSION=version) as workspace:
            workspace.build("//sources:myops")
            assert version in workspace.succeed("info", "release")
            outputs.append(dict(read_tree(workspace.root / "bazel-bin/sources")))
    assert b"twice(" in outputs[0]["myops/include/twice.h"]
    assert outputs[0] == outputs[1]
