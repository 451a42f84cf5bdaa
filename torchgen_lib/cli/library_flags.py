"""The flags that describe an operator library, and the checks on them."""

from __future__ import annotations

import argparse
import os
from collections.abc import Sequence

from torchgen_lib.cli.installed_torch import aten_folder
from torchgen_lib.cli.shard_counts import shard_count
from torchgen_lib.library.input_names import file_names_problem, module_problem, stem_of
from torchgen_lib.library.load import namespace_problem
from torchgen_lib.library.plan import LibraryInputs
from torchgen_lib.library.stable.abi import stable_abi_problem
from torchgen_lib.load.tags import tags_file


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Adds the flags that the commands `library` and `ninja` share."""
    add = parser.add_argument
    add("ops", nargs="+", metavar="OPS.yaml", help="operator files; softclip.yaml gives softclip.h")
    add("--namespace", required=True, metavar="NS", help="the operators' namespace, in schemas and in C++")
    add("--derivatives", action="append", default=[], metavar="FILE", help="a file of formulas; may be repeated")
    add(
        "--header",
        action="append",
        default=[],
        metavar="FILE",
        help="a header with ::kernels, ufuncs or helpers of formulas, included by its base name; may be repeated",
    )
    add(
        "--module",
        metavar="NAME",
        help="the name of the Python module, such as ops or package._ops, and of libNAME.so (default: the namespace)",
    )
    add("--shards", default="1", metavar="N", help="into how many shards each operator file is cut (default: 1)")
    add_stable_abi(parser)
    add("--aten", metavar="DIR", help="ATen's folder, for its tags (default: the installed torch's)")


def add_stable_abi(parser: argparse.ArgumentParser) -> None:
    """Adds the flag `--stable-abi`."""
    parser.add_argument(
        "--stable-abi",
        type=_checked_stable_abi,
        metavar="VERSION",
        help="kernels take torch::stable::Tensor, and run on this version of torch, such as 2.11, and every later one",
    )


def _checked_stable_abi(text: str) -> str:
    problem = stable_abi_problem(text)
    if problem:
        raise argparse.ArgumentTypeError(problem)
    return text


def inputs_from(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> LibraryInputs:
    """Returns the library that the flags of `add_arguments` describe, or exits with a usage error."""
    ops = [(stem_of(path), path) for path in flags.ops]
    headers = [(os.path.basename(path), path) for path in flags.header]
    aten = flags.aten or aten_folder(parser, "--aten")
    return checked_inputs(flags, ops, headers, tags_file(aten), parser)


def checked_inputs(
    flags: argparse.Namespace,
    ops: Sequence[tuple[str, str]],
    headers: Sequence[tuple[str, str]],
    tags: str,
    parser: argparse.ArgumentParser,
) -> LibraryInputs:
    """Returns a library's inputs, or exits with a usage error. `ops` and `headers` have each file's name and path."""
    namespace = checked_namespace(flags.namespace, parser)
    module = flags.module or namespace
    problem = module_problem(module)
    if problem:
        parser.error(f"{problem}; give another name with --module")
    return LibraryInputs(
        namespace=namespace,
        module=module,
        shards=shard_count(flags.shards, parser),
        ops=files_by_name(ops, parser),
        derivatives=flags.derivatives,
        headers=files_by_name(headers, parser),
        tags=tags,
        stable_abi=flags.stable_abi,
    )


def checked_namespace(namespace: str, parser: argparse.ArgumentParser) -> str:
    """Returns the namespace, or exits with a usage error if a library cannot have it."""
    problem = namespace_problem(namespace)
    if problem:
        parser.error(f"--namespace: {problem}")
    return namespace


def files_by_name(files: Sequence[tuple[str, str]], parser: argparse.ArgumentParser) -> dict[str, str]:
    """Returns each file's path by its name, or exits with a usage error if a name cannot be included or is repeated."""
    problem = file_names_problem(files)
    if problem:
        parser.error(problem)
    return dict(files)
