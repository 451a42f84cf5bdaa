"""The steps that the build rules run. They are private to the rules.

`plan` and `plan-library` read the YAML and write slices; `source` and `headers` write that part of each slice they are
given.
"""

from __future__ import annotations

import argparse
import importlib
import sys
from collections.abc import Sequence
from typing import Literal

from torchgen_lib.cli.running import PROGRAM, exit_status, write_outputs

# The steps that have flags of their own, by their modules.
_OTHER_STEPS = {
    "plan-library": "library_plan",
    "autograd": "autograd",
    "header-subset": "header_subset",
    "backend-files": "backend",
    "executorch": "executorch",
    "executorch-check": "executorch_check",
}


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    if argv and argv[0] in _OTHER_STEPS:
        return int(importlib.import_module(f"{__package__}.{_OTHER_STEPS[argv[0]]}").main(argv[1:]))
    parser = argparse.ArgumentParser(prog=PROGRAM, allow_abbrev=False)
    parser.add_argument("step", choices=("plan", "source", "headers"))
    parser.add_argument("slices", nargs="*")
    parser.add_argument("--templates", default="")
    parser.add_argument("--native-functions")
    parser.add_argument("--tags")
    for flag in ("--shards", "--ufunc", "--selection", "--static-dispatch-backend"):
        parser.add_argument(flag, action="append", default=[])
    for flag in ("--force-schema-registration", "--skip-dispatcher-op-registration"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--native-aot-ops", nargs="*")
    parser.add_argument("-o", "-d", dest="outputs", nargs="+", required=True)
    options = parser.parse_args(argv)
    if options.step != "plan":
        return exit_status(lambda: _write_parts(options.slices, options.step, options.templates, options.outputs))

    from torchgen_lib.cli.build_steps.aten_plan import plan_slices  # Only this step needs PyYAML.

    return exit_status(lambda: write_outputs(options.outputs[0], plan_slices(options, parser)))


def _write_parts(
    slice_paths: Sequence[str], part: Literal["source", "headers"], template_dir: str, outputs: Sequence[str]
) -> None:
    for slice_path, output in zip(slice_paths, outputs, strict=True):
        _write_part(slice_path, part, template_dir, output)


def _write_part(slice_path: str, part: Literal["source", "headers"], template_dir: str, output: str) -> None:
    from torchgen_lib.emit.output import render  # The other steps need no emitter.
    from torchgen_lib.emit.slices import decode_slice

    with open(slice_path, "rb") as file:
        tasks = decode_slice(file.read(), part)
    files = render(tasks, template_dir)
    if part == "source":
        write_outputs(".", {output: "".join(files.values())})
    else:
        write_outputs(output, files)
