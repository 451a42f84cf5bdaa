"""The steps of a build, and the torch and the CUDA toolkit that they use."""

import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.built_library import NINJA, run
from tests.support.libraries import QUICKSTART, run_command, write_files
from tests.support.projects import small_torch
from tests.support.skips import needs_nvcc
from tests.support.trees import SITE, TAGS
from torchgen_lib.building.attributes import Attributes
from torchgen_lib.building.describe import describe_build
from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.toolchain import Cuda, find_toolchain
from torchgen_lib.building.torch_files import find_torch, installed_torch
from torchgen_lib.load.tags import read_tags, tags_file

OPS = {"ops.yaml": "- func: f(Tensor x) -> Tensor\n  dispatch: {CPU: f, CUDA: f_cuda}\n"}
STABLE = ("--stable-abi", "2.11")


@pytest.fixture
def toolchain(monkeypatch, tmp_path):
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    return find_toolchain(installed_torch())._replace(cuda=Cuda("nvcc", [], []))


@pytest.fixture
def library(tmp_path):
    return Attributes("pkg._ops", "demo", [str(write_files(tmp_path, OPS) / "ops.yaml")])


def test_condas_headers_and_libraries_are_in_its_prefix(library, toolchain, tmp_path):
    prefix = small_torch(tmp_path)
    package = prefix / "lib/python3.12/site-packages/torch"
    write_files(package / "include", {"cpuinfo.h": ""})
    write_files(prefix / "lib", {"libsleef.so": ""})
    (package / "lib").mkdir()
    (package / "lib/libtorch_cpu.so").symlink_to("../../../../libtorch_cpu.so")
    torch = find_torch(str(package))
    assert (torch.version, torch.lib) == ("2.12.1", f"{prefix}/lib")
    assert torch.includes == [f"{prefix}/include", f"{prefix}/include/torch/csrc/api/include", f"{package}/include"]
    for each, needs_sleef in ((torch, True), (toolchain.torch, False)):
        cpu, _ = describe_build(library, toolchain._replace(torch=each)).libraries
        assert any("-lsleef" in word for word in cpu.link_flags) == needs_sleef


@pytest.mark.parametrize(("symbols", "value"), [("_ZNSt7__cxx1112basic_string", 1), ("_ZNSs6appendEPKc", 0)])
def test_the_cpp_abi_is_that_of_torchs_symbols(symbols, value, tmp_path):
    assert find_torch(str(small_torch(tmp_path, symbols=symbols))).flags == [f"-D_GLIBCXX_USE_CXX11_ABI={value}"]


def test_a_folder_without_torch_or_its_headers_is_named(tmp_path):
    with pytest.raises(BuildError, match=r"has no lib/libtorch_cpu\.so"):
        find_torch(str(tmp_path))
    shutil.rmtree(small_torch(tmp_path) / "include")
    with pytest.raises(BuildError, match=r"version\.h does not give torch's version"):
        find_torch(str(tmp_path))


def test_a_libtorch_gives_the_tags_and_the_code_of_the_package(tmp_path):
    libtorch = tmp_path / "libtorch"
    libtorch.mkdir()
    for name in ("include", "lib"):
        (libtorch / name).symlink_to(SITE / "torch" / name)
    assert read_tags(tags_file(find_torch(str(libtorch)).aten)) == read_tags(str(TAGS))
    assert run_command("ninja", QUICKSTART, tmp_path / "build", "--torch", libtorch) == 0
    run(NINJA, "-C", tmp_path / "build", "generated")
    assert run_command("library", QUICKSTART, tmp_path / "plain") == 0
    assert (tmp_path / "build/softclip_ops.cpp").read_text() == (tmp_path / "plain/softclip_ops.cpp").read_text()


def test_an_older_libtorch_has_its_tags_in_atens_header(tmp_path):
    assert read_tags(tags_file(find_torch(str(small_torch(tmp_path))).aten)) == ("core", "pointwise")


