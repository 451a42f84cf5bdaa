"""Generates the declarations and registrations of an out-of-tree backend.

example:
  torchgen-lib backend -s toy.yaml --overlay overlay.yaml -o gen --impl-path memory.cpp --impl-path arithmetic.cpp
"""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Mapping

from torchgen_lib.aten.plan import AtenInputs
from torchgen_lib.backend.checks import missing_kernels, name_clashes
from torchgen_lib.backend.load import parse_backend_yaml
from torchgen_lib.backend.model import Backend
from torchgen_lib.backend.plan import BackendOptions, backend_files
from torchgen_lib.cli.flags import add_flag, add_switch
from torchgen_lib.cli.installed_torch import aten_folder
from torchgen_lib.cli.running import warn
from torchgen_lib.cli.shard_counts import shard_count
from torchgen_lib.cli.writing import Generated, write_generated
from torchgen_lib.load.operators import parse_native_yaml
from torchgen_lib.model.operator import OperatorSet
from torchgen_lib.support.diagnostics import Diagnostic, InputError

_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flag(parser, "-s", "--source-yaml", required=True, metavar="YAML", help="the backend's file, or an overlay")
    add_flag(parser, "-o", "--output-dir", required=True, metavar="OUT", help="the folder of the generated files")
    repeated = {
        "--overlay": "a file in the dialect of native_functions.yaml with more of the backend's kernels",
        "--impl-path": "a C++ file with kernels; a kernel that none of them has is a fault",
    }
    for flag, text in repeated.items():
        add_flag(parser, flag, action="append", default=[], metavar="FILE", help=f"{text}; may be repeated")
    add_flag(parser, "--include-prefix", default="", metavar="DIR", help="the path by which OUT is included")
    add_flag(parser, "--shards", default="1", metavar="N", help="into how many files each source is cut (default: 1)")
    add_flag(parser, "--aten", metavar="DIR", help="ATen's folder (default: the installed torch's)")
    add_switch(parser, "--per-operator-headers", "include ATen's headers for each operator, which compiles faster")
    add_switch(parser, "--skip-unknown", "warn of operators that this torch does not have, and leave them out")
    add_flag(parser, "--dry-run", nargs="?", const=True, type=_truth, metavar="BOOL", help="check, but write nothing")


def _truth(word: str) -> bool:
    if word.lower() not in _TRUTHS:
        raise argparse.ArgumentTypeError(f"expected True or False, not '{word}'")
    return _TRUTHS[word.lower()]


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    write(flags, generate(flags, parser), "backend")


def generate(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> dict[str, str]:
    options = options_from(flags, parser)
    backend, operators = load(flags, parser)
    raise_faults([*name_clashes(backend), *(missing_kernels(backend, flags.impl_path, ()) if flags.impl_path else ())])
    return backend_files(backend, operators, options)


def options_from(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> BackendOptions:
    if set(flags.include_prefix) & set('"<>\n\\'):
        parser.error("--include-prefix: an #include cannot spell this path")
    shards = shard_count(flags.shards, parser)
    return BackendOptions(shards, flags.include_prefix, per_operator_headers=flags.per_operator_headers)


def load(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> tuple[Backend, OperatorSet]:
    aten = AtenInputs.under(flags.aten or aten_folder(parser, "--aten"))
    operators = parse_native_yaml(aten.native_functions, aten.tags)
    backend = parse_backend_yaml(flags.source_yaml, operators, overlays=flags.overlay, skip_unknown=flags.skip_unknown)
    warn(*backend.warnings)
    return backend, operators


def raise_faults(faults: Iterable[Diagnostic]) -> None:
    if found := list(faults):
        raise InputError(*found)


def write(flags: argparse.Namespace, files: Mapping[str, str], owner: str) -> None:
    if not flags.dry_run:
        # Two backends can share a folder; the first file is named for its backend.
        owner += f"_{next(iter(files)).removesuffix('.h')}"
        write_generated(Generated(flags.output_dir, owner, files, inputs=flags.impl_path))
