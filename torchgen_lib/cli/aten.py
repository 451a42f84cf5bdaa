"""Generates ATen's headers and sources from native_functions.yaml.

example:
  torchgen-lib aten -s aten/src/ATen -d build/aten/src/ATen --per-operator-headers --shards CPU=8
"""

from __future__ import annotations

import argparse
import importlib.util
import os

from torchgen_lib.cli.shard_counts import shard_counts
from torchgen_lib.plan.aten import AtenInputs, plan_aten
from torchgen_lib.plan.layout import SOURCE_FAMILIES, Layout, keys_of_platforms
from torchgen_lib.plan.render import render
from torchgen_lib.support.file_manager import FileManager

_IN_CHECKOUT = "aten/src/ATen"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-s",
        "--source-path",
        "--aten",
        metavar="DIR",
        help=f"the folder with native/ and templates/ (default: {_IN_CHECKOUT}, or else the installed torch's)",
    )
    parser.add_argument(
        "-d",
        "--install-dir",
        "--install_dir",
        metavar="DIR",
        default=f"build/{_IN_CHECKOUT}",
        help="the output folder (default: %(default)s)",
    )
    parser.add_argument("--per-operator-headers", action="store_true", help="write headers for each operator in ops/")
    parser.add_argument(
        "--shards",
        metavar="[NAME=]COUNT",
        nargs="+",
        action="extend",
        default=[],
        help=f"the number of sources for a dispatch key or for {', '.join(SOURCE_FAMILIES)}; without NAME, for each",
    )


def run(options: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    if not options.per_operator_headers:
        parser.error("aggregated headers are not supported: pass --per-operator-headers")
    keys = keys_of_platforms(())
    layout = Layout(keys, shard_counts(options.shards, (*keys, *SOURCE_FAMILIES), parser))
    inputs = AtenInputs.under(options.source_path or _default_source_path(parser))
    plan = plan_aten(inputs, layout)
    # All is rendered first, so that a fault in a template leaves the folder as it was.
    files = render([*plan.headers.tasks, *plan.sources], inputs.templates)
    with FileManager(options.install_dir, owner="aten") as manager:
        manager.write_all(files)


def _default_source_path(parser: argparse.ArgumentParser) -> str:
    if os.path.isdir(_IN_CHECKOUT):
        return _IN_CHECKOUT
    package = importlib.util.find_spec("torchgen")  # Finds it without importing it.
    if package is None or not package.submodule_search_locations:
        parser.error("torch is not installed: give ATen's folder with -s")
    return os.path.join(package.submodule_search_locations[0], "packaged", "ATen")
