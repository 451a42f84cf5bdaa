"""The commands of a build for Linux on Arm and for macOS, and the refusal of any other system. Nothing is compiled."""

import sys

import pytest

from tests.support.built_library import NINJA, run
from tests.support.cmake_project import Project
from tests.support.libraries import QUICKSTART, run_command, write_files
from tests.support.projects import script, small_cuda_torch, small_torch
from tests.support.trees import ATEN


def macos_torch(folder):
    for library in list(small_torch(folder).glob("lib/*.so")):
        library.rename(library.with_suffix(".dylib"))
    return folder


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """Returns a function that runs `ninja` on the quickstart, with a compiler that claims a target."""

    def run_ninja(target, torch):
        monkeypatch.setenv("CXX", script(tmp_path / "c++", f"print('{target}')"))
        return run_command("ninja", QUICKSTART, tmp_path / "build", "--torch", torch, "--aten", ATEN)

    return run_ninja


def test_a_cross_build_has_one_loop_and_leaves_this_machines_nvcc_alone(configure, tmp_path, monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    monkeypatch.delenv("CUDA_HOME", raising=False)
    script(write_files(tmp_path / "bin", {}) / "nvcc", "")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert configure("aarch64-linux-gnu", small_cuda_torch(tmp_path / "torch")) == 0
    commands = run(NINJA, "-C", tmp_path / "build", "-t", "commands")
    assert commands.count("-c softclip_ufunc.cpp") == 1
    assert not any(word in commands for word in ("AVX", "-mavx", "-ccbin"))


def test_macos_gets_only_flags_of_its_own_linker(configure, tmp_path):
    assert configure("arm64-apple-darwin23.4.0", macos_torch(tmp_path / "torch")) == 0
    commands = run(NINJA, "-C", tmp_path / "build", "-t", "commands", "libmyops.so")
    options = [word for word in commands.split() if word.startswith("-Wl,") and not word.startswith("-Wl,-U,_Py")]
    assert options == ["-Wl,-install_name,@rpath/libmyops.so", "-Wl,-rpath,@loader_path", "-Wl,-dead_strip"]
    assert "GLIBCXX" not in commands and "AVX" not in commands


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("x86_64-w64-mingw32", "for Linux and macOS, but not for x86_64-w64-mingw32"),
        ("arm64-apple-darwin23.4.0", "is a torch for another system"),
    ],
)
def test_a_target_that_cannot_be_built_for(target, message, configure, tmp_path, capsys):
    assert configure(target, small_torch(tmp_path / "torch")) == 2
    assert message in capsys.readouterr().err


def test_windows_is_refused_before_its_torch_is_taken_for_broken(configure, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "platform", "win32")
    assert configure("", write_files(tmp_path / "torch/lib", {"torch_cpu.dll": ""}).parent) == 2
    assert "for Linux and macOS, but not for win32" in capsys.readouterr().err


@pytest.mark.cpp
def test_cmake_for_macos_and_for_another_system(tmp_path):
    """Only our own commands see the other system, since CMake cannot examine a compiler for it here."""
    project = Project(tmp_path)
    torch = macos_torch(tmp_path / "torch")
    settings = f"set(CMAKE_SYSTEM_NAME ${{SYSTEM}})\nset(APPLE TRUE)\nset(TorchgenLib_TORCH {torch})\n"
    targets = "torch_op_library(small NAMESPACE small OPS ops.yaml)\nadd_executable(main main.cpp)\n"
    project.write(settings + targets + "target_link_libraries(main small)", {"ops.yaml": "[]", "main.cpp": ""})
    project.configure("-DSYSTEM=Darwin")
    link = project.link_command("small")
    assert f"{torch}/lib/libtorch_cpu.dylib" in link and "-Wl,-dead_strip" in link and "-Wl,-z,defs" not in link
    assert "push-state" not in " ".join(project.link_command("main"))
    assert "but not for FreeBSD" in " ".join(project.configure("-DSYSTEM=FreeBSD", succeeds=False).split())
