"""The part of `aten` that writes AOTInductor's C shims: its flags, and its care of the checked-in headers."""

from __future__ import annotations

import argparse
import os
from typing import NamedTuple

from torchgen_lib.aten.layout import SOURCES_PART, is_header
from torchgen_lib.aten.shims.checked_in import abi_changes, with_declarations_of
from torchgen_lib.aten.shims.model import DISPATCHED
from torchgen_lib.aten.shims.outputs import FOLDER
from torchgen_lib.aten.shims.plan import ShimOptions, plan_shims
from torchgen_lib.cli.flags import add_flag, add_switch
from torchgen_lib.cli.running import warn
from torchgen_lib.cli.writing import Generated
from torchgen_lib.emit.output import render
from torchgen_lib.model.operator import OperatorSet
from torchgen_lib.model.versions import TorchVersion
from torchgen_lib.support.atomic_files import write_if_changed
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location, collecting
from torchgen_lib.support.packages import package_folder
from torchgen_lib.support.source_text import read_source

_LIST = "aoti/fallback_ops.py"


class ShimFiles(NamedTuple):
    """What a run has to write for the shims."""

    sources: Generated
    headers: dict[str, str]
    """The new text of each header that `--update-aoti-c-shim` changes, by its path."""

    def write_headers(self) -> None:
        """Writes the headers. No manifest lists them, so no later run removes them."""
        for path, text in self.headers.items():
            write_if_changed(os.path.realpath(path), text.encode(errors="surrogateescape"))


def add_arguments(group: argparse._ActionsContainer) -> None:
    add_flag(group, "--aoti-install-dir", metavar="DIR", help=f"where they go (default: {FOLDER}, if that exists)")
    list_help = f"the list of their operators (default: torchgen/{_LIST} of the checkout or wheel)"
    add_flag(group, "--aoti-fallback-ops", metavar="FILE.py", help=list_help)
    add_switch(group, "--update-aoti-c-shim", "let the checked-in headers change; implies --mps and --xpu")
    add_switch(group, "--extend-aoti-c-shim", "generate them for operators that are out of PyTorch's tree")


def folder_from(flags: argparse.Namespace, parser: argparse.ArgumentParser) -> str | None:
    """Returns the folder into which the shims go, or None if this run writes none."""
    folder: str | None = flags.aoti_install_dir
    if folder is None and os.path.isdir(FOLDER):
        # An extension's headers have the names of PyTorch's own, and must not replace them.
        folder = os.path.join(FOLDER, "extend") if flags.extend_aoti_c_shim else FOLDER
    for flag in ("--aoti-fallback-ops", "--update-aoti-c-shim", "--extend-aoti-c-shim"):
        if folder is None and getattr(flags, flag.removeprefix("--").replace("-", "_")):
            parser.error(f"{flag} needs --aoti-install-dir, since there is no {FOLDER} here")
    return folder if SOURCES_PART in flags.generate else None


def list_path_from(flags: argparse.Namespace, root: str, parser: argparse.ArgumentParser) -> str:
    """Returns the path of `fallback_ops.py`. `root` is that of the checkout or the wheel which `-s` is in."""
    if flags.aoti_fallback_ops:
        return str(flags.aoti_fallback_ops)
    # Operators that are out of the tree take the list of the torchgen that `python -m` would find.
    for package in (os.path.join(root, "torchgen"), "torchgen", package_folder("torchgen")):
        if package and os.path.isfile(os.path.join(package, _LIST)):
            return os.path.realpath(os.path.join(package, _LIST))
    parser.error(f"found no torchgen/{_LIST}: give the list of the shims' operators with --aoti-fallback-ops")


def shim_files(
    flags: argparse.Namespace, folder: str, list_path: str, operators: OperatorSet, version: TorchVersion
) -> ShimFiles:
    """Returns what is to be written. Raises `InputError` if a header would change, and the flags do not allow it."""
    devices = ["CPU", "CUDA", DISPATCHED]
    for device, is_asked_for in (("MPS", flags.mps), ("XPU", flags.xpu)):
        if is_asked_for or flags.update_aoti_c_shim:
            devices.append(device)
    options = ShimOptions(version, dict.fromkeys(devices, 1), extend=flags.extend_aoti_c_shim)
    plan = plan_shims(operators, list_path, options)
    warn(*plan.warnings)

    sources, headers = {}, {}
    faults: list[Diagnostic] = []
    for name, text in render(plan.tasks).items():
        path = os.path.join(folder, name)
        with collecting(faults):
            if not is_header(name):
                sources[name] = text
            elif new_text := _changed_header(path, text, flags.update_aoti_c_shim):
                headers[path] = new_text
    if faults:
        raise InputError(*faults)
    return ShimFiles(Generated(folder, "aten_shims", sources), headers)


def _changed_header(path: str, wanted: str, may_update: bool) -> str | None:
    """Returns the text to write in a header's place, or None if nothing is to be written there."""
    if not os.path.lexists(path):
        if may_update:
            return wanted
        message = "this header is missing, so the ABI of its shims is not checked"
        warn(Diagnostic(Location(path, 0), message, "--update-aoti-c-shim writes it", severity="warning"))
        return None
    present = read_source(path)
    changes = abi_changes(path, present, wanted)
    if not changes:
        return None
    if not may_update:
        raise InputError(*changes)
    return with_declarations_of(wanted, path, present)
