"""The setting `torch` builds against the files of a Python library, laid out as `pip.parse` lays out a wheel."""

import re
from importlib import metadata
from pathlib import Path

import pytest

from rules.private.repositories import unpack_wheels
from tests.support.bazel.small_library import LIBRARY, NO_SANDBOX, add_library, call
from tests.support.bazel.workspace import configured, workspace_in

pytestmark = pytest.mark.cpp

MODULE = configured('torch = "//hub:torch"')
TORCH = "@rules_torchgen//third_party/torch"
VERSION_HEADER = "torch/include/torch/headeronly/version.h"

# `--define=wheel=NAME` chooses a wheel, as the Python version and the platform do in a hub.
HUB = """
package(default_visibility = ["//visibility:public"])
NAMES = ["cuda", "installed", "macos", "no_headers", "sample"]
OTHERS = glob(["others/site-packages/**"])
[config_setting(name = "is_" + name, define_values = {"wheel": name}) for name in NAMES]
[filegroup(name = name, data = glob([name + "/**"], allow_empty = True) + OTHERS) for name in NAMES]
alias(name = "torch", actual = select({"is_" + name: name for name in NAMES}))
"""
SMALL_WHEELS = {
    "cuda": [VERSION_HEADER, *(f"torch/lib/lib{name}.so" for name in ("c10", "torch_cpu", "c10_cuda", "torch_cuda"))],
    "macos": [VERSION_HEADER, *(f"torch/lib/lib{name}.dylib" for name in ("c10", "torch_cpu", "omp"))],
    "no_headers": ["torch/__init__.py"],
    "others": ["numpy/lib/libnumpy.so", "nvidia/cu13/lib/libcudart.so.13", "nvidia/nccl/lib/libnccl.so.2"],
}


def installed_paths():
    return [file.as_posix() for file in metadata.files("torch") if unpack_wheels.torch_layout(file.as_posix())]


def sample_paths():
    """Leaves out most of the headers, but none of the folders that mix generated ones with others."""
    kept = r"torch/include/(ATen/(core/)?[^/]+|ATen/ops/(add|from_blob|tensor).*|torch/headeronly/.*)"
    return [path for path in installed_paths() if not path.startswith("torch/include/") or re.fullmatch(kept, path)]


def link_wheel(workspace, name, paths):
    installed = metadata.distribution("torch")
    for path in paths:
        link = workspace.root / "hub" / name / "site-packages" / path
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(installed.locate_file(path))


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    files = {
        "MODULE.bazel": MODULE,
        ".bazelrc": NO_SANDBOX + "build --define=wheel=sample\n",
        "hub/BUILD": HUB,
    }
    for wheel, paths in SMALL_WHEELS.items():
        files |= {f"hub/{wheel}/site-packages/{path}": "" for path in paths}
    with workspace_in(tmp_path_factory.mktemp("hub"), files) as made:
        link_wheel(made, "sample", sample_paths())
        yield made


def evaluate(workspace, target, expression, *flags):
    return workspace.succeed("cquery", target, "--output=starlark", f"--starlark:expr={expression}", *flags).split()


def headers(workspace, target):
    expression = "' '.join([file.path for file in providers(target)['CcInfo'].compilation_context.headers.to_list()])"
    return {path.partition("/include/")[2] for path in evaluate(workspace, f"{TORCH}:{target}", expression)} - {""}


def laid_out_in(*folders):
    """Returns the files that an unpacked wheel has in these folders."""
    places = [unpack_wheels.torch_layout(path) for path in sample_paths()]
    return {place.removeprefix(folder) for folder in folders for place in places if place.startswith(folder)}


def test_the_headers_are_those_of_an_unpacked_wheel(workspace):
    assert headers(workspace, "headers") == laid_out_in("include/", "generated/")
    assert headers(workspace, "handwritten_headers") == laid_out_in("include/")