@needs_nvcc
def test_the_toolkit_of_an_nvcc_that_is_a_script_elsewhere(tmp_path, monkeypatch):
    script = write_files(tmp_path / "bin", {"nvcc": f'#!/bin/sh\nexec {shutil.which("nvcc")} "$@"\n'}) / "nvcc"
    script.chmod(0o755)
    monkeypatch.delenv("CUDA_HOME", raising=False)
    monkeypatch.delenv("CXX", raising=False)
    monkeypatch.setenv("PATH", f"{script.parent}:{os.environ['PATH']}")
    cuda = find_toolchain(installed_torch()).cuda
    assert cuda.nvcc == str(script)
    assert Path(cuda.includes[0], "cuda_runtime.h").exists()
    assert Path(cuda.libs[0], "libcudart.so").exists()


def test_the_order_of_the_objects_and_of_the_flags(library, toolchain):
    library = library._replace(srcs=["/k.cpp", "/k.h"], copts=["-O3"], linkopts=["-lm"])
    cpu, cuda = describe_build(library, toolchain._replace(instruction_sets={"AVX2": ["-mavx2"]})).libraries
    assert [(step.source, step.variant) for step in cpu.compiles] == [
        ("/k.cpp", ""),
        ("ops_ops.cpp", ""),
        ("ops_adapters.cpp", ""),
        ("ops_autograd.cpp", ""),
        ("ops_ufunc.cpp", "DEFAULT"),
        ("ops_ufunc.cpp", "AVX2"),
    ]
    assert (cpu.compiles[0].flags[-1], cpu.link_flags[-1]) == ("-O3", "-lm")
    assert (cuda.path, cuda.needs, cuda.is_empty) == ("pkg/libpkg._ops_cuda.so", ["pkg/libpkg._ops.so"], False)


def test_stable_kernels_are_compiled_once_and_the_glue_against_each_torch(library, toolchain, tmp_path):
    other = small_torch(tmp_path / "other", "2.11.0")
    own = toolchain.torch
    torches = [str(other), f"torch=={own.version}"]
    library = library._replace(stable_abi="2.11", srcs=["/k.cpp"], glue_srcs=["/g.cpp"], glue_torches=torches)
    cpu, cuda, *glues = describe_build(library, toolchain).libraries
    assert [step.source for step in cpu.compiles] == ["/k.cpp", "ops_stable.cpp"]
    assert all("-DTORCH_TARGET_VERSION=0x020b000000000000" in step.flags for step in (*cpu.compiles, *cuda.compiles))
    assert not any(word.startswith("-lc10") for word in (*cpu.link_flags, *cuda.link_flags))
    assert glues[0].path == "pkg/libpkg._ops_glue_2_11.so"
    for glue, folder in zip(glues, (other, own.folder), strict=True):
        assert [step.source for step in glue.compiles] == ["/g.cpp", "ops_ops.cpp", "ops_autograd.cpp"]
        assert {step.headers.system[0] for step in glue.compiles} == {f"{folder}/include"}
        assert not any("TORCH_TARGET_VERSION" in word for step in glue.compiles for word in step.flags)
        assert f"-L{folder}/lib" in glue.link_flags


@pytest.mark.parametrize(
    ("versions", "problem"), [(["2.11.0"], "older than stable_abi"), (["2.12.0", "2.12.1"], "a second torch 2.12")]
)
def test_a_torch_that_cannot_have_glue(versions, problem, library, toolchain, tmp_path):
    torches = [str(small_torch(tmp_path / version, version)) for version in versions]
    with pytest.raises(BuildError, match=f"glue_torches: .*{problem}"):
        describe_build(library._replace(stable_abi="2.12", glue_torches=torches), toolchain)


