"""Our flags against those with which `torch.utils.cpp_extension` compiles an extension, for each version of torch."""

import ast
import os
import runpy
import shlex
import sysconfig
from collections import OrderedDict
from types import SimpleNamespace

import pytest

from tests.support.libraries import write_files
from tests.support.trees import ROOT, SITE, other_torch
from torchgen_lib.building import cuda_architectures, flags
from torchgen_lib.building.attributes import Attributes
from torchgen_lib.building.describe import describe_build
from torchgen_lib.building.toolchain import Cuda, Toolchain
from torchgen_lib.building.torch_files import installed_torch

MODULE = "torch/utils/cpp_extension.py"
OTHER_VERSIONS = ("2.11.0", "2.12.0", "2.14.1", "2.15.0", "2.16.0")
# What they pass and we do not. The macros are for pybind11's module, and C++20 serves every version.
ONLY_THEIRS = {"-DTORCH_EXTENSION_NAME=name", "-DTORCH_API_INCLUDE_EXTENSION_H", "-std=c++17"}
# What we pass and they do not. building/flags.py and rules/private/flags.bzl give the reasons.
ONLY_OURS = {"-O2", "-DNDEBUG", "-Wno-psabi", "-ffunction-sections", "-fvisibility-inlines-hidden", "--extended-lambda"}


@pytest.fixture(scope="module", params=[None, *(pytest.param(v, marks=pytest.mark.slow) for v in OTHER_VERSIONS)])
def theirs(request):
    """Returns the module's functions and lists. It is not imported, since only one torch is installed whole."""
    site = other_torch(request.param, MODULE) if request.param else SITE
    names = {"os": os, "shlex": shlex, "sysconfig": sysconfig, "collections": SimpleNamespace(OrderedDict=OrderedDict)}
    names |= dict.fromkeys(["IS_WINDOWS", "IS_MACOS", "IS_HIP_EXTENSION"], False)
    names |= {"SHARED_FLAG": "-shared", "LIB_EXT": ".so"}
    for statement in ast.parse((site / MODULE).read_text()).body:
        is_plain_function = isinstance(statement, ast.FunctionDef) and not statement.decorator_list
        if is_plain_function or ast.unparse(statement).startswith("COMMON_NVCC_FLAGS ="):
            exec(f"from __future__ import annotations\n{ast.unparse(statement)}", names)
    return names


def their_flags(theirs):
    """Returns the flags of the C++ compiler and of nvcc, as they would go into their `build.ninja`."""
    written = {}
    theirs |= {"_write_ninja_file": lambda **values: written.update(values), "include_paths": lambda *_: []}
    theirs["_write_ninja_file_to_build_library"]("", "name", ["k.cu"], [], [], [], [], [], True, False, False)
    return written["cflags"], written["cuda_cflags"]


def plain(words):
    """Returns the flags without the folders of headers, and those for nvcc's host compiler unwrapped."""
    words = [word.removeprefix("-Xcompiler=").strip("'") for word in words]
    return {word for word in words if not word.startswith(("-isystem", "--compiler-options"))}


def test_the_flags_differ_only_where_we_mean_them_to(theirs, tmp_path, monkeypatch):
    monkeypatch.setenv("TORCH_CUDA_ARCH_LIST", "9.0+PTX")
    monkeypatch.delenv("CC", raising=False)
    ops = write_files(tmp_path, {"ops.yaml": "[]"}) / "ops.yaml"
    library = Attributes("demo", "demo", [str(ops)], srcs=["/k.cpp"], cuda_srcs=["/k.cu"])
    torch = installed_torch()._replace(has_cuda=True)
    cuda = Cuda("nvcc", [], [], architectures=cuda_architectures.parse("9.0+PTX"))
    halves = describe_build(library, Toolchain(["c++"], torch, cuda, {}, [])).libraries
    for half, words in zip(halves, their_flags(theirs), strict=True):
        ours = plain(half.compiles[0].flags)
        assert plain(words) - ours <= ONLY_THEIRS
        assert ours - plain(words) <= {*ONLY_OURS, *flags.STANDARD, *torch.flags}


def test_the_rules_give_nvcc_their_flags_too(theirs):
    rules = runpy.run_path(ROOT / "rules/private/flags.bzl")
    assert set(rules["NVCC_OPTS"]) - ONLY_OURS == set(theirs["COMMON_NVCC_FLAGS"])


def test_every_list_of_architectures_that_they_take_means_the_same(theirs, monkeypatch):
    numbers = [f"{major}.{minor}{suffix}" for major in range(14) for minor in range(10) for suffix in ("", "a", "f")]
    families = ["Kepler", "Maxwell", "Pascal", "Volta", "Turing", "Ampere", "Ada", "Hopper", "Blackwell", "Rubin"]
    names = [family + kind for family in families for kind in ("", "+Tesla", "+Tegra")]
    entries = [entry + ending for entry in (*numbers, *names) for ending in ("", "+PTX")]
    taken = 0
    for setting in (*entries, "7.5 Ampere;9.0a+PTX 8.0"):
        monkeypatch.setenv("TORCH_CUDA_ARCH_LIST", setting)
        try:
            expected = theirs["_get_cuda_arch_flags"]()
        except ValueError:
            continue
        assert sorted(cuda_architectures.gencode_flags(cuda_architectures.parse(setting))) == expected, setting
        taken += 1
    assert taken > 60
