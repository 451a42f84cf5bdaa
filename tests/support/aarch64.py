"""Builds and runs programs for Linux aarch64: Debian's cross compiler, QEMU, and the wheels for that platform."""

import functools
import platform
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from tests.support import debian
from tests.support.trees import ROOT
from tools.launcher.steps import CACHE, digest, once

needs_cross_tools = pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("apt-get"), reason="needs apt-get on x86-64"
)

_PLATFORMS = ("manylinux2014_aarch64", "manylinux_2_25_aarch64", "manylinux_2_28_aarch64")
# PyPI's torch for aarch64 is a CUDA build. No test loads these large libraries.
_UNUSED = ("libtorch_cuda", "libtorch_python", "libtorch_nvshmem", "libnvperf")

_PROCESSOR = """\
processor\t: {}
Features\t: fp asimd evtstrm aes pmull sha1 sha2 crc32
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x1
CPU part\t: 0xd07
CPU revision\t: 0

"""
# Two Cortex-A57s. QEMU would show torch this machine's own files, which make it crash.
_SYSTEM_FILES = {
    "proc/cpuinfo": _PROCESSOR.format(0) + _PROCESSOR.format(1),
    "sys/devices/system/cpu/possible": "0-1\n",
    "sys/devices/system/cpu/present": "0-1\n",
    "sys/devices/system/cpu/cpu0/regs/identification/midr_el1": "0x00000000411fd070\n",
}


@functools.cache
def _tools():
    return debian.unpacked("aarch64-tools", "g++-aarch64-linux-gnu", "qemu-user")


def compiler():
    return [*debian.program(_tools(), "aarch64-linux-gnu-g++"), f"--sysroot={_tools()}"]


def objdump():
    return debian.program(_tools(), "aarch64-linux-gnu-objdump")


def emulator(*library_folders):
    """Returns the command that runs a program. The processor is one of the oldest, with nothing beyond Armv8.0."""
    options = ["-cpu", "cortex-a57", "-L", str(_emulated_root())]
    options += ["-E", f"LD_LIBRARY_PATH={':'.join(map(str, library_folders))}"]
    return [*debian.program(_tools(), "qemu-aarch64"), *options]


def _emulated_root():
    """Returns the folder in which QEMU looks first for each file that a program opens."""
    root = _tools().with_name(f"emulated-{digest(*_SYSTEM_FILES.values())}")

    def fill():
        shutil.copytree(_tools() / "usr/aarch64-linux-gnu/lib", root / "lib", dirs_exist_ok=True)
        for name, text in _SYSTEM_FILES.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)

    once(root, "filled", fill)
    return root


def torch():
    """Returns the folder of the pinned torch. The parts of CUDA that it loads are beside it."""
    requirements = ["third_party/torch/requirements.txt", "tests/support/other_versions/requirements-cuda-runtime.txt"]
    return _site_packages(*requirements) / "torch"


def executorch():
    return _site_packages("third_party/executorch/requirements.txt") / "executorch"


def _site_packages(*requirements):
    """Returns a folder in the launcher's cache with the unpacked wheels of these files."""
    paths = [ROOT / path for path in requirements]
    folder = CACHE / f"aarch64-wheels-{digest(*(path.read_text() for path in paths))}"
    once(folder / "site", "unpacked", lambda: _unpack_wheels(paths, folder / "site"))
    return folder / "site"


def _unpack_wheels(requirements, folder):
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--python-version=3.12"]
    command += [f"--platform={name}" for name in _PLATFORMS]
    command += [f"--requirement={path}" for path in requirements]
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([*command, "--dest", scratch], check=True)
        for wheel in Path(scratch).glob("*.whl"):
            with zipfile.ZipFile(wheel) as archive:
                used = [name for name in archive.namelist() if not Path(name).name.startswith(_UNUSED)]
                archive.extractall(folder, used)
