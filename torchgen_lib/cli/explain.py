"""Follows an operator: its overloads, Python and C++ signatures, kernels, formulas, and the files that an edit touches.

examples:
  torchgen-lib explain layer_norm --source ~/pytorch
  torchgen-lib explain softclip --ops softclip.yaml --namespace myops --derivatives derivatives.yaml
"""

from __future__ import annotations

import argparse
import json
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.aten.layout import SOURCE_GROUPS, Layout
from torchgen_lib.aten.options import Options, keys_not_asked_for
from torchgen_lib.aten_autograd.layout import DEFAULT_COUNTS, AutogradLayout
from torchgen_lib.aten_autograd.model import returns_tensors
from torchgen_lib.cli.aten_paths import IN_CHECKOUT
from torchgen_lib.cli.installed_torch import aten_folder
from torchgen_lib.cli.library_flags import checked_namespace, files_by_name
from torchgen_lib.cli.running import fault_without_location
from torchgen_lib.cli.shard_counts import shard_count, shard_counts
from torchgen_lib.explain.declarations import named, with_structured_forms
from torchgen_lib.explain.operators import aten_report, library_report
from torchgen_lib.explain.report import Report, as_json
from torchgen_lib.explain.text import as_text
from torchgen_lib.library.input_names import stem_of
from torchgen_lib.library.load import load_library
from torchgen_lib.load.aten_inputs import AtenInputs
from torchgen_lib.load.operators import parse_native_yaml
from torchgen_lib.load.version import detect_version
from torchgen_lib.model.dispatch import ATEN_KEYS
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.diagnostics import InputError, did_you_mean

# Where autograd's folder is, from ATen's: in a wheel, and in a checkout.
_AUTOGRAD_FOLDERS = ("../autograd", "../../../tools/autograd")


class _Explained(NamedTuple):
    """A report from the YAML alone, and what a search of the source needs to complete it."""

    report: Report
    searched: Sequence[NativeFunction]
    """The overloads whose code is searched for."""
    noted_calls: set[str]
    """The names of the operators that the report mentions when a C++ function calls them."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("operator", metavar="OPERATOR", help="add for every form and overload, or add.Tensor for one")
    add("--source", metavar="DIR", help="a checkout, an installed torch or your library: also find the code in it")
    add("--json", action="store_const", dest="format", const="json", help="print JSON; the same as --format json")
    add(
        "--aten",
        metavar="DIR",
        help="ATen's folder (default: that of a checkout in --source, or the installed torch's)",
    )
    add("--shards", nargs="+", default=[], metavar="COUNT", help="the build's shard counts, as for aten or library")
    own = parser.add_argument_group("for a library of your own")
    own.add_argument("--ops", nargs="+", default=[], metavar="FILE", help="its operator files")
    own.add_argument("--namespace", metavar="NS", help="its namespace (default: that in OPERATOR)")
    own.add_argument("--derivatives", action="append", default=[], metavar="FILE", help="may be repeated")


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> str:
    if flags.source and not os.path.isdir(flags.source):
        parser.error(f"--source: {flags.source} is not a folder")
    query = _as_in_yaml(flags.operator)
    aten_in_source = os.path.join(flags.source or "", IN_CHECKOUT)
    if flags.aten:
        aten = flags.aten
    elif flags.source and os.path.isdir(aten_in_source):
        aten = aten_in_source
    else:
        aten = aten_folder(parser, "--aten")

    explain = _explain_in_library if flags.ops else _explain_in_aten
    try:
        explained = explain(query, aten, flags, parser)
    except InputError as error:
        if aten == aten_in_source:
            raise _with_advice_on_version(error, aten) from None
        raise

    report = explained.report
    if flags.source:
        # Only the search needs `ast` and `pyre_extensions`, which are slow to import.
        from torchgen_lib.explain.sources import with_sources

        report = with_sources(report, explained.searched, flags.source, explained.noted_calls)
    if flags.format == "json":
        return json.dumps(as_json(report), indent=2)
    return as_text(report)


def _as_in_yaml(name: str) -> str:
    """Returns an operator's name as the YAML spells it. `name` may also be spelt as in Python or in a printed graph."""
    # `torch.ops.myops.f` becomes `myops::f`, and `aten.add.Tensor` becomes `aten::add.Tensor`.
    name = re.sub(r"^(?:torch\.ops\.(\w+)|(aten))\.", r"\1\2::", name)
    # `torch.linalg.svd` becomes `linalg_svd`.
    name = re.sub(r"^torch\.(linalg|fft|special)\.", r"\1_", name)
    # `torch._C._nn.linear` becomes `linear`.
    name = re.sub(r"^torch\._C\._\w+\.", "", name)
    # `F.relu`, `torch.relu` and `Tensor.relu` become `relu`.
    return re.sub(r"^(?:(?:torch\.)?(?:nn\.functional|Tensor)|torch|F)\.", "", name)


