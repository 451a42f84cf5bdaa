"""Writes a build.ninja that generates, compiles and links a library of your own operators.

example:
  torchgen-lib ninja softclip.yaml --namespace myops --derivatives derivatives.yaml --header softclip_math.h -d build
  ninja -C build && PYTHONPATH=build python -c "import myops"
"""

from __future__ import annotations

import argparse
import glob
import os
import platform
import shlex
import shutil
import sys

import torchgen_lib
from torchgen_lib.cli import library_flags
from torchgen_lib.cli.installed_torch import package_folder
from torchgen_lib.cli.ninja_folder import check_build_folder
from torchgen_lib.cli.running import fault_without_location, warn
from torchgen_lib.cli.writing import Generated, write_generated
from torchgen_lib.library.ninja import X86_64_FLAGS, Cuda, Generation, Sources, Toolchain, build_file
from torchgen_lib.library.plan import LibraryInputs, plan_library
from torchgen_lib.support.own_templates import TEMPLATE_FOLDER, support_headers

_PACKAGE = os.path.dirname(os.path.abspath(torchgen_lib.__file__))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    library_flags.add_arguments(parser)
    repeated = {
        "--src": ("FILE", "a C++ file with kernels"),
        "--cuda-src": ("FILE", "a .cu or C++ file with CUDA kernels"),
        "--cxx-flag": ("FLAG", "one word for the C++ compiler, as in --cxx-flag=-g"),
        "--nvcc-flag": ("FLAG", "one word for nvcc, as in --nvcc-flag=-arch=sm_90"),
        "--link-flag": ("FLAG", "one word for the linker"),
    }
    for flag, (metavar, text) in repeated.items():
        parser.add_argument(flag, action="append", default=[], metavar=metavar, help=f"{text}; may be repeated")
    parser.add_argument("--torch", metavar="DIR", help="the folder with torch's include and lib (default: installed)")
    parser.add_argument("-d", "--install-dir", required=True, metavar="BUILD", help="the folder of the build")


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    toolchain = _toolchain(flags, parser)
    packaged = os.path.join(os.path.dirname(toolchain.torch), "torchgen", "packaged", "ATen")
    flags.aten = flags.aten or (packaged if os.path.isdir(packaged) else None)
    inputs = library_flags.inputs_from(flags, parser)
    for path in (*flags.src, *flags.cuda_src):
        os.stat(path)  # A missing file is an OSError that names it.
    folders = sorted({os.path.dirname(path) for path in _absolute([*flags.header, *flags.src, *flags.cuda_src])})
    sources = Sources(_absolute(flags.src), _absolute(flags.cuda_src), folders)
    generation = _generation(inputs)
    for path in (*generation.inputs, *sources.cpp, *sources.cuda):
        if "|" in path or "\n" in path:
            parser.error(f"{path}: Ninja cannot spell a path with '|' or a line break in it")
    build = build_file(inputs.module, generation, sources, toolchain)
    check_build_folder(flags.install_dir, build, inputs, generation.tasks, [*sources.cpp, *sources.cuda])
    files = {"build.ninja": build.text}
    write_generated(Generated(flags.install_dir, "ninja", files, sources=list(inputs.ops.values())))


def _absolute(paths: list[str]) -> list[str]:
    return list(dict.fromkeys(map(os.path.abspath, paths)))


def _generation(inputs: LibraryInputs) -> Generation:
    ops, headers = _absolute(list(inputs.ops.values())), _absolute(list(inputs.headers.values()))
    derivatives, tags = _absolute(list(inputs.derivatives)), os.path.abspath(inputs.tags)
    # The path serves a checkout, which is not installed. With -m, a library named `yaml` would be imported for PyYAML.
    command = ["env", f"PYTHONPATH={os.path.dirname(_PACKAGE)}", sys.executable, f"{_PACKAGE}/__main__.py"]
    command += ["library", *ops]
    command += ["--namespace", inputs.namespace, "--module", inputs.module, "--shards", str(inputs.shards)]
    command += [word for path in derivatives for word in ("--derivatives", path)]
    command += [word for path in headers for word in ("--header", path)]
    command += ["--aten", os.path.dirname(os.path.dirname(tags)), "-d", "."]
    read = [*ops, *derivatives, *headers, tags, *_generator_files()]
    return Generation(command, read, plan_library(inputs).tasks, list(support_headers()))


def _generator_files() -> list[str]:
    """Returns the generator's own modules and templates, so that Ninja generates again when one of them changes."""
    paths: set[str] = set()
    for root in (_PACKAGE, os.path.abspath(TEMPLATE_FOLDER)):
        for folder, _, names in os.walk(root):
            if os.path.basename(folder) != "__pycache__":
                paths.update(os.path.join(folder, name) for name in names)
    return sorted(paths)


def _toolchain(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> Toolchain:
    torch = (
        flags.torch or package_folder("torch") or parser.error("torch is not installed: give its folder with --torch")
    )
    torch = os.path.abspath(torch)
    if not os.path.isfile(os.path.join(torch, "lib", "libtorch_cpu.so")):
        parser.error(f"{torch} has no lib/libtorch_cpu.so: --torch takes the folder of the torch package")
    cxx = shlex.split(os.environ.get("CXX") or "c++")
    capabilities = X86_64_FLAGS if platform.machine() == "x86_64" else {}
    cuda = _cuda(torch, flags.nvcc_flag)
    if cuda is None and flags.cuda_src:
        warn(
            fault_without_location(
                "no nvcc under $CUDA_HOME, on PATH or in /usr/local/cuda; CUDA is left out", severity="warning"
            )
        )
    return Toolchain(cxx, torch, capabilities, flags.cxx_flag, flags.link_flag, cuda)


def _cuda(torch: str, nvcc_flags: list[str]) -> Cuda | None:
    on_path = shutil.which("nvcc")
    home = os.path.dirname(os.path.dirname(os.path.realpath(on_path))) if on_path else "/usr/local/cuda"
    home = os.path.abspath(os.environ.get("CUDA_HOME") or home)
    nvcc = os.path.join(home, "bin", "nvcc")
    if not os.path.isfile(nvcc):
        return None
    # torch's headers include cuBLAS's, which a small toolkit lacks, and which a CUDA build of torch installs.
    wheels = sorted(glob.glob(os.path.join(glob.escape(os.path.dirname(torch)), "nvidia", "*", "include")))
    links = os.path.isfile(os.path.join(torch, "lib", "libtorch_cuda.so"))
    libraries = ["-ltorch_cuda", "-lc10_cuda", f"-L{home}/lib64", f"-L{home}/lib", "-lcudart"] if links else []
    return Cuda(nvcc, [f"{home}/include", f"{home}/include/cccl", *wheels], libraries, nvcc_flags)
