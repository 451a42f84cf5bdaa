"""Generates selected_mobile_ops.h, which tells a selective build of PyTorch which operators and dtypes to keep.

It takes the flags of `tools.lite_interpreter.gen_selected_mobile_ops_header` and of `tools.code_analyzer.gen_oplist`.

example:
  torchgen-lib mobile-ops -p selected_ops.yaml -o build/aten/src/ATen
"""

from __future__ import annotations

import argparse
import os

from torchgen_lib.aten.mobile import selected_header
from torchgen_lib.aten.mobile.load import load_models, load_operator_list
from torchgen_lib.cli.flags import add_flag, add_switch
from torchgen_lib.cli.writing import Generated, write_generated
from torchgen_lib.emit.output import Task, render
from torchgen_lib.support.source_text import read_source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    one_of = parser.add_mutually_exclusive_group(required=True)
    add_flag(one_of, "--yaml-file-path", "-p", metavar="FILE", help="a list of operators; every dtype is kept")
    models_help = "a traced model's operators and dtypes; or @FILE, where FILE has the paths of several"
    add_flag(one_of, "--model-file-list-path", metavar="FILE", help=models_help)
    add_switch(parser, "--allow-include-all-overloads", "let a traced model select all the overloads of an operator")
    other_names = ("-o", "--output-file-path", "--output_file_path")
    add_flag(parser, "--output-dir", *other_names, required=True, metavar="DIR", help="the header's folder")


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    if flags.yaml_file_path is not None:
        kept = load_operator_list(flags.yaml_file_path)
    else:
        kept = load_models(_model_files(flags.model_file_list_path), flags.allow_include_all_overloads)
    files = render([Task(selected_header.NAME, selected_header.header, kept)])
    write_generated(Generated(flags.output_dir, "aten_mobile_ops", files))


def _model_files(argument: str) -> list[str]:
    if argument.startswith("@") and not os.path.exists(argument):
        return read_source(argument.removeprefix("@")).split()
    return [argument]
