"""The step that CMake's `torch_op_library()` runs when it is called. It writes `targets.cmake`."""

from __future__ import annotations

import argparse
import os
import re
import shlex
import sys
from collections.abc import Sequence

from torchgen_lib.building import cuda_architectures
from torchgen_lib.building.attributes import AttributeFault, read_attributes
from torchgen_lib.building.cmake import targets_file
from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.flags import X86_64_FLAGS
from torchgen_lib.building.toolchain import (
    Cuda,
    Toolchain,
    check_target,
    cuda_is_turned_off,
    host_compiler,
    python_includes,
    toolkit_of,
)
from torchgen_lib.building.torch_files import Torch, find_torch, package_folder
from torchgen_lib.building.wheel_metadata import check_requirement
from torchgen_lib.cli.running import PROGRAM, exit_status
from torchgen_lib.support.atomic_files import write_if_changed
from torchgen_lib.support.diagnostics import did_you_mean

_SINGLE_VALUES = ("name", "module", "namespace", "shards", "stable_abi")
_KEYWORD = re.compile(r"[A-Z]+(_[A-Z]+)*")


def main(argv: Sequence[str]) -> int:
    """Writes the file, and returns the exit status."""
    parser = argparse.ArgumentParser(prog=PROGRAM, allow_abbrev=False)
    parser.add_argument("attributes", nargs="+", metavar="KEY=VALUE")
    for flag in ("--keywords", "--source-dir", "--cxx", "--system", "--processor"):
        parser.add_argument(flag, required=True)
    parser.add_argument("--torch")
    parser.add_argument("--nvcc")
    parser.add_argument("--nvcc-flags", default="", help="the project's and the library's, as one text")
    parser.add_argument("--cxx-flags", default="", help="the project's, as one text for a shell")
    parser.add_argument("--sysroot")
    parser.add_argument("--for-wheel", action="store_true")
    parser.add_argument("--hide", action="append", nargs=2, default=[], metavar=("FOLDER", "NAME"))
    parser.add_argument("-d", dest="folder", required=True)
    flags = parser.parse_args(argv)
    try:
        return exit_status(lambda: _write_targets(flags))
    except AttributeFault as fault:
        print(f"{fault.key.upper()}: {fault.problem}", file=sys.stderr)
    except BuildError as error:
        print(error, file=sys.stderr)
    return 1


def _write_targets(flags: argparse.Namespace) -> None:
    table = _table(flags.attributes, flags.source_dir, flags.keywords.split(", "))
    attributes = read_attributes(table, flags.source_dir)
    torch = _torch(flags.torch)
    check_target(flags.system, torch)
    cxx = [flags.cxx, *shlex.split(flags.cxx_flags)]
    if flags.sysroot:
        cxx.append(f"--sysroot={flags.sysroot}")
    toolchain = Toolchain(
        cxx=cxx,
        torch=torch,
        cuda=_toolkit(flags, host_compiler(cxx), torch),
        instruction_sets=X86_64_FLAGS if flags.processor == "x86_64" else {},
        python_includes=python_includes(),
    )
    if flags.for_wheel:
        check_requirement(flags.source_dir, toolchain.torch.version, attributes.stable_abi)
    name, hidden = str(table["name"]), dict(flags.hide) or None
    text = targets_file(name, attributes, toolchain, flags.folder, hidden, is_shipped=flags.for_wheel)
    os.makedirs(flags.folder, exist_ok=True)
    write_if_changed(os.path.join(flags.folder, "targets.cmake"), os.fsencode(text))


def _toolkit(flags: argparse.Namespace, compiler: str, torch: Torch) -> Cuda | None:
    if not flags.nvcc or cuda_is_turned_off():
        return None
    cuda = toolkit_of(flags.nvcc, compiler, torch, is_shipped=flags.for_wheel)
    # `find_package(Torch)` names the architectures in the project's flags.
    if cuda_architectures.are_chosen_by(re.split(r"[\s;:>]+", flags.nvcc_flags)):
        return cuda._replace(architectures=())
    return cuda


def _table(words: Sequence[str], source_dir: str, keywords: Sequence[str]) -> dict[str, object]:
    """Returns the attributes by their keys. A list comes as one `key=value` for each item, or `key=` if empty."""
    single_values: dict[str, object] = {}
    lists: dict[str, list[str]] = {}
    for word in words:
        key, _, value = word.partition("=")
        if key == "shards" and value.isdecimal():
            single_values[key] = int(value)
        elif key in _SINGLE_VALUES:
            single_values[key] = value
        elif not value:
            lists.setdefault(key, [])
        elif _KEYWORD.fullmatch(value) and not os.path.exists(os.path.join(source_dir, value)):
            # CMake takes a misspelt keyword for one more item of the list before it.
            hint = did_you_mean(value, keywords)
            raise AttributeFault(key, f"{value} is neither a file nor a keyword" + (f"; {hint}" if hint else ""))
        else:
            lists.setdefault(key, []).append(value)
    return {**single_values, **lists}


def _torch(given: str | None) -> Torch:
    folder = given or package_folder("torch")
    if folder is None:
        advice = "Install it, call find_package(Torch) first, or set TorchgenLib_TORCH to the folder of a LibTorch."
        raise BuildError(f"{sys.executable} has no torch. {advice}")
    return find_torch(folder)
