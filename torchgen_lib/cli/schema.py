"""Prints the JSON Schema of an operator file, with which an editor completes and validates one.

example:
  torchgen-lib schema > operators.schema.json
"""

from __future__ import annotations

import argparse
import os

from torchgen_lib.cli.installed_torch import aten_folder
from torchgen_lib.load.json_schema import operator_file_schema
from torchgen_lib.load.tags import parse_tags_yaml


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--aten", metavar="DIR", help="ATen's folder, for its tags (default: the installed torch's)")


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> str:
    aten = flags.aten or aten_folder(parser, "--aten")
    return operator_file_schema(parse_tags_yaml(os.path.join(aten, "native", "tags.yaml")))
