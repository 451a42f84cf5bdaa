"""Generation by remote execution, on the one Bazel that buildbox-casd serves."""

import pytest

from tests.support.bazel.cache_servers import remote_executor
from tests.support.bazel.small_library import SOURCES, add_library, call, generated
from tests.support.bazel.workspace import MODULE, read_tree, workspace_in

pytestmark = [pytest.mark.cpp, pytest.mark.slow]

ATEN = call("aten_sources", {"name": "ops"})
TARGETS = ["//aten:ops", "//small:small"]


def test_remote_execution_gives_the_same_bytes(tmp_path):
    files = {"MODULE.bazel": MODULE, "aten/BUILD": ATEN}
    with (
        workspace_in(tmp_path, files, TORCHGEN_BAZEL_VERSION="9.0.0") as workspace,
        remote_executor(tmp_path / "executor") as url,
    ):
        add_library(workspace, "small", call("torch_op_sources", SOURCES))

        def outputs():
            return generated(workspace, "small") | dict(read_tree(workspace.root / "bazel-bin/aten/ops"))

        local_actions = workspace.build(*TARGETS)
        local = outputs()
        workspace.succeed("clean")
        actions = workspace.build(f"--remote_executor={url}", "--remote_download_outputs=all", "--jobs=2", *TARGETS)

        assert [action["runner"] for action in actions] == ["remote"] * len(local_actions)
        assert {action["mnemonic"] for action in actions} == {"Genrule", "TorchgenArchive", "TorchgenHeaders"}
        remote = outputs()
        assert {"src/RegisterCPU_0.cpp", "include/core_headers/ATen/core/TensorBody.h", "first_ops.cpp"} <= local.keys()
        assert [name for name in {*local, *remote} if local.get(name) != remote.get(name)] == []
