"""Writes a build.ninja that generates, compiles and links a library of your own operators.

example:
  torchgen-lib ninja softclip.yaml --namespace myops --derivatives derivatives.yaml --header softclip_math.h -d build
  ninja -C build && PYTHONPATH=build python -c "import myops"
"""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterable

import torchgen_lib
from torchgen_lib.cli import library_flags
from torchgen_lib.cli.ninja_folder import check_build_folder
from torchgen_lib.cli.ninja_toolchain import find_toolchain
from torchgen_lib.cli.running import warn
from torchgen_lib.cli.writing import Generated, write_generated
from torchgen_lib.library.ninja import Generation, Sources, build_file, with_flag
from torchgen_lib.library.plan import LibraryInputs, plan_library
from torchgen_lib.support.own_templates import TEMPLATE_FOLDER, support_headers

_PACKAGE = os.path.dirname(os.path.abspath(torchgen_lib.__file__))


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
    toolchain = find_toolchain(flags, parser)
    # By default the tags are those of the torch that is built against, which need not be the installed one.
    packaged_aten = os.path.join(os.path.dirname(toolchain.torch), "torchgen", "packaged", "ATen")
    if not flags.aten and os.path.isdir(packaged_aten):
        flags.aten = packaged_aten
    inputs = library_flags.inputs_from(flags, parser)
    sources = _sources(flags)
    generation = _generation(inputs)

    compiled = [*sources.cpp, *sources.cuda]
    for path in (*generation.inputs, *compiled):
        if "|" in path or "\n" in path:
            parser.error(f"{path}: Ninja cannot spell a path with '|' or a line break in it")
    build = build_file(inputs.module, generation, sources, toolchain)
    check_build_folder(flags.install_dir, build, inputs, generation.tasks, compiled)
    files = {"build.ninja": build.text}
    write_generated(Generated(flags.install_dir, "ninja", files, sources=list(inputs.ops.values())))


def _absolute(paths: Iterable[str]) -> list[str]:
    """Returns the paths made absolute, each once. Ninja runs in another folder."""
    return list(dict.fromkeys(os.path.abspath(path) for path in paths))


def _sources(flags: argparse.Namespace) -> Sources:
    for path in (*flags.src, *flags.cuda_src):
        os.stat(path)  # For a missing file, this raises an OSError that names it.
    # The headers' folders come first, since a source's folder may have another header of the same name.
    folders = dict.fromkeys(os.path.dirname(path) for path in _absolute([*flags.header, *flags.src, *flags.cuda_src]))
    return Sources(cpp=_absolute(flags.src), cuda=_absolute(flags.cuda_src), header_folders=list(folders))


def _generation(inputs: LibraryInputs) -> Generation:
    """Returns the step that runs the command `library` on these inputs."""
    ops = _absolute(inputs.ops.values())
    derivatives = _absolute(inputs.derivatives)
    headers = _absolute(inputs.headers.values())
    tags = os.path.abspath(inputs.tags)
    aten = os.path.dirname(os.path.dirname(tags))

    # PYTHONPATH is for a checkout, which is not installed. `python -m` would put the build folder on the path, and
    # then a library named `yaml` would be imported in place of PyYAML.
    command = ["env", f"PYTHONPATH={os.path.dirname(_PACKAGE)}", sys.executable, f"{_PACKAGE}/__main__.py"]
    command += ["library", *ops]
    command += ["--namespace", inputs.namespace, "--module", inputs.module, "--shards", str(inputs.shards)]
    command += with_flag("--derivatives", derivatives)
    command += with_flag("--header", headers)
    command += ["--aten", aten, "-d", "."]
    plan = plan_library(inputs)
    warn(*plan.warnings)
    return Generation(
        command=command,
        inputs=[*ops, *derivatives, *headers, tags, *_generator_files()],
        tasks=plan.tasks,
        support_headers=list(support_headers()),
    )


def _generator_files() -> list[str]:
    """Returns the generator's own modules and templates, so that Ninja generates again when one of them changes."""
    paths: set[str] = set()
    # A checkout has the templates beside the package, and a wheel has them inside it.
    for root in (_PACKAGE, os.path.abspath(TEMPLATE_FOLDER)):
        for folder, _, names in os.walk(root):
            if os.path.basename(folder) != "__pycache__":
                paths.update(os.path.join(folder, name) for name in names)
    return sorted(paths)
