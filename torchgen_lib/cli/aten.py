"""Generates ATen's headers and sources from native_functions.yaml.

example:
  torchgen-lib aten -s aten/src/ATen -d build/aten/src/ATen --per-operator-headers --shards CPU=8
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterable

from torchgen_lib.aten.cmake_groups import paths_by_list_prefix
from torchgen_lib.aten.layout import HEADERS_PART, PARTS, TAG_ENUM, part_of
from torchgen_lib.aten.plan import plan_aten, plan_dry_run
from torchgen_lib.cli import aten_flags, aten_paths, aten_shims
from torchgen_lib.cli.cmake_lists import cmake_lists
from torchgen_lib.cli.running import warn
from torchgen_lib.cli.writing import Generated, write_generated
from torchgen_lib.emit.output import AnyTask, render, render_in_parallel
from torchgen_lib.load.aten_inputs import AtenInputs
from torchgen_lib.load.version import detect_version

add_arguments = aten_flags.add_arguments


def run(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    list_path = aten_paths.list_path_from(flags, parser)
    source_path = aten_paths.source_path_from(flags, parser)
    inputs = AtenInputs.under(source_path)
    version = detect_version(inputs.templates)
    declarations = aten_flags.aot_declarations(flags, source_path, version, parser)
    options = aten_flags.options_from(flags, version, parser)._replace(aot_declarations=declarations)
    shim_folder = aten_shims.folder_from(flags, parser)
    # Only CMake asks for the lists, and it makes several calls with the same inputs.
    cache = None
    if list_path:
        from torchgen_lib.aten.operator_cache import OperatorCache  # Its hashing and pickling are slow to import.

        cache = OperatorCache(os.path.dirname(list_path))
    if flags.dry_run:
        write_generated(cmake_lists=_lists(list_path, plan_dry_run(inputs, options, flags.generate, cache), flags))
        if cache:
            cache.save()
        return

    plan = plan_aten(inputs, options, flags.generate, cache)
    warn(*plan.warnings)
    lists = _lists(list_path, plan.tasks, flags)
    # Everything is rendered before anything is written, so a fault in a template leaves the folder as it was.
    # CMake's build runs its calls side by side, so there a call for one part keeps to one core.
    renderer = render if list_path else render_in_parallel
    parts = _by_part(renderer(plan.tasks, inputs.templates), flags.generate)
    generated = _by_owner(parts, flags.install_dir, flags.headeronly_install_dir)
    if shim_folder is None:
        write_generated(*generated, cmake_lists=lists)
    else:
        shim_list = aten_shims.list_path_from(flags, aten_paths.tree_root(source_path), parser)
        shims = aten_shims.shim_files(flags, shim_folder, shim_list, plan.operators, version)
        write_generated(*generated, shims.sources, cmake_lists=lists)
        shims.write_headers()
    if cache:
        cache.save()


def _lists(path: str | None, tasks: Iterable[AnyTask], flags: argparse.Namespace) -> dict[str, bytes]:
    """Returns the lists for CMake, by their paths. `path` is that of `--output-dependencies`."""
    if not path:
        return {}
    return cmake_lists(path, paths_by_list_prefix(tasks, flags.xpu), flags.install_dir)


def _by_part(files: dict[str, str], wanted: Iterable[str]) -> dict[str, dict[str, str]]:
    """Returns the files of each wanted part, by the part's name."""
    files_by_part: dict[str, dict[str, str]] = {part: {} for part in PARTS if part in wanted}
    for path, text in files.items():
        files_by_part[part_of(path)][path] = text
    return files_by_part


def _by_owner(parts: dict[str, dict[str, str]], install_dir: str, headeronly_dir: str | None) -> list[Generated]:
    """Gives each part an owner of its own, so that a run for one part does not remove another's files as stale."""
    generated = []
    for name, files in parts.items():
        # `enum_tag.h` is shared: if --headeronly-install-dir names its usual folder, another owner takes it over.
        generated.append(Generated(install_dir, f"aten_{name}", files, shared=[TAG_ENUM]))
    if headeronly_dir is not None and HEADERS_PART in parts:
        tag_enum = {os.path.basename(TAG_ENUM): parts[HEADERS_PART].pop(TAG_ENUM)}
        generated.append(Generated(headeronly_dir, "aten_headeronly", tag_enum, shared=tag_enum))
    return generated
