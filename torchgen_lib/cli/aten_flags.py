"""Declares the flags of `aten`, which are those of `torchgen.gen`, and turns them into `Options`."""

from __future__ import annotations

import argparse
import os
from collections.abc import Collection, Iterable, Sequence
from functools import reduce

from torchgen_lib.aten.layout import PARTS, SOURCE_GROUPS, Layout
from torchgen_lib.aten.load import declaration_files
from torchgen_lib.aten.options import Options, keys_not_asked_for
from torchgen_lib.cli import aten_paths, aten_shims, selection_flags
from torchgen_lib.cli.flags import add_flag, add_switch
from torchgen_lib.cli.shard_counts import shard_counts
from torchgen_lib.model.dispatch import ATEN_KEYS, COMPOSITE_KEYS
from torchgen_lib.model.selection import EVERYTHING, Selection
from torchgen_lib.model.versions import TorchVersion
from torchgen_lib.support.diagnostics import did_you_mean

_AOT_OPS = "torch/_native/ops"
_PLATFORMS = ("mps", "xpu", "mtia")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _add_paths(parser.add_argument_group("input and output"))
    _add_backends(parser.add_argument_group("backends"))
    _add_selection(parser.add_argument_group("selective builds"))
    aten_shims.add_arguments(parser.add_argument_group("AOTInductor's C shims"))


def _add_paths(group: argparse._ActionsContainer) -> None:
    shards_help = f"the number of sources for a dispatch key or for {', '.join(SOURCE_GROUPS)}; with no NAME, for each"
    aten_paths.add_arguments(group)
    add_flag(
        group, "--headeronly-install-dir", metavar="DIR", help="where enum_tag.h goes (default: core/ of the output)"
    )
    aot_help = f"the folder with OP/aot.py; empty for none (default: {_AOT_OPS} of the checkout or wheel)"
    add_flag(group, "--native-aot-ops-dir", metavar="DIR", help=aot_help)
    add_switch(group, "--per-operator-headers", "write headers for each operator, in ops/")
    add_flag(group, "--shards", metavar="[NAME=]COUNT", nargs="+", action="extend", default=[], help=shards_help)
    add_flag(group, "--generate", nargs="+", choices=PARTS, default=list(PARTS), help="write only these parts")


def _add_backends(group: argparse._ActionsContainer) -> None:
    for platform in _PLATFORMS:
        add_switch(group, f"--{platform}", f"also generate the {platform.upper()} keys")
    add_switch(group, "--rocm", "include the HIP headers in place of CUDA's")
    add_flag(
        group, "--backend-whitelist", metavar="KEY", nargs="*", help="generate only these keys and the composite ones"
    )
    add_flag(
        group, "--static-dispatch-backend", metavar="KEY", nargs="*", help="call these keys without the dispatcher"
    )


def _add_selection(group: argparse._ActionsContainer) -> None:
    selection_flags.add_arguments(group)
    add_switch(group, "--force-schema-registration", "define the schemas of the other operators all the same")
    add_switch(group, "--skip-dispatcher-op-registration", "register no schema and no backend kernel")


def options_from(flags: argparse.Namespace, version: TorchVersion, parser: argparse.ArgumentParser) -> Options:
    """Returns the options that the flags ask for, except `aot_declarations`. Exits if two flags disagree."""
    platforms = [platform for platform in _PLATFORMS if getattr(flags, platform)]
    if flags.update_aoti_c_shim:  # The headers of these two are checked in too, and need their kernels.
        platforms += ["mps", "xpu"]
    ignored = keys_not_asked_for(platforms, version)
    keys = _generated_keys(flags.backend_whitelist, ignored, parser)
    layout = Layout(shard_counts(flags.shards, (*keys, *SOURCE_GROUPS), parser))
    selection = union_of(selection_flags.selections_from(flags, parser))
    static_backends = checked_keys("--static-dispatch-backend", flags.static_dispatch_backend or (), keys, parser)
    return Options(
        version,
        keys,
        ignored,
        layout,
        per_operator_headers=flags.per_operator_headers,
        selection=selection,
        force_schema_registration=flags.force_schema_registration,
        skip_dispatcher_op_registration=flags.skip_dispatcher_op_registration,
        static_dispatch_backends=static_backends,
        rocm=flags.rocm,
    )


def _generated_keys(
    whitelist: list[str] | None, ignored: Collection[str], parser: argparse.ArgumentParser
) -> tuple[str, ...]:
    """Returns the dispatch keys that get sources. `--backend-whitelist` never removes a composite key."""
    keys = [key for key in ATEN_KEYS if key not in ignored]
    if not whitelist:
        return tuple(keys)
    # PyTorch's mobile build names Vulkan, for which no source is generated.
    for key in checked_keys("--backend-whitelist", whitelist, (*ATEN_KEYS, "Vulkan"), parser):
        if key in ignored:
            parser.error(f"--backend-whitelist: {key} is generated only with --{ATEN_KEYS[key].opt_in}")
    return tuple(key for key in keys if key in whitelist or key in COMPOSITE_KEYS)


def aot_declarations(
    flags: argparse.Namespace, source_path: str, version: TorchVersion, parser: argparse.ArgumentParser
) -> tuple[str, ...]:
    """Returns the `aot.py` files under `--native-aot-ops-dir`, or by default those of the tree that `-s` is in."""
    folder = flags.native_aot_ops_dir
    if folder is None:
        if not version.native_aot_stubs:
            return ()
        return tuple(declaration_files(os.path.join(aten_paths.tree_root(source_path), _AOT_OPS)))
    if not folder:
        return ()
    if not os.path.isdir(folder):
        parser.error(f"--native-aot-ops-dir: {folder} is not a folder")
    paths = tuple(declaration_files(folder))
    if paths and not version.native_aot_stubs:
        parser.error(f"--native-aot-ops-dir: the templates are those of torch {version.name}, which has no stubs")
    return paths


def checked_keys(
    flag: str, keys: Iterable[str], known: Collection[str], parser: argparse.ArgumentParser
) -> tuple[str, ...]:
    """Returns the keys without repeats. Exits with a message about `flag` if one is not in `known`."""
    for key in keys:
        if key in ATEN_KEYS and key not in known:
            parser.error(f"{flag}: {key} is not among the dispatch keys that are generated")
        if key not in known:
            hint = did_you_mean(key, known) or "see docs/aten.md"
            parser.error(f"{flag}: unknown dispatch key '{key}'; {hint}")
    return tuple(dict.fromkeys(keys))


def union_of(selections: Sequence[Selection]) -> Selection:
    """Returns the operators that any of the selections has. With no selection, every operator is selected."""
    if not selections:
        return EVERYTHING
    return reduce(Selection.union, selections)
