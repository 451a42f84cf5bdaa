"""Generates the declarations, unboxing wrappers and registration of ExecuTorch kernels.

example:
  torchgen-lib executorch --functions-yaml-path functions.yaml --op-selection-yaml-path float_model.yaml -d gen
"""

from __future__ import annotations

import argparse

from torchgen_lib.aten.plan import AtenInputs
from torchgen_lib.cli import selection_flags
from torchgen_lib.cli.cmake_lists import cmake_list
from torchgen_lib.cli.flags import add_flag, add_switch
from torchgen_lib.cli.installed_torch import aten_folder, package_folder
from torchgen_lib.cli.running import fault_without_location, warn
from torchgen_lib.cli.shard_counts import shard_count
from torchgen_lib.cli.writing import Generated, write_generated
from torchgen_lib.executorch.load import EtFiles
from torchgen_lib.executorch.model import DTYPE_CODES
from torchgen_lib.executorch.outputs.unboxing import Unboxing
from torchgen_lib.executorch.plan import EtOptions, EtPlan
from torchgen_lib.load.operators import parse_native_yaml
from torchgen_lib.load.yaml.values import IDENTIFIER
from torchgen_lib.model.operator import ATEN, OperatorSet

_REGISTER = "register_all_kernels"
_PARTS = ("headers", "sources")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    paths = {
        "--functions-yaml-path": "the operators and their kernels",
        "--fallback-yaml-path": "more of those, for the operators that the first file lacks",
        "--custom-ops-yaml-path": "operators that PyTorch has to be told of too",
        "--aten-yaml-path": "ATen's native_functions.yaml (default: that of --aten)",
        "--tags-path": "ATen's tags.yaml (default: that of --aten)",
    }
    for flag, text in paths.items():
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
    add_flag(parser, "--registration-function", default=_REGISTER, metavar="NAME", help="that function")
    selection = parser.add_argument_group("selective builds; the union of the first two is registered")
    selection_flags.add_arguments(selection)
    add_flag(
        selection, "--dtypes", nargs="+", choices=DTYPE_CODES, default=[], metavar="DTYPE", help="as in Float Long"
    )


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    if flags.source_path:
        warn(
            fault_without_location(
                "--source-path has no effect, since the templates are this generator's own", severity="warning"
            )
        )
    parts = generate(flags, parser)
    generated = [Generated(flags.install_dir, f"executorch_{name}", files) for name, files in parts.items()]
    lists = {}
    if path := flags.output_dependencies:
        lists[path] = cmake_list(path, [name for files in parts.values() for name in files], flags.install_dir)
    write_generated(*([] if flags.dry_run else generated), cmake_lists=lists)


def generate(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> dict[str, dict[str, str]]:
    files = EtFiles(flags.functions_yaml_path, flags.fallback_yaml_path, flags.custom_ops_yaml_path)
    if not any(files) and not flags.use_aten_lib:
        parser.error("give --functions-yaml-path or --custom-ops-yaml-path")
    options = _options(flags, parser)
    aten = _aten(flags, parser) if _needs_aten(flags, options) else OperatorSet((), {}, (), (), ())
    plan = EtPlan(files, aten, options)
    warn(*plan.warnings)
    return {
        name: part() for name, part in zip(_PARTS, (plan.headers, plan.sources), strict=True) if name in flags.generate
    }


def _options(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> EtOptions:
    if not IDENTIFIER.fullmatch(flags.registration_function):
        parser.error(f"--registration-function: '{flags.registration_function}' cannot name a C++ function")
    if flags.registration_function != _REGISTER and not flags.manual_registration:
        parser.error("--registration-function has no effect without --manual-registration")
    return EtOptions(
        Unboxing(flags.use_aten_lib, flags.add_exception_boundary),
        selection_flags.selections_from(flags, parser),
        flags.dtypes,
        flags.registration_function,
        flags.manual_registration,
        shard_count(flags.shards, parser),
    )


def _needs_aten(flags: argparse.Namespace, options: EtOptions) -> bool:
    """Reading ATen's file is most of a run, and custom operators alone can be generated without torch."""
    if flags.functions_yaml_path or flags.fallback_yaml_path or flags.use_aten_lib:
        return True
    names = [name.text for selection in options.selections for name in selection.written]
    is_at_hand = flags.aten or flags.aten_yaml_path or package_folder("torchgen")
    return bool(is_at_hand) and any(name.startswith(f"{ATEN}::") for name in names)


def _aten(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> OperatorSet:
    if flags.aten_yaml_path and flags.tags_path:
        return parse_native_yaml(flags.aten_yaml_path, flags.tags_path)
    inputs = AtenInputs.under(flags.aten or aten_folder(parser, "--aten"))
    return parse_native_yaml(flags.aten_yaml_path or inputs.native_functions, flags.tags_path or inputs.tags)
