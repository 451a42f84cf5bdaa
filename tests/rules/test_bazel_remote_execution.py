"""Builds with the settings of docs/remote-execution.md, on a worker that has no checkout and no .venv."""

import shlex
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager

import pytest

from tests.support.bazel.cache_servers import remote_executor
from tests.support.bazel.small_library import SOURCES, add_library, call, compiled, generated
from tests.support.bazel.workspace import MODULE, ROOT, read_tree, workspace_in
from tests.support.doc_commands import code_blocks

pytestmark = [pytest.mark.cpp, pytest.mark.slow]

WORKERS_DIGEST = "sha256"

# The test module's library and C++ test. Its BUILD file needs the real rules_python.
LIBRARY_FILES = ["ops.yaml", "derivatives.yaml", "cube_math.h", "total.cpp", "cpp_test.cpp", ".bazelrc"]
LIBRARY_BUILD = """
load("@rules_cc//cc:cc_test.bzl", "cc_test")
load("@rules_torchgen//rules:defs.bzl", "torch_op_library")

torch_op_library(
    name = "myops",
    srcs = ["total.cpp"],
    hdrs = ["cube_math.h"],
    derivatives = "derivatives.yaml",
    namespace = "myops",
    ops = ["ops.yaml"],
)

cc_test(name = "cpp_test", srcs = ["cpp_test.cpp"], deps = [":myops"])
"""


@contextmanager
def remote_flags(directory):
    """Starts a worker that has this machine's Python installed, and gives the documented flags for it."""
    (block,) = (text for text in code_blocks(ROOT / "docs/remote-execution.md") if "build --remote_executor=" in text)
    documented = [line.removeprefix("build ") for line in block.splitlines()]
    with remote_executor(directory / "executor", sys.base_prefix) as url:
        yield [*documented, f"--remote_executor={url}", "--jobs=2"]


def test_a_library_is_compiled_linked_and_tested_remotely(tmp_path):
    files = {name: (ROOT / "e2e" / name).read_text() for name in LIBRARY_FILES}
    files |= {"MODULE.bazel": MODULE, "BUILD": LIBRARY_BUILD}
    with (
        workspace_in(tmp_path, files, WORKERS_DIGEST, CUDA_HOME="/nonexistent") as workspace,
        remote_flags(tmp_path) as flags,
    ):
        hidden = [ROOT / "MODULE.bazel", ROOT / ".venv/pyvenv.cfg", workspace.root / "BUILD"]
        assert all(path.exists() for path in hidden)
        look = f"(ls {shlex.join(map(str, hidden))} || true) > $@"
        workspace.write("look/BUILD", f'genrule(name = "look", outs = ["seen.txt"], cmd = {look!r})')

        actions = workspace.build(*flags, "//look", "//:cpp_test", "//:myops_wheel_files")
        assert (workspace.root / "bazel-bin/look/seen.txt").read_text() == ""
        assert {action["runner"] for action in actions} == {"remote"}
        assert {"total.cpp", "cpp_test.cpp"} < set(compiled(actions))
        assert Counter(action["mnemonic"] for action in actions)["CppLink"] >= 2

        output = workspace.succeed(
            "test", *flags, "--disk_cache=", "--spawn_strategy=remote", "--test_output=all", "//:cpp_test"
        )
        assert "total 800, gradient 12" in output

        code = "import myops, torch; print(myops.cube(torch.tensor(3.0)).item())"
        folder = workspace.root / "bazel-bin"
        assert subprocess.check_output([sys.executable, "-B", "-c", code], cwd=folder, text=True) == "27.0\n"


def test_bazel_9_generates_the_same_bytes_remotely(tmp_path):
    files = {"MODULE.bazel": MODULE, "aten/BUILD": call("aten_sources", {"name": "ops"})}
    targets = ["//aten:ops", "//small:small"]
    with (
        workspace_in(tmp_path, files, WORKERS_DIGEST, TORCHGEN_BAZEL_VERSION="9.0.0") as workspace,
        remote_flags(tmp_path) as flags,
    ):
        add_library(workspace, "small", call("torch_op_sources", SOURCES))

        def outputs():
            return generated(workspace, "small") | dict(read_tree(workspace.root / "bazel-bin/aten/ops"))

        local_actions = workspace.build(*targets)
        local = outputs()
        workspace.succeed("clean")
        actions = workspace.build(*flags, "--remote_download_outputs=all", *targets)

        assert [action["runner"] for action in actions] == ["remote"] * len(local_actions)
        assert {action["mnemonic"] for action in actions} == {"Genrule", "TorchgenArchive", "TorchgenHeaders"}
        remote = outputs()
        assert {"src/RegisterCPU_0.cpp", "include/core_headers/ATen/core/TensorBody.h", "first_ops.cpp"} <= local.keys()
        assert [name for name in {*local, *remote} if local.get(name) != remote.get(name)] == []
