"""The pinned ExecuTorch wheel outside Bazel: its runtime, and its own generator."""

from __future__ import annotations

import functools
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.measure import ROOT, wheel_aten
from rules.private.repositories import unpack_wheels
from tools.launcher.steps import CACHE, once

_REQUIREMENTS = ROOT / "third_party/executorch/requirements.txt"

# The wheel has no templates. These have every generated part, and nothing around it.
_TEMPLATES = {
    "Functions.h": "${static_dispatch_extra_headers}\n${Functions_declarations}\n",
    "NativeFunctions.h": "${nativeFunctions_declarations}\n",
    "RegisterKernels.h": "\n",
    "RegisterCodegenUnboxedKernels.cpp": "${unboxed_kernels}\n",
    "RegisterDispatchKeyCustomOps.cpp": "${dispatch_anonymous_definitions}\n${static_init_dispatch_registrations}\n",
    "RegisterSchema.cpp": "${aten_schema_registrations}\n${schema_registrations}\n",
}
_RUN = "import sys; sys.path.append(sys.argv.pop(1)); from executorch.codegen.gen import main; main()"


@functools.cache
def wheel() -> Path:
    """Returns a folder in the user's cache that holds the wheel, laid out as Bazel's repository is."""
    folder = CACHE / f"executorch-wheel-{unpack_wheels.describe(_REQUIREMENTS)['pins']['executorch']}"

    def unpack() -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        command = [sys.executable, unpack_wheels.__file__, "executorch", str(_REQUIREMENTS)]
        subprocess.run(command, cwd=folder, check=True)

    once(folder, "unpacked", unpack)
    return folder


def their_generator(scratch: Path) -> list[str]:
    """Returns the command of ExecuTorch's generator, without the flags that it shares with ours."""
    (scratch / "templates").mkdir(parents=True, exist_ok=True)
    for name, text in _TEMPLATES.items():
        (scratch / "templates" / name).write_text(text)
    return [sys.executable, "-c", _RUN, str(wheel() / "site"), f"--source-path={scratch}"]


def aten_flags() -> list[str]:
    native = wheel_aten() / "native"
    return [f"--aten-yaml-path={native / 'native_functions.yaml'}", f"--tags-path={native / 'tags.yaml'}"]


def compiler(generated: Path) -> list[str]:
    return ["c++", *compiler_flags(wheel(), generated)]


def compiler_flags(unpacked_wheel: Path, generated: Path) -> list[str]:
    include = unpacked_wheel / "include"
    roots = [f"-isystem{include}", f"-isystem{include / 'executorch/runtime/core/portable_type/c10'}", f"-I{generated}"]
    return ["-std=c++17", "-DC10_USING_CUSTOM_GENERATED_MACROS", *roots]


def runtime_flags() -> list[str]:
    return [str(wheel() / "lib/libexecutorch.so"), f"-Wl,-rpath,{wheel() / 'lib'}"]
