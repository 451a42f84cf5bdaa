"""Generates ATen's headers and sources from native_functions.yaml.

example:
  torchgen-lib aten -s aten/src/ATen -d build/aten/src/ATen --per-operator-headers --shards CPU=8
"""

from __future__ import annotations

import argparse
import os

from torchgen_lib.aten.headers import TAG_ENUM
from torchgen_lib.aten.plan import AtenInputs, AtenPlan, plan_aten
from torchgen_lib.cli import aten_flags
from torchgen_lib.cli.cmake_lists import cmake_lists
from torchgen_lib.cli.installed_torch import aten_folder
from torchgen_lib.cli.running import warn
from torchgen_lib.cli.writing import Generated, write_generated
from torchgen_lib.emit.render import render
from torchgen_lib.emit.task import Task
from torchgen_lib.load.version import detect_version

add_arguments = aten_flags.add_arguments

# Only generated sources include these, and PyTorch's build expects them from `--generate sources`.
_HEADERS_AMONG_SOURCES = ("FunctionalInverses.h", "ViewMetaClasses.h")


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    lists = flags.output_dependencies
    if lists and (os.path.isdir(lists) or not os.path.basename(lists)):
        parser.error(f"--output-dependencies names a file, but {lists} is a folder")
    source_path = flags.source_path or _default_source_path(parser)
    inputs = AtenInputs.under(source_path)
    version = detect_version(inputs.templates)
    declarations = aten_flags.aot_declarations(flags, source_path, version, parser)
    plan = plan_aten(inputs, aten_flags.options_from(flags, version, parser)._replace(aot_declarations=declarations))
    warn(*plan.warnings)
    parts = {name: tasks for name, tasks in _parts(plan).items() if name in flags.generate}
    generated = []
    if not flags.dry_run:
        # All is rendered first, so that a fault in a template leaves the folder as it was.
        rendered = {name: render(tasks, inputs.templates, version) for name, tasks in parts.items()}
        generated = _by_owner(rendered, flags.install_dir, flags.headeronly_install_dir)
    tasks = [task for part in parts.values() for task in part]
    write_generated(*generated, cmake_lists=cmake_lists(lists, tasks, flags.install_dir, flags.xpu) if lists else None)


def _parts(plan: AtenPlan) -> dict[str, list[Task]]:
    headers = plan.headers.tasks
    return {
        "headers": [task for task in headers if task.path not in _HEADERS_AMONG_SOURCES],
        "sources": [task for task in headers if task.path in _HEADERS_AMONG_SOURCES] + plan.sources,
        "declarations_yaml": [plan.declarations],
    }


def _by_owner(parts: dict[str, dict[str, str]], install_dir: str, headeronly_dir: str | None) -> list[Generated]:
    # Each part owns its files, so a run for one part does not take another's for stale.
    # The tags' header passes from one owner to the other if --headeronly-install-dir names its usual place.
    generated = [Generated(install_dir, f"aten_{name}", files, shared=[TAG_ENUM]) for name, files in parts.items()]
    if headeronly_dir is not None and "headers" in parts:
        apart = {os.path.basename(TAG_ENUM): parts["headers"].pop(TAG_ENUM)}
        generated.append(Generated(headeronly_dir, "aten_headeronly", apart, shared=apart))
    return generated


def _default_source_path(parser: argparse.ArgumentParser) -> str:
    return aten_flags.IN_CHECKOUT if os.path.isdir(aten_flags.IN_CHECKOUT) else aten_folder(parser, "-s")
