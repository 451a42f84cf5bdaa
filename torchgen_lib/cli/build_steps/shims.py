"""The build rules' step for AOTInductor's C shims.

It writes each source into `src/`, and the slice of that source's header set into `slices/`. The public headers go into
`include/`.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator, Mapping, Sequence

from torchgen_lib.aten.layout import is_header
from torchgen_lib.aten.shims import outputs
from torchgen_lib.aten.shims.checked_in import abi_changes
from torchgen_lib.aten.shims.model import SHIM_KEYS
from torchgen_lib.aten.shims.plan import ShimOptions, plan_shims
from torchgen_lib.aten.slicing import GeneratedHeaders
from torchgen_lib.cli.build_steps.aten_plan import aten_parser, plan_from_flags
from torchgen_lib.cli.running import exit_status, fault_without_location, warn, write_outputs
from torchgen_lib.cli.shard_counts import shard_counts
from torchgen_lib.emit.output import Task, render
from torchgen_lib.emit.slices import Slice, encode_slice
from torchgen_lib.support.diagnostics import Diagnostic, InputError
from torchgen_lib.support.source_text import read_source

_ABOUT_THE_CHECK = (
    "the rule checks the headers in `aoti_headers`, and cannot update them: "
    "`torchgen-lib aten --update-aoti-c-shim` does, and `aoti_headers = []` turns the check off"
)


def main(argv: Sequence[str]) -> int:
    parser = aten_parser()
    parser.add_argument("--fallback-ops", required=True)
    parser.add_argument("--shim-shards", action="append", default=[])
    parser.add_argument("--checked-in", nargs="*", default=[])
    flags = parser.parse_args(argv)
    return exit_status(lambda: write_outputs(flags.folder, _files(flags, parser)))


def _files(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> dict[str, str]:
    """Returns the text of each of the step's outputs, by its path."""
    aten, options = plan_from_flags(flags, parser)
    counts = shard_counts(flags.shim_shards, SHIM_KEYS, parser)
    plan = plan_shims(aten.operators, flags.fallback_ops, ShimOptions(options.version, counts, always_numbered=True))
    warn(*plan.warnings)
    texts = render(plan.tasks)
    if changes := list(_abi_changes(flags.checked_in, texts)):
        raise InputError(*changes, fault_without_location("the shims' ABI would change", _ABOUT_THE_CHECK))

    aten_headers = GeneratedHeaders(aten.tasks)
    files = {}
    for task in plan.tasks:
        if is_header(task.path):
            files[f"include/{outputs.FOLDER}/{task.path}"] = texts[task.path]
            continue
        # This copy of the header declares only the shard's own shims, so a new shim recompiles one shard.
        own_header = Task(task.content.header, outputs.header, task.content.shims)
        header_set = Slice(None, [own_header, *aten_headers.beyond_core(task.includes)])
        files[f"src/{task.path}"] = texts[task.path]
        files[f"slices/{os.path.splitext(task.path)[0]}.json"] = encode_slice(header_set)
    return files


def _abi_changes(checked_in: Sequence[str], texts: Mapping[str, str]) -> Iterator[Diagnostic]:
    """Compares each generated header with the checked-in one of its name. With no headers, the check is off."""
    if not checked_in:
        return
    paths = {os.path.basename(path): path for path in _files_among(checked_in)}
    for name in filter(is_header, texts):
        if name in paths:
            yield from abi_changes(paths[name], read_source(paths[name]), texts[name])
        else:
            message = f"`aoti_headers` has no {name}, so the ABI of its shims is not checked"
            warn(fault_without_location(message, "add that header to the list", "warning"))


def _files_among(paths: Sequence[str]) -> Iterator[str]:
    """Buck2 gives a target with several files as a folder."""
    for path in paths:
        if os.path.isdir(path):
            yield from (os.path.join(path, name) for name in sorted(os.listdir(path)))
        else:
            yield path