def test_the_inputs_of_the_generator_are_those_of_an_unpacked_wheel(workspace):
    targets = ["autograd_templates", "derivatives", "native_aot_ops", "native_functions", "tags_yaml", "templates"]
    targets += ["aoti_fallback_ops", "deprecated"]
    files = workspace.succeed("cquery", " + ".join(f"{TORCH}:{name}" for name in targets), "--output=files").split()
    places = {unpack_wheels.torch_layout(path.partition("site-packages/")[2]) for path in files}
    assert {place.removeprefix("aten/") for place in places} == laid_out_in("aten/")


def test_the_headers_are_system_headers(workspace):
    expression = "' '.join(providers(target)['CcInfo'].compilation_context.system_includes.to_list())"
    assert "hub/sample/site-packages/torch/include" in evaluate(workspace, f"{TORCH}:headers", expression)


@pytest.mark.slow
def test_a_library_is_built_against_the_hub_alone(workspace):
    link_wheel(workspace, "installed", installed_paths())
    add_library(workspace, "small", call("torch_op_library", LIBRARY))
    actions = workspace.build("//small:small_py", "--define=wheel=installed")
    inputs = {file["path"] for action in actions for file in action["inputs"]}
    assert "hub/installed/site-packages/torchgen/packaged/ATen/native/tags.yaml" in inputs
    assert not any(path.startswith("external/") and "torchgen_torch/" in path for path in inputs)
    commands = [" ".join(action["commandArgs"]) for action in actions if action["mnemonic"] == "CppCompile"]
    assert commands
    assert all("-isystem hub/installed/site-packages/torch/include " in command for command in commands)


@pytest.mark.parametrize(
    ("wheel", "target", "expected"),
    [
        ("cuda", "cuda_libraries", ["libc10.so", "libc10_cuda.so", "libtorch_cpu.so", "libtorch_cuda.so"]),
        ("cuda", "libraries", ["libc10.so", "libtorch_cpu.so"]),
        ("macos", "libraries", ["libc10.dylib", "libtorch_cpu.dylib"]),
    ],
)
def test_the_libraries_follow_the_choice_of_the_hub(workspace, wheel, target, expected):
    inputs = "providers(target)['CcInfo'].linking_context.linker_inputs.to_list()"
    expression = f"' '.join([each.dynamic_library.basename for input in {inputs} for each in input.libraries])"
    assert sorted(evaluate(workspace, f"{TORCH}:{target}", expression, f"--define=wheel={wheel}")) == expected


@pytest.mark.parametrize(
    ("wheel", "target", "expected"),
    [
        ("cuda", "libraries", {"libc10.so", "libcudart.so.13"}),
        ("cuda", "cuda_libraries", {"libc10.so", "libcudart.so.13", "libnccl.so.2"}),
        ("macos", "libraries", {"libomp.dylib", "libcudart.so.13"}),
    ],
)
def test_what_the_libraries_load_lies_beside_them(workspace, wheel, target, expected):
    expression = "' '.join([file.path for file in target.default_runfiles.files.to_list()])"
    runfiles = [Path(path) for path in evaluate(workspace, f"{TORCH}:{target}", expression, f"--define=wheel={wheel}")]
    assert len({path.parent for path in runfiles}) == 1
    of_interest = {"libc10.so", "libcudart.so.13", "libnccl.so.2", "libnumpy.so", "libomp.dylib"}
    assert {path.name for path in runfiles} & of_interest == expected


def test_a_cpu_wheel_has_no_cuda_libraries(workspace):
    assert "is incompatible" in workspace.fail(f"{TORCH}:cuda_libraries", "--define=wheel=macos")


def test_missing_files_are_explained(workspace):
    assert "names has no torchgen/packaged/ATen/native/tags.yaml" in workspace.fail(
        f"{TORCH}:tags_yaml", "--define=wheel=macos"
    )
    assert "`pip_data_exclude` must not leave out" in workspace.fail(f"{TORCH}:headers", "--define=wheel=no_headers")


def test_only_one_setting_may_choose_torch(workspace):
    workspace.write("MODULE.bazel", configured('torch = "//hub:torch", torch_requirements = "//hub:torch.txt"'))
    message = workspace.fail(f"{TORCH}:headers")
    workspace.write("MODULE.bazel", MODULE)
    assert "give only one of them" in message
