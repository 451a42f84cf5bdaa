"""Runs a library's Ninja build in a folder that is ours alone, for the setuptools hook and for `load`."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import ninja

from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.ninja import build_file
from torchgen_lib.building.products import remove_stale_libraries
from torchgen_lib.building.steps import Build
from torchgen_lib.building.toolchain import Toolchain
from torchgen_lib.support.atomic_files import write_if_changed
from torchgen_lib.support.folder_lock import locked

_NINJA = os.path.join(ninja.BIN_DIR, "ninja")
# It has the digest of each file that the last build read.
_RECORD = ".digests.json"


@contextmanager
def built(build: Build, toolchain: Toolchain, folder: str, *, verbose: bool) -> Iterator[None]:
    """Brings the build in `folder` up to date, or raises `BuildError`. No other process changes it during the block."""
    # The generator locks the folder itself, so this lock needs another.
    with locked(os.path.join(folder, ".lock"), on_wait=lambda _: _say_waiting(folder)):
        write_if_changed(os.path.join(folder, "build.ninja"), os.fsencode(build_file(build, toolchain).text))
        _remove_outdated(build, folder)
        try:
            _run_ninja(build, folder, verbose)
        finally:
            read = set().union(*_files_read(build, folder).values())
            write_if_changed(os.path.join(folder, _RECORD), json.dumps(digests(folder, read)).encode())
        remove_stale_libraries(build, os.path.dirname(os.path.join(folder, build.libraries[0].path)))
        yield


def digests(folder: str, paths: Iterable[str]) -> dict[str, str]:
    """Returns a digest of each file that exists. A relative path starts from `folder`."""
    found = {}
    for path in paths:
        file = Path(folder, path)
        if file.is_file():
            found[path] = hashlib.sha256(file.read_bytes()).hexdigest()
    return found


def _remove_outdated(build: Build, folder: str) -> None:
    """Removes each output whose inputs have other bytes than in the last build.

    Ninja notices only a newer file. But `mv`, `cp -p`, tar and conda can put an older one in a file's place.
    """
    record = Path(folder, _RECORD)
    if record.exists():
        earlier = json.loads(record.read_bytes())
        record.unlink()
    else:  # The last build was killed, if there was one, so nothing of it can be trusted.
        earlier = {}
        shutil.rmtree(os.path.join(folder, "objects"), ignore_errors=True)
    unchanged = {path for path, digest in digests(folder, earlier).items() if digest == earlier[path]}
    for output, paths in _files_read(build, folder).items():
        if not unchanged.issuperset(paths):
            Path(folder, output).unlink(missing_ok=True)


def _files_read(build: Build, folder: str) -> dict[str, list[str]]:
    """Returns the files that each step has read, by an output of that step."""
    files = {build.generation.python_files[0]: list(build.generation.inputs)}
    for library in build.libraries:
        files[library.path] = list(library.linked_files)
    # Ninja prints a paragraph for each object: `OBJECT: #deps 2, ...`, and then an indented line for each file.
    listing = subprocess.run([_NINJA, "-t", "deps"], cwd=folder, capture_output=True).stdout
    for paragraph in os.fsdecode(listing).split("\n\n"):
        heading, *paths = paragraph.split("\n    ")
        if paths:
            files[heading.rpartition(": #deps ")[0]] = paths
    return files


def _run_ninja(build: Build, folder: str, verbose: bool) -> None:
    command = [_NINJA]
    # The variable is the one that `torch.utils.cpp_extension` reads.
    jobs = os.environ.get("MAX_JOBS")
    if jobs:
        if not jobs.isdecimal():
            raise BuildError(f"MAX_JOBS must be a whole number, not '{jobs}'")
        command += ["-j", jobs]

    # A notebook shows only what is written to `sys.stdout`, so the output passes through this process.
    lines = []
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
    with process:
        assert process.stdout is not None
        try:
            for line in process.stdout:
                lines.append(line)
                if verbose:
                    print(line, end="", flush=True)
        except BaseException:
            # Ninja then stops its compilers, and must have ended before the folder is unlocked.
            process.terminate()
            process.communicate()
            raise
    if process.returncode != 0:
        output = "" if verbose else ":\n" + "".join(lines)
        raise BuildError(f"the build of {build.generation.library.module} in {folder} has failed{output}")


def _say_waiting(folder: str) -> None:
    print(f"torchgen-lib: waiting for another build in {folder}", file=sys.stderr, flush=True)
