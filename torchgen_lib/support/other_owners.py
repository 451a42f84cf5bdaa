"""What the lists of other libraries and commands say of a file."""

from __future__ import annotations

import glob
import os
from contextlib import suppress

from torchgen_lib.support.atomic_files import read_plain_file
from torchgen_lib.support.manifest import SUFFIX, Manifest, parse_manifest


class OtherOwners:
    """Reads the lists in a file's folder and in those above it, since one output folder may lie in another."""

    def __init__(self, own_manifest: str) -> None:
        self._own_manifest = own_manifest
        self._reaching: dict[str, list[tuple[str, str, Manifest]]] = {}
        self._lying_in: dict[str, dict[str, Manifest]] = {}

    def listing(self, path: str) -> dict[str, set[str]]:
        """Returns the file's fingerprints in each list that has it, by the path of that list."""
        folder, name = os.path.split(path)
        if folder not in self._reaching:
            self._reaching[folder] = self._lists_from(os.path.realpath(folder))
        return {
            manifest_path: manifest.fingerprints[prefix + name]
            for manifest_path, prefix, manifest in self._reaching[folder]
            if prefix + name in manifest.fingerprints
        }

    def _lists_from(self, folder: str) -> list[tuple[str, str, Manifest]]:
        """Returns each list's path, the way from it down to `folder`, and its contents."""
        own = os.path.realpath(self._own_manifest)
        found, prefix = [], ""
        while True:
            if folder not in self._lying_in:
                self._lying_in[folder] = _read_lists(folder, own)
            found += [(path, prefix, manifest) for path, manifest in self._lying_in[folder].items()]
            folder, name = os.path.split(folder)
            if not name:
                return found
            prefix = f"{name}/{prefix}"


def _read_lists(folder: str, own: str) -> dict[str, Manifest]:
    """Returns the folder's lists by their paths, without `own` and those that cannot be read."""
    lists = {}
    for name in sorted(glob.glob(f".*{SUFFIX}", root_dir=folder)):
        path = os.path.join(folder, name)
        if path != own:
            with suppress(OSError):
                lists[path] = parse_manifest(read_plain_file(path) or b"")
    return lists
