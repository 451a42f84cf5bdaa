"""Follows an operator: its overloads, C++ signatures, kernels, formulas, and the files that an edit would touch.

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

from torchgen_lib.aten.layout import SOURCE_FAMILIES, Layout
from torchgen_lib.aten.options import Options, keys_not_asked_for
from torchgen_lib.aten.plan import AtenInputs
from torchgen_lib.aten_autograd.layout import DEFAULT_COUNTS, AutogradLayout
from torchgen_lib.cli.aten_flags import IN_CHECKOUT
from torchgen_lib.cli.installed_torch import aten_folder
from torchgen_lib.cli.library_flags import checked_namespace, files_by_name, stem_of
from torchgen_lib.cli.running import fault_without_location
from torchgen_lib.cli.shard_counts import shard_count, shard_counts
from torchgen_lib.explain.declarations import named, with_structured_forms
from torchgen_lib.explain.operators import aten_report, library_report
from torchgen_lib.explain.report import Report, as_json
from torchgen_lib.explain.text import as_text
from torchgen_lib.library.load import load_library
from torchgen_lib.load.operators import parse_native_yaml
from torchgen_lib.load.version import detect_version
from torchgen_lib.model.dispatch import ATEN_KEYS
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.diagnostics import InputError, did_you_mean

# From ATen's folder: in a wheel, and in a checkout.
_DERIVATIVES = ("../autograd/derivatives.yaml", "../../../tools/autograd/derivatives.yaml")
# The report, the overloads whose code to find, and the operators whose calls are worth noting in C++.
_Subject = tuple[Report, list[NativeFunction], set[str]]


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
    flags.operator = _as_in_yaml(flags.operator)
    in_source = os.path.join(flags.source or "", IN_CHECKOUT)
    aten = flags.aten or (in_source if flags.source and os.path.isdir(in_source) else aten_folder(parser, "--aten"))
    try:
        report, functions, names = (_of_library if flags.ops else _of_aten)(flags, aten, parser)
    except InputError as error:
        raise _with_way_round(error, aten) if aten == in_source else error from None
    if flags.source:
        from torchgen_lib.explain.sources import with_sources  # Only this needs `ast`.

        report = with_sources(report, functions, flags.source, names)
    return json.dumps(as_json(report), indent=2) if flags.format == "json" else as_text(report)


def _as_in_yaml(name: str) -> str:
    """Takes a name as Python spells it too, or as a printed graph does."""
    name = re.sub(r"^(?:torch\.ops\.(\w+)|(aten))\.", r"\1\2::", name)
    name = re.sub(r"^torch\.(linalg|fft|special)\.", r"\1_", name)
    return re.sub(r"^(?:(?:torch\.)?(?:nn\.functional|Tensor)|torch|F)\.", "", name)


def _with_way_round(error: InputError, aten: str) -> InputError:
    """The C++ of a checkout can be searched even if its YAML is too old or too new to be read."""
    last = error.diagnostics[-1]
    if not last.location.file.startswith(aten):
        return error
    help = "if this checkout is of an unsupported version, give --aten the folder of a supported one"
    return InputError(*error.diagnostics[:-1], last._replace(help="; ".join(filter(None, (last.help, help)))))


def _found(query: str, functions: Sequence[NativeFunction]) -> list[NativeFunction]:
    if found := named(functions, query):
        return found
    name = query.rpartition("::")[2]
    if "::" in query and (found := named(functions, name)):
        raise InputError(
            fault_without_location(f"no operator is named '{query}'", f"did you mean '{found[0].namespace}::{name}'?")
        )
    known = {str(f.func.name) if "." in name else f.func.name.name for f in functions}
    raise InputError(fault_without_location(f"no operator is named '{query}'", did_you_mean(name, known - {name})))


def _of_aten(flags: argparse.Namespace, aten: str, parser: argparse.ArgumentParser) -> _Subject:
    if flags.namespace:
        parser.error("--namespace is for a library: give its files with --ops")
    inputs = AtenInputs.under(aten)
    version = detect_version(inputs.templates)
    ignored = keys_not_asked_for((), version)
    keys = tuple(key for key in ATEN_KEYS if key not in ignored)
    counts = shard_counts(flags.shards, (*keys, *SOURCE_FAMILIES, *DEFAULT_COUNTS), parser)
    options = Options(version, keys, ignored, Layout(counts))
    operators = parse_native_yaml(inputs.native_functions, inputs.tags)
    functions = _found(flags.operator, operators.native_functions)
    beside = [path for each in _DERIVATIVES if os.path.isfile(path := os.path.normpath(os.path.join(aten, each)))]
    names = _computing(operators.native_functions)
    report = aten_report(flags.operator, functions, operators, options, flags.derivatives or beside[:1])
    has_formulas = any(overload.nodes for overload in report.overloads)
    files = AutogradLayout({**DEFAULT_COUNTS, **counts}).files_of(functions, has_formulas)
    return report._replace(autograd_files=files), with_structured_forms(functions, operators), names


def _computing(functions: Sequence[NativeFunction]) -> set[str]:
    """The names of the operators that are neither factories nor questions about a tensor."""
    names = {f.func.name.name for f in functions if any(r.type.is_tensor_like for r in f.func.returns)}
    return names - {f.func.name.name for f in functions if f.func.tensor_options}


def _of_library(flags: argparse.Namespace, aten: str, parser: argparse.ArgumentParser) -> _Subject:
    namespace = flags.namespace or flags.operator.rpartition("::")[0] or parser.error("--ops needs --namespace")
    ops = files_by_name([(stem_of(path), path) for path in flags.ops], parser)
    library = load_library(checked_namespace(namespace, parser), ops, flags.derivatives, AtenInputs.under(aten).tags)
    functions = _found(flags.operator, [f for each in library.files.values() for f in each.native_functions])
    shards = shard_count(flags.shards[-1], parser) if flags.shards else 1
    related = [f for each in library.files.values() for f in with_structured_forms(functions, each)]
    return library_report(flags.operator, functions, library, shards, flags.derivatives), related, set()
