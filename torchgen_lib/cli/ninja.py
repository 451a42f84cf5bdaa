"""Writes a build.ninja that generates, compiles and links a library of your own operators.

example:
  torchgen-lib ninja softclip.yaml --namespace myops --derivatives derivatives.yaml --header softclip_math.h -d build
  ninja -C build && PYTHONPATH=build python -c "import myops"
"""

from __future__ import annotations

import argparse
import os

from torchgen_lib.building.attributes import Attributes
from torchgen_lib.building.describe import describe_build
from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.ninja import build_file
from torchgen_lib.building.toolchain import NO_NVCC, find_toolchain
from torchgen_lib.building.torch_files import Torch, find_torch, package_folder
from torchgen_lib.cli import library_flags
from torchgen_lib.cli.ninja_folder import check_build_folder
from torchgen_lib.cli.running import fault_without_location, warn
from torchgen_lib.cli.writing import Generated, write_generated


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def add_repeated(flag: str, metavar: str, help: str) -> None:
        parser.add_argument(flag, action="append", default=[], metavar=metavar, help=f"{help}; may be repeated")

    library_flags.add_arguments(parser)
    add_repeated("--src", "FILE", "a C++ file with kernels")
    add_repeated("--cuda-src", "FILE", "a .cu or C++ file with CUDA kernels")
    add_repeated("--cxx-flag", "FLAG", "one word for the C++ compiler, as in --cxx-flag=-g")
    add_repeated("--nvcc-flag", "FLAG", "one word for nvcc, as in --nvcc-flag=-arch=sm_90")
    add_repeated("--link-flag", "FLAG", "one word for the linker")
    parser.add_argument("--torch", metavar="DIR", help="the folder with torch's include and lib (default: installed)")
    parser.add_argument("-d", "--install-dir", required=True, metavar="BUILD", help="the folder of the build")


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    try:
        _write_build(flags, parser)
    except BuildError as error:
        parser.error(str(error))


def _write_build(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    torch = _torch(flags)
    # By default the tags are those of the torch that is built against, which need not be the installed one.
    flags.aten = flags.aten or torch.aten
    attributes = _attributes(flags, parser)
    toolchain = find_toolchain(torch._replace(aten=flags.aten))
    if toolchain.cuda is None and attributes.cuda_srcs:
        warn(fault_without_location(f"{NO_NVCC}; CUDA is left out", severity="warning"))

    build = describe_build(attributes, toolchain)
    warn(*build.generation.plan.warnings)
    file = build_file(build, toolchain)
    check_build_folder(flags.install_dir, file, build.generation, [*attributes.srcs, *attributes.cuda_srcs])
    write_generated(Generated(flags.install_dir, "ninja", {"build.ninja": file.text}, sources=attributes.ops))


def _torch(flags: argparse.Namespace) -> Torch:
    folder = flags.torch or package_folder("torch")
    if not folder:
        raise BuildError("torch is not installed: give its folder with --torch")
    return find_torch(folder)


def _attributes(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> Attributes:
    inputs = library_flags.inputs_from(flags, parser)
    for path in (*flags.src, *flags.cuda_src):
        os.stat(path)  # For a missing file, this raises an OSError that names it.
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
    )
