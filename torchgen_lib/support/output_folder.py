"""Replaces and removes files in an output folder, for every command and for `FileManager`.

An owner is one library or command, and has a manifest of the files that it wrote. A file is replaced only if a
generator wrote it, nobody has edited it since, and no other owner lists it. To be removed, it must also be this
owner's. Nothing outside the folder is replaced or removed.
"""

from __future__ import annotations

import errno
import filecmp
import itertools
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from torchgen_lib.support import generated_text
from torchgen_lib.support.atomic_files import (
    NotAPlainFile,
    append_whole,
    read_plain_file,
    remove_temporaries,
    write_if_changed,
    write_into_folder,
)
from torchgen_lib.support.manifest import (
    SUFFIX,
    Manifest,
    fingerprint,
    is_listed,
    is_plain_path,
    manifest_text,
    parse_manifest,
)
from torchgen_lib.support.other_owners import OtherOwners

NOT_GENERATED = "a generated file would replace this one, which is not; move it, or write to another folder"
_EDITED = (
    "this file has been changed since it was generated, and would be lost; move it or delete it, "
    "or delete {manifest} to give up all such changes, as after a formatter"
)
_AN_INPUT = "a generated file would replace this one, which is an input; move it, or write to another folder"
_OUTSIDE = "this link leads out of the output folder; remove it, or write to another folder"
_NOT_A_FOLDER = "generated files need a folder in the place of this; move it, or write to another folder"
_ANOTHER_OWNERS = (
    "another library or command generated this file; write to another folder, "
    "or delete {manifest} if that one is gone or renamed"
)
_ANOTHER_SOURCES = (
    "this folder has the files of {earlier}, which these would replace; write to another folder, "
    "or delete {manifest} if this file takes its place"
)
_MOST_NAMED = 5


class Changes(NamedTuple):
    """The writes that `OutputFolder.check` has allowed. Each field is by path under the folder."""

    files: Mapping[str, bytes]
    missing_or_different: Mapping[str, bytes]
    replaced: Mapping[str, bytes]
    """The present bytes of the files that will be replaced."""


