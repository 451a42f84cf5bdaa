"""The steps that the build rules run. They are private to the rules.

`plan` reads the YAML and writes slices; `source` and `headers` write that part of each slice they are given.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Sequence

from torchgen_lib.cli.running import PROGRAM, exit_status
from torchgen_lib.plan.render import render
from torchgen_lib.plan.slice_format import decode_slice
from torchgen_lib.support.atomic_files import write_plainly


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog=PROGRAM, allow_abbrev=False)
    parser.add_argument("step", choices=("plan", "source", "headers"))
    parser.add_argument("slices", nargs="*")
    parser.add_argument("--templates", required=True)
    parser.add_argument("--native-functions")
    parser.add_argument("--tags")
    for flag in ("--shards", "--ufunc", "--selection", "--static-dispatch-backend"):
        parser.add_argument(flag, action="append", default=[])
    for flag in ("--force-schema-registration", "--skip-dispatcher-op-registration"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("-o", "-d", dest="outputs", nargs="+", required=True)
    options = parser.parse_args(argv)
    if options.step != "plan":
        return exit_status(lambda: _write_parts(options.slices, options.step, options.templates, options.outputs))

    from torchgen_lib.cli.build_plan import plan_slices  # Only this step needs PyYAML.

    return exit_status(lambda: _write_outputs(options.outputs[0], plan_slices(options, parser)))


def _write_parts(slice_paths: Sequence[str], part: str, template_dir: str, outputs: Sequence[str]) -> None:
    for slice_path, output in zip(slice_paths, outputs, strict=True):
        _write_part(slice_path, part, template_dir, output)


def _write_part(slice_path: str, part: str, template_dir: str, output: str) -> None:
    with open(slice_path, "rb") as file:
        tasks, version = decode_slice(file.read(), part)
    files = render(tasks, template_dir, version)
    if part == "source":
        _write_outputs(".", {output: "".join(files.values())})
    else:
        _write_outputs(output, files)


def _write_outputs(folder: str, files: dict[str, str]) -> None:
    """Plain writes: the build system clears old outputs, and discards those of a step that fails."""
    for subfolder in {"", *map(os.path.dirname, files)}:
        os.makedirs(os.path.join(folder, subfolder), exist_ok=True)
    for path, text in files.items():
        write_plainly(os.path.join(folder, path), text.encode())
