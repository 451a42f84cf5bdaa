"""Generates the unboxing of PyTorch's lightweight dispatch, in place of `python -m tools.jit.gen_unboxing`.

example:
  torchgen-lib unboxing -s aten/src/ATen -d build/aten/src/ATen --op-registration-allowlist aten::add aten::mm
"""

from __future__ import annotations

import argparse

from torchgen_lib.aten.mobile.unboxing import plan_unboxing
from torchgen_lib.cli import aten_paths, selection_flags
from torchgen_lib.cli.cmake_lists import cmake_lists
from torchgen_lib.cli.flags import add_flag
from torchgen_lib.cli.running import warn
from torchgen_lib.cli.writing import Generated, write_generated
from torchgen_lib.emit.output import render
from torchgen_lib.load.aten_inputs import AtenInputs
from torchgen_lib.load.operator_list import parse_operator_list
from torchgen_lib.load.operators import parse_native_yaml
from torchgen_lib.load.selection import parse_selection_yaml
from torchgen_lib.load.selection_names import check_names
from torchgen_lib.model.selection import EVERYTHING, Selection
from torchgen_lib.support.diagnostics import InputError

_ALLOWLIST = "--op-registration-allowlist"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    aten_paths.add_arguments(parser)
    one_of = parser.add_mutually_exclusive_group()
    add_flag(one_of, _ALLOWLIST, nargs="*", metavar="OP", help="only these operators, as in aten::add or aten::add.out")
    add_flag(one_of, "--op-selection-yaml-path", metavar="FILE", help="only the root operators of this selection")
    list_help = "only the operators in this file, which is CMake's SELECTED_OP_LIST"
    add_flag(one_of, "--TEST-ONLY-op-registration-allowlist-yaml-path", dest="op_list", metavar="FILE", help=list_help)
    selection_flags.add_external(parser)


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    list_path = aten_paths.list_path_from(flags, parser)
    inputs = AtenInputs.under(aten_paths.source_path_from(flags, parser))
    selection = _selection(flags, parser)
    functions = parse_native_yaml(inputs.native_functions, inputs.tags).native_functions
    external = selection_flags.external_from(flags, parser, has_selection=selection is not EVERYTHING)
    about_selection = check_names([selection, *external], functions, has_all_of_aten=True)
    if any(found.severity == "error" for found in about_selection):
        raise InputError(*about_selection)
    warn(*about_selection)

    tasks = plan_unboxing(functions, selection)
    lists = None
    if list_path:
        lists = cmake_lists(list_path, {"": [task.path for task in tasks]}, flags.install_dir)
    if flags.dry_run:
        write_generated(cmake_lists=lists)
    else:
        files = render(tasks, inputs.templates)
        write_generated(Generated(flags.install_dir, "aten_unboxing", files), cmake_lists=lists)


def _selection(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> Selection:
    if flags.op_registration_allowlist:
        return selection_flags.selection_of_flag(_ALLOWLIST, flags.op_registration_allowlist, parser)
    if flags.op_selection_yaml_path:
        return parse_selection_yaml(flags.op_selection_yaml_path)
    if flags.op_list:
        return parse_operator_list(flags.op_list)
    return EVERYTHING