def _with_advice_on_version(error: InputError, aten: str) -> InputError:
    """Returns the error with advice on `--aten` added, if the error is in a checkout's YAML.

    The C++ of a checkout can be searched even if its YAML is too old or too new to be read.
    """
    *earlier, last = error.diagnostics
    if not last.location.file.startswith(aten):
        return error
    help = "if this checkout is of an unsupported version, give --aten the folder of a supported one"
    if last.help:
        help = f"{last.help}; {help}"
    return InputError(*earlier, last._replace(help=help))


def _find_overloads(query: str, functions: Sequence[NativeFunction]) -> list[NativeFunction]:
    """Returns the overloads that the query names, or raises `InputError` with a near name."""
    if overloads := named(functions, query):
        return overloads
    name = query.rpartition("::")[2]
    help: str | None
    if in_other_namespace := named(functions, name):
        help = f"did you mean '{in_other_namespace[0].namespace}::{name}'?"
    else:
        has_overload_name = "." in name
        known = {str(f.func.name) if has_overload_name else f.func.name.name for f in functions}
        help = did_you_mean(name, known - {name})
    raise InputError(fault_without_location(f"no operator is named '{query}'", help))


def _explain_in_aten(query: str, aten: str, flags: argparse.Namespace, parser: argparse.ArgumentParser) -> _Explained:
    if flags.namespace:
        parser.error("--namespace is for a library: give its files with --ops")
    inputs = AtenInputs.under(aten)
    version = detect_version(inputs.templates)
    ignored = keys_not_asked_for((), version)
    keys = tuple(key for key in ATEN_KEYS if key not in ignored)
    counts = shard_counts(flags.shards, (*keys, *SOURCE_GROUPS, *DEFAULT_COUNTS), parser)
    options = Options(version, keys, ignored, Layout(counts))

    operators = parse_native_yaml(inputs.native_functions, inputs.tags)
    functions = _find_overloads(query, operators.native_functions)
    own_derivatives = _autograd_file(aten, "derivatives.yaml")
    derivatives = flags.derivatives or ([own_derivatives] if own_derivatives else [])
    report = aten_report(query, functions, operators, options, derivatives, _autograd_file(aten, "deprecated.yaml"))
    has_formulas = any(overload.nodes for overload in report.overloads)
    autograd_files = AutogradLayout({**DEFAULT_COUNTS, **counts}).files_of(functions, has_formulas)
    return _Explained(
        report._replace(autograd_files=autograd_files),
        searched=with_structured_forms(functions, operators),
        noted_calls=_computing_operators(operators.native_functions),
    )


def _autograd_file(aten: str, name: str) -> str | None:
    """Returns the path of a file in autograd's folder, or None if it is not where PyTorch has it."""
    for folder in _AUTOGRAD_FOLDERS:
        path = os.path.normpath(os.path.join(aten, folder, name))
        if os.path.isfile(path):
            return path
    return None


def _computing_operators(functions: Sequence[NativeFunction]) -> set[str]:
    """Returns the names of the operators that return tensors and are not factories."""
    returning_tensors = {f.func.name.name for f in functions if returns_tensors(f)}
    factories = {f.func.name.name for f in functions if f.func.tensor_options}
    return returning_tensors - factories


def _explain_in_library(
    query: str, aten: str, flags: argparse.Namespace, parser: argparse.ArgumentParser
) -> _Explained:
    namespace = flags.namespace or query.rpartition("::")[0]
    if not namespace:
        parser.error("--ops needs --namespace")
    ops = files_by_name([(stem_of(path), path) for path in flags.ops], parser)
    library = load_library(checked_namespace(namespace, parser), ops, flags.derivatives, AtenInputs.under(aten).tags)

    declared: list[NativeFunction] = []
    for operators in library.files.values():
        declared += operators.native_functions
    functions = _find_overloads(query, declared)
    searched = []
    for operators in library.files.values():
        searched += with_structured_forms(functions, operators)
    shards = shard_count(flags.shards[-1], parser) if flags.shards else 1
    report = library_report(query, functions, library, shards, flags.derivatives)
    return _Explained(report, searched, noted_calls=set())
