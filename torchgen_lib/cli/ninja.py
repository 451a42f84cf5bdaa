"""Writes a build.ninja that generates, compiles and links a library of your own operators.

example:
  torchgen-lib ninja softclip.yaml --namespace myops --derivatives derivatives.yaml --header softclip_math.h -d build
  ninja -C build && PYTHONPATH=build python -c "import myops"
"""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from torchgen_lib.building.attributes import AttributeFault, Attributes
from torchgen_lib.building.cuda_checks import check_cuda
from torchgen_lib.building.describe import describe_build
from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.ninja import build_file
from torchgen_lib.building.toolchain import find_toolchain, why_no_cuda
from torchgen_lib.building.torch_files import Torch, find_torch, package_folder
from torchgen_lib.cli import library_flags
from torchgen_lib.cli.ninja_folder import check_build_folder, linked_libraries
from torchgen_lib.cli.running import fault_without_location, warn
from torchgen_lib.cli.writing import Generated, write_generated

# The flags of the attributes that can be checked only once torch is found.
_FLAGS = {"stable_abi": "--stable-abi", "glue_torches": "--glue-torch"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def add_repeated(flag: str, metavar: str, help: str) -> None:
        parser.add_argument(flag, action="append", default=[], metavar=metavar, help=f"{help}; may be repeated")

    library_flags.add_arguments(parser)
    add_repeated("--src", "FILE", "a C++ file with kernels")
    add_repeated("--cuda-src", "FILE", "a .cu or C++ file with CUDA kernels")
    add_repeated("--cxx-flag", "FLAG", "one word for the C++ compiler, as in --cxx-flag=-g")
    add_repeated("--nvcc-flag", "FLAG", "one word for nvcc, as in --nvcc-flag=-lineinfo")
    add_repeated("--link-flag", "FLAG", "one word for the linker")
    add_repeated("--glue-src", "FILE", "with --stable-abi, a C++ file that uses ATen, such as a batch rule")
    add_repeated("--glue-torch", "TORCH", "with --stable-abi, a folder or torch==VERSION to build glue for")
    parser.add_argument("--no-glue", action="store_true", help="with --stable-abi, build no glue even for --torch")
    parser.add_argument("--torch", metavar="DIR", help="the folder with torch's include and lib (default: installed)")
    parser.add_argument("-d", "--install-dir", required=True, metavar="BUILD", help="the folder of the build")


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    try:
        _write_build(flags, parser)
    except AttributeFault as fault:
        parser.error(f"{_FLAGS[fault.key]}: {fault.problem}")
    except BuildError as error:
        parser.error(str(error))


def _write_build(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    torch = _torch(flags)
    # By default the tags are those of the torch that is built against, which need not be the installed one.
    flags.aten = flags.aten or torch.aten
    attributes = _attributes(flags, parser)
    toolchain = find_toolchain(torch._replace(aten=flags.aten))
    if toolchain.cuda is None and attributes.cuda_srcs:
        warn(fault_without_location(f"{why_no_cuda(toolchain)}; CUDA is left out", severity="warning"))

    build = describe_build(attributes, toolchain)
    check_cuda(build, toolchain, is_shipped=False)
    warn(*build.generation.plan.warnings)
    file = build_file(build, toolchain)
    check_build_folder(flags.install_dir, file, build.generation, attributes.code_files)
    dropped = [path for path in linked_libraries(flags.install_dir) if path not in build.installed_files]
    write_generated(Generated(flags.install_dir, "ninja", {"build.ninja": file.text}, sources=attributes.ops))
    # The module loads whichever CUDA half and glue it finds, and nothing would bring these up to date.
    for path in dropped:
        Path(flags.install_dir, path).unlink(missing_ok=True)


def _torch(flags: argparse.Namespace) -> Torch:
    folder = flags.torch or package_folder("torch")
    if not folder:
        raise BuildError("torch is not installed: give its folder with --torch")
    return find_torch(folder)


def _attributes(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> Attributes:
    inputs = library_flags.inputs_from(flags, parser)
    for path in (*flags.src, *flags.cuda_src, *flags.glue_src):
        os.stat(path)  # For a missing file, this raises an OSError that names it.
    if (flags.glue_src or flags.glue_torch or flags.no_glue) and not inputs.stable_abi:
        parser.error("only a library with --stable-abi has glue")
    if flags.no_glue and flags.glue_torch:
        parser.error("--no-glue contradicts --glue-torch")
    return Attributes(
        module=inputs.module,
        namespace=inputs.namespace,
        ops=list(inputs.ops.values()),
        derivatives=inputs.derivatives,
        hdrs=list(inputs.headers.values()),
        shards=inputs.shards,
        srcs=flags.src,
        cuda_srcs=flags.cuda_src,
        copts=flags.cxx_flag,
        nvcc_opts=flags.nvcc_flag,
        linkopts=flags.link_flag,
        stable_abi=inputs.stable_abi,
        glue_srcs=flags.glue_src,
        glue_torches=[] if flags.no_glue else flags.glue_torch or None,
    )
