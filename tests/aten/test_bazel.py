"""The macros under real Bazel, on a few operators."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.bazel.workspace import (
    MODULE,
    OPERATORS,
    ROOT,
    SHARDS,
    TEMPLATES,
    build_file,
    read_tree,
    workspace_in,
)

pytestmark = pytest.mark.cpp

UFUNC = """
- func: scale.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  structured_inherits: TensorIteratorBase
  ufunc_inner_loop:
    Generic: scale (Float)

- func: scale(Tensor self, Tensor other) -> Tensor
  structured_delegate: scale.out
"""

SELECTIONS = """
load("@rules_torchgen//rules:generate.bzl", "torch_op_selection")
torch_op_selection(name = "nothing")
torch_op_selection(name = "part", ops = ["aten::jitter.default"])
torch_op_selection(name = "union", ops = ["aten::blend"], srcs = ["traced.yaml"], deps = [":part", ":nothing"])
"""
OVERLOADS = """
- func: blend.Scalar(Tensor self, Scalar other) -> Tensor
  dispatch:
    CPU: blend_scalar

- func: jitter.Tensor(Tensor self, Tensor seed) -> Tensor
  dispatch:
    CPU: jitter_tensor
"""
EVERYTHING = {"blend", "blend.Scalar", "jitter", "jitter.Tensor", "smooth", "twice"}
UNION = {"blend", "blend.Scalar", "jitter", "twice"}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with workspace_in(tmp_path_factory.mktemp("macros"), {"MODULE.bazel": MODULE}) as made:
        yield made


def labels(actions):
    return sorted(action["targetLabel"].rpartition(":")[2] for action in actions)


def test_outputs_equal_the_command_line(workspace, tmp_path):
    workspace.add_package("same")
    workspace.build("//same:ops", "//same:ops/Declarations.yaml")

    (tmp_path / "native").mkdir()
    (tmp_path / "native/native_functions.yaml").symlink_to(workspace.root / "same/ops.yaml")
    (tmp_path / "native/tags.yaml").symlink_to(workspace.root / "same/tags.yaml")
    (tmp_path / "templates").symlink_to(TEMPLATES)
    # The command line writes one tree of headers, so it has no shards of them.
    shards = ["--shards", *(f"{name}={count}" for name, count in SHARDS.items() if name != "headers")]
    command = ["aten", "-s", tmp_path, "-d", tmp_path / "out", "--per-operator-headers", *shards]
    subprocess.run([sys.executable, "-m", "torchgen_lib", *command], cwd=ROOT, check=True)

    expected = {Path(name).name: data for name, data in read_tree(tmp_path / "out")}
    built = workspace.generated("same")
    built["Declarations.yaml"] = (workspace.root / "bazel-bin/same/ops/Declarations.yaml").read_bytes()
    assert built.pop("NativeAotStubs.cpp") == b""  # This version of torch has no such file.
    assert {"RegisterCPU_1.cpp", "ATen/ops/blend_native.h", "ATen/core/TensorBody.h"} <= built.keys()
    assert [name for name, data in built.items() if expected.get(Path(name).name) != data] == []


def test_a_comment_reruns_only_the_plan(workspace):
    workspace.add_package("comment")
    workspace.build("//comment:ops")
    workspace.write("comment/ops.yaml", "# A remark.\n\n" + OPERATORS)
    assert labels(workspace.build("//comment:ops")) == ["ops/plan"]


def test_renaming_a_kernel_changes_one_source(workspace):
    workspace.add_package("rename")
    workspace.build("//rename:ops")
    before = workspace.generated("rename")
    workspace.write("rename/ops.yaml", OPERATORS.replace("jitter_cpu", "jitter_kernel"))
    (batch,) = (label for label in labels(workspace.build("//rename:ops")) if label.startswith("ops/generate/"))
    changed = {name: data for name, data in workspace.generated("rename").items() if data != before[name]}
    assert changed.keys() == {f"RegisterCPU_{batch[-1]}.cpp", "ATen/ops/jitter_native.h"}
    assert all(b"jitter_kernel" in data for data in changed.values())


def test_only_the_plan_reads_third_party_packages_and_no_command_has_an_absolute_path(workspace):
    workspace.add_package("inputs")
    actions = workspace.build("//inputs:ops")
    readers = [action for action in actions if any("/site/yaml/" in file["path"] for file in action["inputs"])]
    assert labels(readers) == ["ops/plan"]
    for action in actions:
        assert any(file["path"].endswith("torchgen_python/version.txt") for file in action["inputs"])
        command = " ".join(action["commandArgs"])
        assert not any(str(path) in command for path in (ROOT, workspace.directory, sys.base_prefix + "/bin/python"))


def test_shell_characters_in_a_package_name_stay_text(workspace):
    package = "it's $(a) $b; c&d"
    for each in ("plain", package):
        workspace.add_package(each)
        workspace.build(f"//{each}:ops")
    assert workspace.generated(package) == workspace.generated("plain") != {}


def test_the_environment_cannot_reach_the_generator(workspace, tmp_path):
    for name in ("yaml", "json", "sitecustomize"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('poisoned')")
    workspace.add_package("poisoned")
    workspace.build("//poisoned:ops", f"--action_env=PYTHONPATH={tmp_path}", "--spawn_strategy=local")


@pytest.mark.parametrize(
    ("package", "operators", "expected"),
    [
        ("typo", OPERATORS.replace("CUDA:", "CDUA:"), "typo/ops.yaml:5:5: error: unknown dispatch key 'CDUA'"),
        ("unlisted_key", OPERATORS.replace("CUDA:", "SparseCPU:"), "dispatch_keys"),
        ("unlisted_ufunc", OPERATORS + UFUNC, "ufuncs"),
    ],
    ids=lambda value: value if value.isidentifier() else "",
)
def test_a_fault_in_the_yaml_is_a_diagnostic(workspace, package, operators, expected):
    workspace.add_package(package, operators=operators)
    message = workspace.fail(f"//{package}:ops")
    assert expected in message
    assert "Traceback" not in message


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (build_file(shard=2), "aten_sources has no attribute `shard`"),
        (build_file(shards={"CPU": 0}), '`shards` gives 0 for "CPU"'),
        (build_file().replace("ufuncs = []", "ufuncs = select({'//conditions:default': []})"), "a plain list"),
        (build_file(templates=":two") + "filegroup(name = 'two', srcs = ['a/x', 'b/y'])", "files of one directory"),
        (build_file("aten_library", ufuncs=["add"]), "`ufunc_deps` must offer <ATen/native/ufunc/add.h>"),
        (SELECTIONS.replace("aten::blend", "blend") + build_file(selection=":union"), '`ops` has "blend"; write'),
    ],
    ids=["unknown", "count", "select", "templates", "ufunc_deps", "ops"],
)
def test_a_wrong_attribute_fails_before_anything_runs(workspace, build, expected):
    workspace.add_package("wrong", build)
    assert expected in workspace.fail("--nobuild", "//wrong:ops")


@pytest.mark.parametrize(
    ("attributes", "schemas", "kernels"),
    [
        ({"selection": ":union"}, UNION, UNION),
        ({"selection": ":nothing"}, set(), set()),
        ({"selection": ":part", "force_schema_registration": True}, EVERYTHING, {"jitter"}),
        ({"skip_dispatcher_op_registration": True}, set(), set()),
    ],
    ids=["union", "nothing", "force_schemas", "skip_registration"],
)
def test_selective_builds(workspace, attributes, schemas, kernels):
    workspace.add_package("selective", SELECTIONS + build_file(**attributes), OPERATORS + OVERLOADS)
    workspace.write("selective/traced.yaml", "operators:\n  aten::twice: {}\n")
    workspace.build("//selective:ops")
    files = workspace.generated("selective")
    text = "".join(data.decode() for name, data in files.items() if re.match("Register(Schema|CPU|Composite)", name))
    assert set(re.findall(r'\.def\("([\w.]+)\(', text)) - {"get_gradients"} == schemas  # The template adds that.
    assert set(re.findall(r'\.impl\("([\w.]+)"', text)) == kernels


def test_static_dispatch_calls_the_kernel_directly(workspace):
    workspace.add_package("static", build_file(static_dispatch_backends=["CPU"]))
    workspace.build("//static:ops")
    files = workspace.generated("static")
    assert b"at::cpu::jitter(" in files["Operators_0.cpp"] + files["Operators_1.cpp"]


def test_every_target_gets_the_common_attributes(workspace):
    workspace.add_package(
        "common", build_file("aten_library", tags=["mine"], testonly=True, visibility=["//a:__pkg__"])
    )
    workspace.write("a/BUILD", "filegroup(name = 'a')")
    rules = "kind(rule, //common:all)"
    assert workspace.succeed("query", f"{rules} - (attr(tags, mine, {rules}) ^ attr(testonly, 1, {rules}))") == ""
    visible = workspace.succeed("query", f"visible(//a, {rules})").split()
    assert {"//common:ops", "//common:ops_CPU", "//common:ops_headers", "//common:ops_schema"} <= set(visible)
    assert "//common:ops/plan" not in visible


def test_inputs_may_be_generated_and_selected(workspace):
    build = build_file().replace("'ops.yaml'", "select({'//conditions:default': ':made'})")
    made = "genrule(name = 'made', srcs = ['ops.yaml'], outs = ['made.yaml'], cmd = 'sed s/twice/thrice/ $< > $@')"
    workspace.add_package("made", build + made)
    workspace.build("//made:ops")
    assert "ATen/ops/thrice.h" in workspace.generated("made")


def test_a_compile_is_given_no_other_generated_headers_than_its_own(workspace):
    # Only the inputs matter here, so the compiler is stopped at once.
    workspace.add_package("library", build_file("aten_library", copts=["--stop-here"]))
    assert "--stop-here" in workspace.fail("//library:ops/compile/RegisterCPU_1")
    (action,) = (action for action in workspace.executed() if action["mnemonic"] == "CppCompile")
    inputs = [file["path"] for file in action["inputs"]]
    words = inputs + action["commandArgs"]
    header_sets = {word.partition("/ops/include/")[2].partition("/")[0] for word in words} - {""}
    assert header_sets == {"RegisterCPU_1", "core_headers"}
    from_wheel = {path.partition("torchgen_torch/")[2] for path in inputs}
    assert {"include/ATen/core/TensorBase.h", "include/ATen/ops/from_blob.h"} <= from_wheel
    assert not any(path.endswith(("/TensorBody.h", "/ops/add.h", "/ATen/Functions.h")) for path in from_wheel)
