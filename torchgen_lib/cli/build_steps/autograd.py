"""The build rules' step for ATen's autograd.

It writes each source into `src/`, and the slice of that source's header set into `slices/`. The public headers go into
`include/`.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Sequence

from torchgen_lib.aten.layout import is_header
from torchgen_lib.aten.slicing import GeneratedHeaders, finished_header, includes_in
from torchgen_lib.aten.umbrellas import NarrowUmbrellas
from torchgen_lib.aten_autograd.layout import DEFAULT_COUNTS, HEADER_FOLDER, AutogradLayout
from torchgen_lib.aten_autograd.load import parse_aten_derivatives
from torchgen_lib.aten_autograd.narrow_headers import narrow_headers
from torchgen_lib.aten_autograd.plan import plan_aten_autograd
from torchgen_lib.cli.build_steps.aten_plan import aten_parser, plan_from_flags
from torchgen_lib.cli.running import exit_status, write_outputs
from torchgen_lib.cli.shard_counts import shard_counts
from torchgen_lib.cpp.used_names import used_names
from torchgen_lib.emit.includes import operator_header
from torchgen_lib.emit.output import AnyTask, Task, render
from torchgen_lib.emit.slices import Slice, encode_slice
from torchgen_lib.load.operators import parse_native_yaml
from torchgen_lib.support.code_template import CodeTemplate

# The templates include hand-written headers, which in turn include these.
_ALWAYS_INCLUDED = [
    *map(operator_header, ["_sparse_compressed_tensor_unsafe", "alias", "empty_like", "resize", "view", "view_copy"]),
    operator_header("zeros"),
    operator_header("resize_as_sparse", "_native"),
]


def main(argv: Sequence[str]) -> int:
    parser = aten_parser()
    for flag in ("--derivatives", "--autograd-templates"):
        parser.add_argument(flag, required=True)
    parser.add_argument("--autograd-shards", action="append", default=[])
    flags = parser.parse_args(argv)
    return exit_status(lambda: write_outputs(flags.folder, _files(flags, parser)))


def _files(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> dict[str, str]:
    """Returns the text of each of the step's outputs, by its path."""
    layout = AutogradLayout(shard_counts(flags.autograd_shards, DEFAULT_COUNTS, parser), always_numbered=True)
    aten, options = plan_from_flags(flags, parser)
    # ATen's plan ignores the kernels of some devices. The derivatives are written for the operators with all of them.
    operators = parse_native_yaml(flags.native_functions, flags.tags)
    derivatives = parse_aten_derivatives(flags.derivatives, operators)
    tasks = plan_aten_autograd(operators.native_functions, derivatives, options.version, layout).tasks
    header_sets = _HeaderSets(
        [task for task in tasks if is_header(task.path)],
        NarrowUmbrellas(GeneratedHeaders(aten.tasks), aten.operators),
        flags,
    )

    files = {}
    for name, text in render(tasks, flags.autograd_templates).items():
        if is_header(name):
            files[f"include/{HEADER_FOLDER}/{name}"] = text
        else:
            files[f"src/{name}"] = text
            files[f"slices/{os.path.splitext(name)[0]}.json"] = encode_slice(header_sets.of_source(text))
    return files


class _HeaderSets:
    """Cuts the header set of each source. Its headers declare only what that source names."""

    def __init__(self, own_headers: Sequence[AnyTask], umbrellas: NarrowUmbrellas, flags: argparse.Namespace) -> None:
        self._own_headers = own_headers
        self._umbrellas = umbrellas
        self._template_dir = flags.autograd_templates
        # The hand-written parts of these headers call operators too. Each template has its header's name.
        templates = [os.path.join(flags.autograd_templates, header.path) for header in own_headers]
        templates.append(os.path.join(flags.templates, "Functions.h"))
        self._hand_written = "\n".join([CodeTemplate.from_file(path).pattern for path in templates])

    def of_source(self, source: str) -> Slice:
        used = used_names(f"{self._hand_written}\n{source}")
        # A set has each of autograd's headers. Otherwise a compile might find the one that came with torch.
        own_texts = render(narrow_headers(self._own_headers, used), self._template_dir)
        includes = _ALWAYS_INCLUDED + includes_in(source)
        headers = []
        for name, text in own_texts.items():
            includes += includes_in(text)
            headers.append(Task(f"{HEADER_FOLDER}/{name}", finished_header, text))
        return Slice(None, headers + self._umbrellas.header_set(used, includes))