@pytest.mark.slow
def test_pip_fetches_a_torch_for_glue_once(library, toolchain, tmp_path, monkeypatch):
    source = small_torch(tmp_path / "torch", "2.11.0")
    wheel = tmp_path / "torch-2.11.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for path in source.rglob("*.*"):
            archive.write(path, path.relative_to(tmp_path))
        archive.writestr("torch/lib/libtorch_cuda.so", "")
        archive.writestr("torch-2.11.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: torch\nVersion: 2.11.0\n")
        archive.writestr("torch-2.11.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    library = library._replace(stable_abi="2.11", glue_torches=["torch==2.11.0"])
    fetched = describe_build(library, toolchain).libraries[-1].torch
    assert fetched.folder == f"{tmp_path}/cache/torchgen_lib/torch/2.11.0/torch"
    assert sorted(os.listdir(fetched.lib)) == ["libc10.so", "libtorch_cpu.so"]
    wheel.unlink()
    assert describe_build(library, toolchain).libraries[-1].torch == fetched
    with pytest.raises(BuildError, match=r"glue_torches: pip cannot fetch torch==2\.99\.0:\n(?s:.*)No matching"):
        describe_build(library._replace(glue_torches=["torch==2.99.0"]), toolchain)


@pytest.mark.parametrize(
    "options", ["DIR/libk.a", "-L DIR -l k -lm", "-l:libk.a -LDIR", "-Wl,--whole-archive,DIR/libk.a"]
)
def test_the_ways_to_name_an_archive(options, library, toolchain, tmp_path):
    (tmp_path / "libk.a").touch()
    linkopts = [word.replace("DIR", str(tmp_path)) for word in options.split()]
    cpu, _ = describe_build(library._replace(linkopts=linkopts), toolchain).libraries
    assert cpu.linked_files == [f"{tmp_path}/libk.a"]


def test_ninja_removes_the_cuda_half_with_its_last_kernel(tmp_path, monkeypatch):
    monkeypatch.setenv("CUDA_HOME", str(write_files(tmp_path / "cuda/bin", {"nvcc": ""}).parent))
    torch = small_torch(tmp_path / "torch")
    (torch / "lib/libtorch_cuda.so").touch()
    source = write_files(tmp_path / "in", OPS)
    flags = ("--torch", torch, "--aten", TAGS.parents[1])
    assert run_command("ninja", source, tmp_path / "build", *flags) == 0
    half = write_files(tmp_path / "build", {"libmyops_cuda.so": ""}) / "libmyops_cuda.so"
    assert run_command("ninja", source, tmp_path / "build", *flags) == 0 and half.exists()
    write_files(source, {"ops.yaml": OPS["ops.yaml"].replace(", CUDA: f_cuda", "")})
    assert run_command("ninja", source, tmp_path / "build", *flags) == 0 and not half.exists()


def test_ninja_removes_a_glue_that_it_no_longer_builds(tmp_path):
    source = write_files(tmp_path / "in", OPS)
    other = small_torch(tmp_path / "other")
    assert run_command("ninja", source, tmp_path / "build", *STABLE, "--glue-torch", other) == 0
    built = write_files(tmp_path / "build", {"libmyops.so": "", "libmyops_glue_2_12.so": "", "libmine.so": ""})
    assert run_command("ninja", source, built, *STABLE, "--no-glue") == 0
    assert sorted(path.name for path in built.glob("*.so")) == ["libmine.so", "libmyops.so"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--no-glue"], "only a library with --stable-abi has glue"),
        ([*STABLE, "--glue-torch", sys.prefix], "--glue-torch: .* has no lib/libtorch_cpu.so"),
        (["--cxx-flag=a\nb"], "Ninja cannot spell an argument with a line break"),
    ],
)
def test_ninjas_flags_that_cannot_work(flags, message, tmp_path, capsys):
    assert run_command("ninja", write_files(tmp_path, OPS), tmp_path / "build", *flags) == 2
    assert re.search(message, capsys.readouterr().err)
