"""Runs ATen's plan step for the build rules: it reads the YAML and writes the slices.

A rule has to declare its outputs before the YAML is read, so this step also checks that they fit the YAML.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Collection, Iterable, Iterator, Sequence

from torchgen_lib.aten.layout import HEADERS, SOURCE_GROUPS, Layout
from torchgen_lib.aten.load import declaration_files
from torchgen_lib.aten.options import Options
from torchgen_lib.aten.plan import AtenInputs, AtenPlan, plan_aten
from torchgen_lib.aten.slicing import cut_into_slices
from torchgen_lib.cli.aten_flags import checked_keys, union_of
from torchgen_lib.cli.running import PROGRAM, exit_status, warn, write_outputs
from torchgen_lib.cli.shard_counts import shard_counts
from torchgen_lib.emit.slices import encode_slice
from torchgen_lib.load.selection import parse_selection_yaml
from torchgen_lib.load.version import detect_version
from torchgen_lib.model.dispatch import ATEN_KEYS
from torchgen_lib.model.operator import OperatorSet, fault_at
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location
from torchgen_lib.support.parallel import parallel_map


def main(argv: Sequence[str]) -> int:
    parser = aten_parser()
    flags = parser.parse_args(argv)
    return exit_status(lambda: _write_slices(flags, parser))


def aten_parser() -> argparse.ArgumentParser:
    """Returns the parser of this step. The steps that cut header sets out of ATen's plan take the same flags."""
    parser = argparse.ArgumentParser(prog=PROGRAM, allow_abbrev=False)
    parser.add_argument("--templates", default="")
    parser.add_argument("--native-functions")
    parser.add_argument("--tags")
    for flag in ("--shards", "--ufunc", "--selection", "--static-dispatch-backend"):
        parser.add_argument(flag, action="append", default=[])
    for flag in ("--force-schema-registration", "--skip-dispatcher-op-registration"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--native-aot-ops", nargs="*")
    parser.add_argument("-o", "-d", dest="folder", required=True)
    return parser


def plan_from_flags(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> tuple[AtenPlan, Options]:
    options = _options(flags, parser)
    return plan_aten(AtenInputs(flags.native_functions, flags.tags, flags.templates), options), options


def _write_slices(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    plan, options = plan_from_flags(flags, parser)
    warn(*plan.warnings)
    faults = [
        *_undeclared_keys(plan.operators, options.dispatch_keys),
        *_mismatched_ufuncs(plan.operators, flags.ufunc, flags.native_functions),
        *_mismatched_stubs(plan.operators, options, flags),
    ]
    if faults:
        raise InputError(*faults)
    slices = cut_into_slices(plan.tasks, options.layout, flags.templates)

    def write_slice(name: str) -> None:
        write_outputs(flags.folder, {f"{name}.json": encode_slice(slices[name])})

    parallel_map(write_slice, list(slices))


def _options(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> Options:
    counts = shard_counts(flags.shards, (*ATEN_KEYS, *SOURCE_GROUPS, HEADERS), parser)
    # The rule gives a shard count for each key that it wants.
    keys = tuple(key for key in ATEN_KEYS if key in counts)
    ignored_keys = tuple(key.name for key in ATEN_KEYS.values() if key.opt_in and key.name not in keys)
    selections = [parse_selection_yaml(path) for path in flags.selection]
    return Options(
        detect_version(flags.templates),
        keys,
        ignored_keys,
        Layout(counts, always_numbered=True),
        selection=union_of(selections),
        force_schema_registration=flags.force_schema_registration,
        skip_dispatcher_op_registration=flags.skip_dispatcher_op_registration,
        static_dispatch_backends=checked_keys("static_dispatch_backends", flags.static_dispatch_backend, keys, parser),
        aot_declarations=_aot_declarations(flags.native_aot_ops or ()),
    )


def _aot_declarations(paths: Iterable[str]) -> tuple[str, ...]:
    """Returns the `aot.py` files. Each path is one such file, or a folder of them."""
    files = []
    for path in paths:
        if os.path.isdir(path):
            files += declaration_files(path)
        else:
            files.append(path)
    return tuple(files)


def _mismatched_stubs(operators: OperatorSet, options: Options, flags: argparse.Namespace) -> Iterator[Diagnostic]:
    """Yields a fault if `native_aot_ops` does not fit the version. A rule cannot find those files by itself."""
    version = options.version
    place = Location(flags.native_functions, 0)
    if options.aot_declarations and not version.native_aot_stubs:
        message = f"the templates are those of torch {version.name}, which has no NativeAotStubs"
        yield Diagnostic(place, message, "remove the attribute `native_aot_ops`")
    if version.native_aot_stubs and flags.native_aot_ops is None and "CUDA" in operators.backend_indices:
        message = f"torch {version.name} declares stubs in torch/_native/ops, and the rule is not given them"
        help = 'set `native_aot_ops` to `glob(["torch/_native/ops/*/aot.py"])` of the checkout, or to `[]` for none'
        yield Diagnostic(place, message, help)


def _undeclared_keys(operators: OperatorSet, declared: Collection[str]) -> Iterator[Diagnostic]:
    for key, backend in operators.backend_indices.items():
        if key not in declared:
            f = next(f for f in operators.native_functions if f.func.name in backend.index)
            message = f"'{f.func.name}' has a {key} kernel, but the rule declares no sources for {key}"
            yield fault_at(f, message, f'add "{key}" to the attribute `dispatch_keys`')


def _mismatched_ufuncs(operators: OperatorSet, declared: Collection[str], path: str) -> Iterator[Diagnostic]:
    found = {f.func.name.name: f for f in operators.native_functions if f.ufunc_inner_loop}
    for name, f in found.items():
        if name not in declared:
            message = f"'{f.func.name}' is a ufunc, but the rule declares no sources for it"
            yield fault_at(f, message, f'add "{name}" to the attribute `ufuncs`')
    for name in declared:
        if name not in found:
            message = f"no operator named '{name}' has `ufunc_inner_loop`"
            yield Diagnostic(Location(path), message, f'remove "{name}" from the attribute `ufuncs`')
