"""Generates the declarations, unboxing wrappers and registration of ExecuTorch kernels.

example:
  torchgen-lib executorch --functions-yaml-path functions.yaml --op-selection-yaml-path float_model.yaml -d gen
"""

from __future__ import annotations

import argparse

from torchgen_lib.cli import selection_flags
from torchgen_lib.cli.cmake_lists import cmake_list
from torchgen_lib.cli.flags import add_flag, add_switch
from torchgen_lib.cli.installed_torch import aten_folder
from torchgen_lib.cli.running import fault_without_location, warn
from torchgen_lib.cli.shard_counts import shard_count
from torchgen_lib.cli.writing import Generated, write_generated
from torchgen_lib.emit.output import render
from torchgen_lib.executorch.load import EtFiles
from torchgen_lib.executorch.model import DTYPE_CODES
from torchgen_lib.executorch.plan import DEFAULT_REGISTRATION_FUNCTION, EtOptions, plan_executorch
from torchgen_lib.load.aten_inputs import AtenInputs
from torchgen_lib.load.aten_operators import AtenOperators, LoadedOperators, OperatorsInFile
from torchgen_lib.load.yaml.values import IDENTIFIER
from torchgen_lib.model.operator import ATEN, OperatorSet
from torchgen_lib.support.packages import package_folder

# The values of `--generate`, each with the suffix of the files that it writes.
_SUFFIXES = {"headers": ".h", "sources": ".cpp"}
_PARTS = tuple(_SUFFIXES)
_NO_OPERATORS = LoadedOperators(OperatorSet((), {}, (), (), ()))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    input_files = {
        "--functions-yaml-path": "the operators and their kernels",
        "--fallback-yaml-path": "more of those, for the operators that the first file lacks",
        "--custom-ops-yaml-path": "operators that PyTorch has to be told of too",
        "--aten-yaml-path": "ATen's native_functions.yaml (default: that of --aten)",
        "--tags-path": "ATen's tags.yaml (default: that of --aten)",
    }
    for flag, text in input_files.items():
        add_flag(parser, flag, metavar="FILE", help=text)
    add_flag(parser, "--aten", metavar="DIR", help="ATen's folder (default: the installed torch's)")
    add_flag(parser, "-s", "--source-path", help=argparse.SUPPRESS)
    add_flag(parser, "-d", "--install-dir", default="build/generated", metavar="OUT", help="the output folder")
    add_flag(parser, "-o", "--output-dependencies", metavar="FILE", help="also write the outputs as a CMake list")
    add_flag(parser, "--generate", nargs="+", choices=_PARTS, default=_PARTS, help="default: both")
    add_switch(parser, "--dry-run", "write nothing but that list")
    add_flag(parser, "--shards", default="1", metavar="N", help="the number of registration sources (default: 1)")
    add_switch(parser, "--use-aten-lib", "ATen mode: kernels take at::Tensor, and ATen serves its own operators")
    add_switch(parser, "--add-exception-boundary", "turn a kernel's exception into an error of the runtime")
    add_switch(parser, "--manual-registration", "register the kernels when a function is called, not at start-up")
    add_flag(
        parser, "--registration-function", default=DEFAULT_REGISTRATION_FUNCTION, metavar="NAME", help="that function"
    )
    selection = parser.add_argument_group("selective builds; the union of the first two is registered")
    selection_flags.add_arguments(selection)
    add_flag(
        selection, "--dtypes", nargs="+", choices=DTYPE_CODES, default=[], metavar="DTYPE", help="as in Float Long"
    )


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    if flags.source_path:
        message = "--source-path has no effect, since the templates are this generator's own"
        warn(fault_without_location(message, severity="warning"))
    # Each part owns its files, so that a run with `--generate headers` does not remove the sources.
    parts = []
    paths: list[str] = []
    for part, files in generate(flags, parser).items():
        parts.append(Generated(flags.install_dir, f"executorch_{part}", files))
        paths.extend(files)

    cmake_lists = {}
    if flags.output_dependencies:
        cmake_lists[flags.output_dependencies] = cmake_list(flags.output_dependencies, paths, flags.install_dir)
    if flags.dry_run:
        write_generated(cmake_lists=cmake_lists)
    else:
        write_generated(*parts, cmake_lists=cmake_lists)


def generate(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> dict[str, dict[str, str]]:
    """Returns the files of each part that `--generate` asks for, as texts by their names."""
    files = EtFiles(flags.functions_yaml_path, flags.fallback_yaml_path, flags.custom_ops_yaml_path)
    if not any(files) and not flags.use_aten_lib:
        parser.error("give --functions-yaml-path or --custom-ops-yaml-path")
    options = _options(flags, parser)
    aten = _load_aten(flags, parser) if _needs_aten(flags, options) else _NO_OPERATORS
    plan = plan_executorch(files, aten, options)
    warn(*plan.warnings)

    parts = {}
    for part, suffix in _SUFFIXES.items():
        if part in flags.generate:
            parts[part] = render([task for task in plan.tasks if task.path.endswith(suffix)])
    return parts


def _options(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> EtOptions:
    if not IDENTIFIER.fullmatch(flags.registration_function):
        parser.error(f"--registration-function: '{flags.registration_function}' cannot name a C++ function")
    if flags.registration_function != DEFAULT_REGISTRATION_FUNCTION and not flags.manual_registration:
        parser.error("--registration-function has no effect without --manual-registration")
    return EtOptions(
        aten_mode=flags.use_aten_lib,
        catches_exceptions=flags.add_exception_boundary,
        selections=selection_flags.selections_from(flags, parser),
        dtypes=flags.dtypes,
        manual_registration=flags.manual_registration,
        registration_function=flags.registration_function,
        shards=shard_count(flags.shards, parser),
    )


def _needs_aten(flags: argparse.Namespace, options: EtOptions) -> bool:
    """True if ATen's file has to be read. That needs torch, so it is skipped if it can be."""
    if flags.functions_yaml_path or flags.fallback_yaml_path or flags.use_aten_lib:
        return True
    # A selection's names in `aten` are checked if ATen's file is at hand.
    if not (flags.aten or flags.aten_yaml_path or package_folder("torchgen")):
        return False
    selected_names = [name.text for selection in options.selections for name in selection.written]
    return any(name.startswith(f"{ATEN}::") for name in selected_names)


def _load_aten(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> AtenOperators:
    if flags.aten_yaml_path and flags.tags_path:
        return OperatorsInFile(flags.aten_yaml_path, flags.tags_path)
    inputs = AtenInputs.under(flags.aten or aten_folder(parser, "--aten"))
    return OperatorsInFile(flags.aten_yaml_path or inputs.native_functions, flags.tags_path or inputs.tags)
