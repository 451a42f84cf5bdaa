"""A user's CMake project, in a folder whose name needs quoting."""

import json
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from tests.support.libraries import write_files
from tests.support.trees import ROOT

PROGRAMS = Path(sys.executable).parent
TORCH = Path(metadata.distribution("torch").locate_file("torch"))

# A compile that only follows the includes takes a fraction of a second. GNU ld accepts its empty object.
ONLY_INCLUDES = "COPTS -M LINKOPTS -fuse-ld=bfd"


@dataclass
class Project:
    parent: Path
    generator: str = "Ninja"
    package: Path = ROOT / "torchgen_lib"

    @property
    def source(self):
        return self.parent / "my project (é)"

    @property
    def binary(self):
        return self.parent / "its build"

    def write(self, text, files=None, languages="CXX"):
        head = f"cmake_minimum_required(VERSION 3.16)\nproject(mine {languages})\nfind_package(TorchgenLib REQUIRED)\n"
        write_files(self.source, {"CMakeLists.txt": head + text, **(files or {})})

    def edit(self, name, old, new):
        text = (self.source / name).read_text()
        assert old in text
        (self.source / name).write_text(text.replace(old, new))

    def cmake(self, *arguments, succeeds=True):
        """Runs CMake, and returns what it prints."""
        environment = os.environ | {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run([PROGRAMS / "cmake", *arguments], env=environment, capture_output=True, text=True)
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout + done.stderr

    def configure(self, *options, succeeds=True):
        folders = ["-S", self.source, "-B", self.binary, f"-DTorchgenLib_DIR={self.package / 'cmake'}"]
        options = ["-G", self.generator, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *options]
        return self.cmake(*folders, *options, succeeds=succeeds)

    def build(self, *targets):
        """Builds, and returns the names of the sources that were compiled."""
        before = self._objects()
        self.cmake("--build", self.binary, "-j", "1", "--target", *(targets or ["all"]))
        return sorted(path.stem for path, time in self._objects().items() if before.get(path) != time)

    def install(self, *options):
        """Installs, and returns the prefix."""
        prefix = self.parent / "installed"
        self.cmake("--install", self.binary, "--prefix", prefix, *options)
        return prefix

    def compile_commands(self, target):
        """Returns the words of each of a target's compiles, by its source's name."""
        entries = json.loads((self.binary / "compile_commands.json").read_text())
        own = [entry for entry in entries if f"CMakeFiles/{target}.dir/" in entry["command"]]
        return {Path(entry["file"]).name: shlex.split(entry["command"]) for entry in own}

    def link_command(self, target):
        commands = subprocess.check_output([PROGRAMS / "ninja", "-C", self.binary, "-t", "commands", target], text=True)
        return shlex.split(commands.splitlines()[-1])

    def _objects(self):
        return {path: path.stat().st_mtime_ns for path in self.binary.glob("CMakeFiles/*.dir/**/*.o")}


def libtorch_in(folder, version=None):
    """Lays out the installed torch as a LibTorch, which has no Python and no YAML, and returns its folder.

    Given a version, it only claims to be that one, and has no other header.
    """
    libtorch = folder / "libtorch"
    libtorch.mkdir()
    for name in ("lib", "share"):
        (libtorch / name).symlink_to(TORCH / name)
    if version is None:
        (libtorch / "include").symlink_to(TORCH / "include")
        return libtorch
    (libtorch / "include/ATen").mkdir(parents=True)
    numbers = zip(("MAJOR", "MINOR", "PATCH"), version.split("."), strict=True)
    text = "".join(f"#define TORCH_VERSION_{name} {number}\n" for name, number in numbers)
    write_files(libtorch / "include/torch/headeronly", {"version.h": text})
    return libtorch


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
