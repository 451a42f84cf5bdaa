"""A small operator library for the tests of what is rebuilt, and how they read an execution log."""

from __future__ import annotations

from pathlib import Path

from tests.support.bazel.workspace import Workspace, read_tree

COMPILES = ("CppCompile", "CudaCompile")

FILES = {
    "first.yaml": """\
- func: jitter(Tensor self, int seed) -> Tensor
  dispatch:
    CPU: jitter_cpu
    CUDA: jitter_cuda

- func: smooth(Tensor self) -> Tensor
  dispatch:
    CPU: smooth_cpu
""",
    "second.yaml": """\
- func: halve(Tensor self) -> Tensor
  ufunc_inner_loop: halve (Floating)

- func: sharpen(Tensor self) -> Tensor
  dispatch:
    CPU: sharpen_cpu
    CUDA: sharpen_cuda
""",
    "derivatives.yaml": "- name: smooth\n  self: grad * 3\n\n- name: halve\n  self: grad / 2\n",
    "halve_math.h": """\
#pragma once
#include <torchgen_lib/ufunc.h>
namespace small::ufunc {
template <class T>
C10_HOST_DEVICE T halve(T x) { return x / T(2); }
}
""",
    "first_kernels.cpp": '#include "first_native.h"\n',
    "second_kernels.cpp": '#include "second_native.h"\n',
}

# A compile that only follows the includes takes a fraction of a second, and tells Bazel truly what it read. Its
# object is an empty file, which of the linkers only GNU ld accepts.
ONLY_INCLUDES = {"copts": ["-M"], "linkopts": ["-fuse-ld=bfd"]}
# A line of a `.bazelrc`. Linking torch's headers into a sandbox would take longer than such a compile.
NO_SANDBOX = "build --spawn_strategy=local\n"
SOURCES = {
    "name": "small",
    "namespace": "small",
    "ops": ["first.yaml", "second.yaml"],
    "derivatives": "derivatives.yaml",
    "hdrs": ["halve_math.h"],
}
LIBRARY = SOURCES | ONLY_INCLUDES | {"srcs": ["first_kernels.cpp", "second_kernels.cpp"]}


def call(macro: str, attributes: dict[str, object]) -> str:
    module = "generate" if macro.endswith("_sources") else "defs"
    arguments = ", ".join(f"{name} = {value!r}" for name, value in attributes.items())
    return f'load("@rules_torchgen//rules:{module}.bzl", "{macro}")\n{macro}({arguments})\n'


def add_library(workspace: Workspace, package: str, build: str) -> None:
    for name, text in {**FILES, "BUILD": build}.items():
        workspace.write(f"{package}/{name}", text)


def generated(workspace: Workspace, package: str) -> dict[str, bytes]:
    """Returns the slices, sources and headers of a package's `:small`, and its Python module."""
    output = workspace.root / "bazel-bin" / package
    files = {name: data for part in ("slices", "src", "include") for name, data in read_tree(output / "small" / part)}
    return files | {path.name: path.read_bytes() for path in output.glob("small.py*") if path.suffix != ".params"}


def missed(actions: list[dict]) -> list[dict]:
    return [action for action in actions if not action["cacheHit"]]


def compiled(actions: list[dict]) -> list[str]:
    """Returns the names of the sources that were compiled, once for each compile."""
    commands = [action["commandArgs"] for action in missed(actions) if action["mnemonic"] in COMPILES]
    return sorted(Path(command[command.index("-c") + 1]).name for command in commands)
