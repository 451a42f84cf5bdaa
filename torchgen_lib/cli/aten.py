"""Generates ATen's headers and sources from native_functions.yaml.

example:
  torchgen-lib aten -s aten/src/ATen -d build/aten/src/ATen --per-operator-headers --shards CPU=8
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterable

from torchgen_lib.aten.cmake_groups import paths_by_list_prefix
from torchgen_lib.aten.layout import DECLARATIONS, TAG_ENUM, is_header
from torchgen_lib.aten.plan import AtenInputs, plan_aten
from torchgen_lib.cli import aten_flags, aten_paths, aten_shims
from torchgen_lib.cli.cmake_lists import cmake_lists
from torchgen_lib.cli.running import warn
from torchgen_lib.cli.writing import Generated, write_generated
from torchgen_lib.emit.output import AnyTask, render
from torchgen_lib.load.version import detect_version

add_arguments = aten_flags.add_arguments

# Only generated sources include these, and PyTorch's build expects them from `--generate sources`.
_HEADERS_AMONG_SOURCES = ("FunctionalInverses.h", "ViewMetaClasses.h")


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    list_path = aten_paths.list_path_from(flags, parser)
    source_path = aten_paths.source_path_from(flags, parser)
    inputs = AtenInputs.under(source_path)
    version = detect_version(inputs.templates)
    declarations = aten_flags.aot_declarations(flags, source_path, version, parser)
    options = aten_flags.options_from(flags, version, parser)._replace(aot_declarations=declarations)
    shim_folder = aten_shims.folder_from(flags, parser)
    plan = plan_aten(inputs, options)
    warn(*plan.warnings)

    tasks = [task for task in plan.tasks if _part_of(task) in flags.generate]
    lists = None
    if list_path:
        lists = cmake_lists(list_path, paths_by_list_prefix(tasks, flags.xpu), flags.install_dir)
    if flags.dry_run:
        write_generated(cmake_lists=lists)
        return

    # Everything is rendered before anything is written, so a fault in a template leaves the folder as it was.
    parts = _rendered_parts(tasks, flags.generate, inputs.templates)
    generated = _by_owner(parts, flags.install_dir, flags.headeronly_install_dir)
    if shim_folder is None:
        write_generated(*generated, cmake_lists=lists)
        return
    shim_list = aten_shims.list_path_from(flags, aten_paths.tree_root(source_path), parser)
    shims = aten_shims.shim_files(flags, shim_folder, shim_list, plan.operators, version)
    write_generated(*generated, shims.sources, cmake_lists=lists)
    shims.write_headers()


def _part_of(task: AnyTask) -> str:
    """Returns the value of `--generate` that writes this file."""
    if task.path == DECLARATIONS:
        return "declarations_yaml"
    if is_header(task.path) and task.path not in _HEADERS_AMONG_SOURCES:
        return "headers"
    return "sources"


def _rendered_parts(tasks: Iterable[AnyTask], wanted: Iterable[str], template_dir: str) -> dict[str, dict[str, str]]:
    """Returns the files of each wanted part, by the part's name."""
    tasks_by_part: dict[str, list[AnyTask]] = {part: [] for part in aten_flags.PARTS if part in wanted}
    for task in tasks:
        tasks_by_part[_part_of(task)].append(task)
    return {part: render(its_tasks, template_dir) for part, its_tasks in tasks_by_part.items()}


def _by_owner(parts: dict[str, dict[str, str]], install_dir: str, headeronly_dir: str | None) -> list[Generated]:
    """Gives each part an owner of its own, so that a run for one part does not remove another's files as stale."""
    generated = []
    for name, files in parts.items():
        # `enum_tag.h` is shared: if --headeronly-install-dir names its usual folder, another owner takes it over.
        generated.append(Generated(install_dir, f"aten_{name}", files, shared=[TAG_ENUM]))
    if headeronly_dir is not None and "headers" in parts:
        tag_enum = {os.path.basename(TAG_ENUM): parts["headers"].pop(TAG_ENUM)}
        generated.append(Generated(headeronly_dir, "aten_headeronly", tag_enum, shared=tag_enum))
    return generated