class OutputFolder:
    """One owner's files in a folder. Call `check` and then `write` for the files, and `finish` at the end.

    `shared` names the files that are the same for every owner, so that any owner may update them. `sources` are the
    inputs that the files are named after. `inputs` are never replaced or removed.
    """

    def __init__(
        self,
        path: str,
        owner: str,
        *,
        shared: Collection[str] = (),
        sources: Sequence[str] = (),
        inputs: Iterable[str] = (),
    ) -> None:
        if "/" in owner:
            raise ValueError(f"the owner {owner!r} is part of a file's name, so it cannot have a slash")
        self._path = path or "."
        self._manifest_name = f".{owner}{SUFFIX}"
        self._manifest = os.path.join(self._path, self._manifest_name)
        self._shared = shared
        self._sources = sources
        self._inputs = set(map(os.path.realpath, inputs))
        self._written: dict[str, str] = {}
        """The fingerprint of each file of this run."""
        self._others = OtherOwners(self._manifest)

    @cached_property
    def _earlier_text(self) -> bytes:
        """Returns the manifest as the last run left it. It is read on first use, when the caller holds the lock."""
        return read_plain_file(self._manifest) or b""

    @cached_property
    def _earlier(self) -> Manifest:
        return parse_manifest(self._earlier_text)

    def check(self, texts: Mapping[str, str]) -> Changes:
        """Returns what writing the files would change, or raises `FileExistsError` if that would lose something."""
        for name in texts:
            if not is_plain_path(name):
                raise ValueError(f"{name!r} is not a plain relative path inside the output folder")
            if name in self._written:
                raise ValueError(f"{name!r} is written twice")
        files = {name: text.encode() for name, text in texts.items()}
        different, replaced = {}, {}
        for folder, names in _by_folder(files).items():
            exists = os.path.isdir(self._full(folder))
            for name in names:
                present = present_bytes(self._full(name), files[name]) if exists else None
                if present != files[name]:
                    different[name] = files[name]
                    if present is not None:
                        replaced[name] = present
        self.check_folders_of(different)
        if replaced:
            self._refuse_another_source()
            self._refuse_losses(replaced, files)
        return Changes(files, different, replaced)

    def check_folders_of(self, names: Iterable[str]) -> None:
        """Raises `FileExistsError` if a file's folder links out of the output folder, or a file is in its place."""
        for folder in _by_folder(names):
            parts = folder.split("/") if folder else []
            for step in itertools.accumulate(parts, os.path.join):
                path = self._full(step)
                if not self._is_inside(step):
                    raise FileExistsError(errno.EEXIST, _OUTSIDE, path)
                if os.path.lexists(path) and not os.path.isdir(path):
                    raise FileExistsError(errno.EEXIST, _NOT_A_FOLDER, path)

    def write(self, changes: Changes) -> None:
        """Writes the files that `check` found missing or different."""
        self._record(changes)
        for folder, names in sorted(_by_folder(changes.missing_or_different).items()):
            prefix = f"{folder}/"
            write_into_folder(self._full(folder), {name.removeprefix(prefix): changes.files[name] for name in names})

    def finish(self) -> None:
        """Removes what an earlier run wrote and this one did not, and writes the manifest anew."""
        others = OtherOwners(self._manifest)  # Other owners may have written since the check.
        listed = list(self._written.items())
        stale = [name for name in self._earlier.fingerprints if name not in self._written]
        for folder, names in _by_folder(stale).items():
            if self._is_inside(folder):
                for name in names:
                    listed += [(name, mark) for mark in self._remove_stale(name, others)]
        os.makedirs(self._path, exist_ok=True)
        write_if_changed(self._manifest, manifest_text(sorted(listed), self._relative_sources()))

    def remove_temporaries(self) -> None:
        """Removes the temporary files and folders that a killed run left. No other run may be writing."""
        names_by_folder: dict[str, set[str]] = {}
        for path in [*self._earlier.fingerprints, self._manifest_name]:
            while path:
                path, _, name = path.rpartition("/")
                is_known = path in names_by_folder
                names_by_folder.setdefault(path, set()).add(name)
                if is_known:  # The folders above it are known too.
                    break
        for folder, names in names_by_folder.items():
            if self._is_inside(folder):
                remove_temporaries(self._full(folder), names)

    def _full(self, name: str) -> str:
        return os.path.join(self._path, name) if name else self._path

    def _is_inside(self, folder: str) -> bool:
        """Returns whether a subfolder is in the output folder, with every link followed."""
        if not folder:
            return True
        root = os.path.join(os.path.realpath(self._path), "")
        return os.path.join(os.path.realpath(self._full(folder)), "").startswith(root)

    def _is_input(self, path: str) -> bool:
        return bool(self._inputs) and os.path.realpath(path) in self._inputs

    def _refuse_another_source(self) -> None:
        """Raises `FileExistsError` if the files came from another input of the same name, which still exists.

        Two libraries with the same module are the same owner, so only their inputs tell them apart. An input that was
        moved or copied passes.
        """
        by_stem = {_stem(source): source for source in self._sources}
        for earlier in map(self._full, self._earlier.sources):
            source = by_stem.get(_stem(earlier))
            if source and os.path.isfile(earlier) and not filecmp.cmp(earlier, source, shallow=False):
                message = _ANOTHER_SOURCES.format(earlier=os.path.realpath(earlier), manifest=self._manifest)
                raise FileExistsError(errno.EEXIST, message, source)

    def _refuse_losses(self, replaced: Mapping[str, bytes], files: Mapping[str, bytes]) -> None:
        """Raises `FileExistsError` if one of the files may not be replaced."""
        unknown = {name: data for name, data in replaced.items() if not self._is_as_written(name, data)}
        theirs = {name for name, data in unknown.items() if generated_text.is_from_another_generator(name, data)}
        # If another generator has run here, the unmarked files are its own too, and not ours with edits.
        if theirs:
            theirs |= {name for name in unknown if generated_text.is_from_an_unmarked_template(name, unknown[name])}
        refused: dict[str, list[str]] = {}
        for name, present in replaced.items():
            if reason := self._objection(name, present, files[name], is_theirs=name in theirs):
                refused.setdefault(reason, []).append(self._full(name))
        if refused:
            reason, (first, *rest) = next(iter(refused.items()))
            raise FileExistsError(errno.EEXIST, reason + _likewise(rest), first)

    def _objection(self, name: str, present: bytes, wanted: bytes, *, is_theirs: bool) -> str | None:
        """Returns why the file may not be replaced, or None."""
        path = self._full(name)
        if self._is_input(path):
            return _AN_INPUT
        other_lists = self._others.listing(path)
        for manifest, marks in other_lists.items():
            if is_listed(present, marks):
                return None if name in self._shared else _ANOTHER_OWNERS.format(manifest=manifest)
        if is_theirs or self._is_as_written(name, present):
            return None
        if other_lists or name in self._earlier.fingerprints:
            if not present:  # A power cut can leave a file empty.
                return None
            manifests = list(other_lists)
            if name in self._earlier.fingerprints:
                manifests.insert(0, self._manifest)
            return _EDITED.format(manifest=" and ".join(manifests))
        # No manifest has the file, as when generated files are copied without the hidden ones.
        if generated_text.has_our_mark(present) or generated_text.is_from_an_unmarked_template(name, present):
            return None
        if name in self._shared and generated_text.is_a_version_of(wanted, present):
            return None
        return NOT_GENERATED

    def _is_as_written(self, name: str, present: bytes) -> bool:
        return is_listed(present, self._earlier.fingerprints.get(name, ()))

    def _record(self, changes: Changes) -> None:
        """Adds the files to the manifest before they are written, so that a killed run leaves none unlisted."""
        marks = {name: fingerprint(data) for name, data in changes.files.items()}
        # Record the old bytes too. If the run stops before it replaces a file, that file must not look edited.
        taken_over = [(name, fingerprint(data)) for name, data in changes.replaced.items()]
        known = self._earlier.fingerprints
        new = [(name, mark) for name, mark in (*taken_over, *marks.items()) if mark not in known.get(name, ())]
        self._written.update(marks)
        if new:
            os.makedirs(self._path, exist_ok=True)
            lines = manifest_text(new)
            if self._earlier_text and not self._earlier_text.endswith(b"\n"):  # Its last line was cut short.
                lines = b"\n" + lines
            append_whole(self._manifest, lines)

    def _remove_stale(self, name: str, others: OtherOwners) -> Collection[str]:
        """Removes a file that is no longer generated, unless it is edited, an input, or another owner's too.

        Returns the fingerprints that stay in the manifest, by which a later run knows that the file was edited.
        """
        path = self._full(name)
        try:
            present = read_plain_file(path)
        except OSError:  # It is no plain file, or cannot be read, so it may be the user's.
            return ()
        if present is None or others.listing(path):
            return ()
        if self._is_input(path) or not self._is_as_written(name, present):
            return self._earlier.fingerprints[name]
        os.remove(path)
        return ()

    def _relative_sources(self) -> list[str]:
        folder = os.path.realpath(self._path)
        return sorted(os.path.relpath(os.path.abspath(source), folder) for source in self._sources)


def present_bytes(path: str, wanted: bytes) -> bytes | None:
    """Returns what is in the place of a generated file. A link may be there only if it leads to the wanted bytes."""
    try:
        return read_plain_file(path)
    except NotAPlainFile:
        with suppress(NotAPlainFile):
            if read_plain_file(os.path.realpath(path)) == wanted:
                return wanted
        raise


def _by_folder(names: Iterable[str]) -> dict[str, list[str]]:
    folders: dict[str, list[str]] = {}
    for name in names:
        folders.setdefault(name.rpartition("/")[0], []).append(name)
    return folders


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _likewise(paths: Sequence[str]) -> str:
    """Returns the end of a message, which names the other files that have the same fault."""
    if not paths:
        return ""
    more = f" and {len(paths) - _MOST_NAMED} more" if len(paths) > _MOST_NAMED else ""
    return f" (likewise {', '.join(paths[:_MOST_NAMED])}{more})"
