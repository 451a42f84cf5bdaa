"""Finds a file in the manifests of other libraries and commands."""

from __future__ import annotations

import glob
import os
from contextlib import suppress
from typing import NamedTuple

from torchgen_lib.support.atomic_files import read_plain_file
from torchgen_lib.support.manifest import SUFFIX, Manifest, parse_manifest


class _ManifestAbove(NamedTuple):
    """A manifest in some folder, or in one above it."""

    path: str
    manifest: Manifest
    prefix: str
    """The path from the manifest's folder down to the folder in question, such as `ops/`."""


class OtherOwners:
    """The manifests in a file's folder and in those above it, since one output folder may lie in another."""

    def __init__(self, own_manifest: str) -> None:
        self._own_manifest = own_manifest
        self._above_folder: dict[str, list[_ManifestAbove]] = {}
        self._in_folder: dict[str, dict[str, Manifest]] = {}

    def listing(self, path: str) -> dict[str, set[str]]:
        """Returns the file's fingerprints in each manifest that lists it, by the path of that manifest."""
        folder, name = os.path.split(path)
        if folder not in self._above_folder:
            self._above_folder[folder] = self._manifests_above(os.path.realpath(folder))
        found = {}
        for above in self._above_folder[folder]:
            if fingerprints := above.manifest.fingerprints.get(above.prefix + name):
                found[above.path] = fingerprints
        return found

    def _manifests_above(self, folder: str) -> list[_ManifestAbove]:
        own = os.path.realpath(self._own_manifest)
        found = []
        prefix = ""
        while True:
            if folder not in self._in_folder:
                self._in_folder[folder] = _read_manifests(folder, own)
            for path, manifest in self._in_folder[folder].items():
                found.append(_ManifestAbove(path, manifest, prefix))
            folder, name = os.path.split(folder)
            if not name:
                return found
            prefix = f"{name}/{prefix}"


def _read_manifests(folder: str, own: str) -> dict[str, Manifest]:
    """Returns the folder's manifests by their paths, without `own` and those that cannot be read."""
    manifests = {}
    for name in sorted(glob.glob(f".*{SUFFIX}", root_dir=folder)):
        path = os.path.join(folder, name)
        if path != own:
            with suppress(OSError):
                manifests[path] = parse_manifest(read_plain_file(path) or b"")
    return manifests
