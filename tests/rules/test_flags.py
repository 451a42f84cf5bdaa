"""The flags of the rules: they equal those of the other builds, and a compiler that torch cannot use is told why."""

import subprocess

import pytest
import starlark

from tools.rules_reference import ROOT, evaluate, evaluate_text
from torchgen_lib.building import flags

PRIVATE = ROOT / "rules/private"


def test_the_rules_and_the_other_builds_have_the_same_flags():
    rules = evaluate(PRIVATE / "flags.bzl")
    assert rules["STANDARD"] == list(flags.STANDARD)
    assert rules["OPTIMIZED"] == list(flags.OPTIMIZED)
    assert rules["UFUNC_COPTS"] == list(flags.UFUNC_FLAGS)
    assert rules["UFUNC_NVCC_OPTS"] == list(flags.UFUNC_NVCC_FLAGS)
    assert rules["LINKOPTS"] == list(flags.LINK_FLAGS)
    assert rules["MACOS_LINKOPTS"] == list(flags.MACOS_LINK_FLAGS)
    assert {"-fPIC", "-Wno-psabi", *rules["DROPPABLE_COPTS"]} == set(flags.CXX_FLAGS)
    assert {"-Xcompiler=-fPIC", *rules["DROPPABLE_NVCC_OPTS"], *rules["NVCC_OPTS"]} == set(flags.NVCC_FLAGS)


def test_the_rules_and_the_other_builds_have_the_same_instruction_sets():
    sets = evaluate(PRIVATE / "instruction_sets.bzl")["X86_64_SETS"]
    machine_flags = {each["name"]: tuple(word for word in each["copts"] if word.startswith("-m")) for each in sets}
    assert machine_flags == flags.X86_64_FLAGS


def gencode(text):
    code = f'load(":cuda_architectures.bzl", "gencode_options")\noptions = gencode_options("archs", {text!r})'
    options = evaluate_text(code, PRIVATE / "call.bzl")["options"]
    return [option.removeprefix("-gencode=arch=compute_") for option in options]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("sm_80,sm_86", ["80,code=sm_80", "86,code=sm_86"]),
        ("compute_80:sm_86, compute_80; sm_90a;", ["80,code=sm_86", "80,code=compute_80", "90a,code=sm_90a"]),
        ("8.6 12.0f;9.0+PTX;8.6", ["86,code=sm_86", "120f,code=sm_120f", "90,code=sm_90", "90,code=compute_90"]),
    ],
)
def test_architectures_are_read_as_rules_cuda_and_torch_write_them(text, expected):
    assert gencode(text) == expected


@pytest.mark.parametrize("text", ["90", "sm90", "sm_9", "sm_80:sm_80", "compute_80:", "9.x", "sm_90+PTX", "$(x)_90"])
def test_a_wrong_architecture_is_named(text):
    with pytest.raises(starlark.StarlarkError, match=r"archs has .*, which is not an architecture such as sm_90"):
        gencode(text)


@pytest.mark.cpp
@pytest.mark.parametrize(
    ("minor_version", "options", "expected"),
    [
        (13, ["-std=c++17"], ""),
        (14, ["-std=c++20"], ""),
        (14, ["-std=c++17"], "Add 'build --cxxopt=-std=c++20' to .bazelrc"),
        (13, ["-D_LIBCPP_VERSION"], "Choose libstdc++"),
        (13, ["-D_LIBCPP_VERSION", "-DTORCHGEN_LIB_TORCH_USES_LIBCXX"], ""),
    ],
)
def test_a_compiler_that_torch_cannot_use_is_told_the_fix(tmp_path, minor_version, options, expected):
    version = f"#define TORCH_VERSION_MAJOR 2\n#define TORCH_VERSION_MINOR {minor_version}\n"
    for path, text in {"torch/headeronly/version.h": version, "c10/macros/Macros.h": "using Torchs = int;\n"}.items():
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_text(text)
    folders = [f"-isystem{ROOT / 'third_party/torch/checks'}", f"-isystem{tmp_path}"]
    source = "#include <c10/macros/Macros.h>\nTorchs value;\n"
    command = ["c++", *options, *folders, "-fsyntax-only", "-xc++", "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert bool(done.returncode) == bool(expected) and expected in done.stderr
