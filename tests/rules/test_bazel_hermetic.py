"""Nothing of the machine's Python but the interpreter reaches the generator, and no path is run as a command."""

import shutil
import sys
import sysconfig

import pytest

from tests.support.bazel.linked_environment import GENERATOR_PACKAGES, linked_environment
from tests.support.bazel.small_library import FILES, LIBRARY, SOURCES, add_library, call, compiled, generated
from tests.support.bazel.workspace import MODULE, ROOT, workspace_in

pytestmark = pytest.mark.cpp

ODD = "it's $(touch ran) `touch ran` $b; c&d"
POISON = "import os; os.write(2, b'poisoned'); os._exit(9)\n"
MODULES = ("yaml", "json", "argparse", "sitecustomize", "usercustomize", "torchgen_lib")
TARGETS = ["//plain:small", "//aten:ops"]

# Runs the generator's interpreter without its precautions.
CONTROL = """
genrule(
    name = "control",
    srcs = ["ops.yaml"],
    outs = ["control.txt"],
    cmd = "$(execpath @torchgen_python//:interpreter) -c 'import argparse' > $@",
    tools = ["@torchgen_python//:interpreter"],
)
"""
WITH_PYTHON = (
    MODULE + 'use_repo(use_extension("@rules_torchgen//rules:extensions.bzl", "torchgen"), "torchgen_python")\n'
)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with workspace_in(tmp_path_factory.mktemp("hermetic"), {"MODULE.bazel": WITH_PYTHON}) as made:
        add_library(made, "plain", call("torch_op_sources", SOURCES))
        made.add_package("aten")
        made.write("aten/BUILD", (made.root / "aten/BUILD").read_text() + CONTROL)
        yield made


@pytest.fixture(scope="module")
def expected(workspace):
    workspace.build(*TARGETS)
    return generated(workspace, "plain"), workspace.generated("aten")


def poison(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name in MODULES:
        (folder / f"{name}.py").write_text(POISON)
    (folder / "poison.pth").write_text(POISON)
    return folder


def everywhere(**variables):
    flags = ("--action_env", "--host_action_env", "--repo_env")
    return [f"{flag}={name}={value}" for flag in flags for name, value in variables.items()]


def assert_changes_nothing(workspace, expected, *flags):
    """From nothing, so that the repositories are fetched under the same conditions, and with no sandbox to help."""
    flags = (*flags, "--spawn_strategy=local")
    shutil.rmtree(workspace.succeed("info", "output_base").strip() + "/external")
    workspace.succeed("clean")
    workspace.build(*flags, *TARGETS)
    assert (generated(workspace, "plain"), workspace.generated("aten")) == expected
    assert "poisoned" in workspace.fail(*flags, "//aten:control")


def test_a_poisoned_pythonpath_changes_nothing(workspace, expected, tmp_path):
    assert_changes_nothing(workspace, expected, *everywhere(PYTHONPATH=poison(tmp_path)))


def test_poisoned_user_site_packages_change_nothing(workspace, expected, tmp_path):
    # An ordinary virtual environment would ignore them anyway.
    python = linked_environment(tmp_path / "venv", GENERATOR_PACKAGES, sys.executable, "--system-site-packages")
    poison(tmp_path / sysconfig.get_path("purelib", "posix_user", {"userbase": "user"}))
    flags = [*everywhere(PYTHONUSERBASE=tmp_path / "user"), f"--repo_env=TORCHGEN_PYTHON={python}"]
    assert_changes_nothing(workspace, expected, *flags)


def test_stray_modules_in_the_workspace_change_nothing(workspace, expected):
    folders = [poison(workspace.root / folder) for folder in (".", "plain", "aten")]
    try:
        assert_changes_nothing(workspace, expected)
    finally:
        for path in (path for folder in folders for pattern in ("*.py", "*.pth") for path in folder.glob(pattern)):
            path.unlink()


def test_shell_characters_in_a_package_name_stay_text(workspace):
    for package in ("ordinary", ODD):
        add_library(workspace, package, call("torch_op_library", LIBRARY))
        actions = workspace.build(f"//{package}:small_py", f"//{package}:small.pyi", "--spawn_strategy=local")
    assert {"first_ops.cpp", "second_ufunc.cpp", "first_kernels.cpp"} <= set(compiled(actions))
    assert "CppLink" in {action["mnemonic"] for action in actions}
    assert generated(workspace, ODD) == generated(workspace, "ordinary")
    assert not list(workspace.directory.rglob("ran"))


def test_shell_characters_in_file_names_stay_text(workspace, expected):
    names = {"first.yaml": f"{ODD}/first.yaml", "derivatives.yaml": f"{ODD}.yaml"}
    attributes = {"ops": [names["first.yaml"], "second.yaml"], "derivatives": names["derivatives.yaml"]}
    add_library(workspace, "files", call("torch_op_sources", SOURCES | attributes))
    for name, odd in names.items():
        workspace.write(f"files/{odd}", FILES[name])
        (workspace.root / "files" / name).unlink()
    workspace.build("//files:small", "--spawn_strategy=local")
    assert generated(workspace, "files") == expected[0]
    assert not list(workspace.directory.rglob("ran"))


def test_shell_characters_in_the_paths_of_a_workspace_the_rules_and_python_stay_text(expected, tmp_path):
    rules = tmp_path / ODD / "rules"
    for part in ("rules", "templates", "third_party", "torchgen_lib"):
        shutil.copytree(ROOT / part, rules / part)
    for part in ("BUILD.bazel", "MODULE.bazel"):
        shutil.copy(ROOT / part, rules)
    python = linked_environment(tmp_path / ODD / "venv")
    module = MODULE.replace(str(ROOT), str(rules))
    with workspace_in(tmp_path / ODD, {"MODULE.bazel": module}, TORCHGEN_PYTHON=str(python)) as workspace:
        add_library(workspace, "plain", call("torch_op_sources", SOURCES))
        workspace.build("//plain:small", "--spawn_strategy=local")
        assert generated(workspace, "plain") == expected[0]
        assert not list(tmp_path.rglob("ran"))
