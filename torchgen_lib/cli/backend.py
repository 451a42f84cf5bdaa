"""Generates the declarations and registrations of an out-of-tree backend.

example:
  torchgen-lib backend -s toy.yaml --overlay overlay.yaml -o gen --impl-path memory.cpp --impl-path arithmetic.cpp
"""

from __future__ import annotations

import argparse
from collections.abc import Mapping

from torchgen_lib.backend.load import load_backend
from torchgen_lib.backend.model import Backend
from torchgen_lib.backend.plan import BackendOptions, plan_backend
from torchgen_lib.cli.flags import add_flag, add_switch
from torchgen_lib.cli.installed_torch import aten_folder
from torchgen_lib.cli.running import warn
from torchgen_lib.cli.shard_counts import shard_count
from torchgen_lib.cli.writing import Generated, write_generated
from torchgen_lib.emit.output import render
from torchgen_lib.load.aten_inputs import AtenInputs
from torchgen_lib.load.aten_operators import OperatorsInFile
from torchgen_lib.model.operator import OperatorSet

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": False}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags of `backend`, which `lazy` has too."""
    add_flag(parser, "-s", "--source-yaml", required=True, metavar="YAML", help="the backend's file, or an overlay")
    add_flag(parser, "-o", "--output-dir", required=True, metavar="OUT", help="the folder of the generated files")
    file_lists = {
        "--overlay": "a file in the dialect of native_functions.yaml with more of the backend's kernels",
        "--impl-path": "a C++ file with kernels; a kernel that none of them has is a fault",
    }
    for flag, text in file_lists.items():
        add_flag(parser, flag, action="append", default=[], metavar="FILE", help=f"{text}; may be repeated")
    add_flag(parser, "--include-prefix", default="", metavar="DIR", help="the path by which OUT is included")
    add_flag(parser, "--shards", default="1", metavar="N", help="into how many files each source is cut (default: 1)")
    add_flag(parser, "--aten", metavar="DIR", help="ATen's folder (default: the installed torch's)")
    add_switch(parser, "--per-operator-headers", "include ATen's headers for each operator, which compiles faster")
    add_switch(parser, "--skip-unknown", "warn of operators that this torch does not have, and leave them out")
    add_flag(parser, "--dry-run", nargs="?", const=True, type=_boolean, metavar="BOOL", help="check, but write nothing")


def _boolean(word: str) -> bool:
    """Returns the value of `--dry-run WORD`. torchgen's flag takes a word, so ours accepts one too."""
    if word.lower() not in _BOOLEANS:
        raise argparse.ArgumentTypeError(f"expected True or False, not '{word}'")
    return _BOOLEANS[word.lower()]


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    write(flags, generate(flags, parser))


def generate(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> dict[str, str]:
    """Returns the text of each file, by its name. The first file is the header that declares the kernels."""
    options = options_from(flags, parser)
    backend, operators = load(flags, parser)
    return render(plan_backend(backend, operators, options).tasks)


def options_from(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> BackendOptions:
    if any(character in flags.include_prefix for character in '"<>\n\\'):
        parser.error("--include-prefix: an #include cannot spell this path")
    return BackendOptions(
        shards=shard_count(flags.shards, parser),
        include_prefix=flags.include_prefix,
        per_operator_headers=flags.per_operator_headers,
        impl_paths=flags.impl_path,
    )


def load(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> tuple[Backend, OperatorSet]:
    """Returns the backend and its part of ATen. It reports the warnings now, so later faults do not hide them."""
    inputs = AtenInputs.under(flags.aten or aten_folder(parser, "--aten"))
    aten = OperatorsInFile(inputs.native_functions, inputs.tags)
    backend, operators = load_backend(flags.source_yaml, aten, flags.overlay, flags.skip_unknown)
    warn(*backend.warnings)
    return backend, operators


def write(flags: argparse.Namespace, files: Mapping[str, str]) -> None:
    """Writes the files into the output folder, unless this is a dry run."""
    if flags.dry_run:
        return
    # Two backends can share a folder, so each owns its files under the name of its header.
    header = next(iter(files))
    owner = f"backend_{header.removesuffix('.h')}"
    write_generated(Generated(flags.output_dir, owner, files, inputs=flags.impl_path))
