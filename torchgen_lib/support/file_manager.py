"""Writes generated files into a folder, and keeps that folder free of stale ones."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from typing import TypeVar

from torchgen_lib.support.code_template import CodeTemplate
from torchgen_lib.support.folder_lock import locked
from torchgen_lib.support.generated_text import OUR_MARK
from torchgen_lib.support.output_folder import OutputFolder
from torchgen_lib.support.sharding import shard_name, split_into_shards

T = TypeVar("T")


class FileManager:
    """Writes each file atomically, as UTF-8 with `\\n` line ends, and only if its bytes change.

    A write raises `FileExistsError` if it would replace a file that no generator wrote, an edited one, or another
    owner's.

    `finish()`, which a `with` block calls unless it fails, removes what an earlier run with the same
    `owner` wrote and this one did not. Generators that share a folder need different owners.
    A `with` block also has the folder to itself: one in another process waits for it to end.
    """

    def __init__(
        self,
        install_dir: str | os.PathLike[str],
        template_dir: str | os.PathLike[str] = ".",
        *,
        owner: str = "generated",
    ) -> None:
        self.install_dir = os.fspath(install_dir) or "."
        self.template_dir = os.fspath(template_dir)
        self._folder = OutputFolder(self.install_dir, owner)
        self._lock = ExitStack()
        self._templates: dict[str, CodeTemplate] = {}

    def __enter__(self) -> FileManager:
        with ExitStack() as stack:
            is_alone = stack.enter_context(locked(self.install_dir))
            if is_alone:
                self._folder.remove_temporaries()
            self._lock = stack.pop_all()
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        with self._lock:
            if error_type is None:
                self.finish()

    def substitute_with_template(self, template: str, env: Mapping[str, object]) -> str:
        """Returns a template from `template_dir` with the values put in. `${generated_comment}` needs no value."""
        if template not in self._templates:
            self._templates[template] = CodeTemplate.from_file(os.path.join(self.template_dir, template))
        return self._templates[template].substitute({"generated_comment": generated_comment(template), **env})

    def write(self, filename: str, text: str) -> None:
        self.write_all({filename: text})

    def write_with_template(self, filename: str, template: str, env: Mapping[str, object]) -> None:
        self.write(filename, self.substitute_with_template(template, env))

    def write_sharded(
        self,
        filename: str,
        template: str,
        items: Iterable[T],
        *,
        key: Callable[[T], str],
        env: Callable[[list[T]], Mapping[str, object]],
        num_shards: int,
    ) -> None:
        """Writes `Name_0.ext`, `Name_1.ext` and so on; `env` gives the values for one shard's items."""
        stem, extension = os.path.splitext(filename)
        files = {}
        for number, shard in enumerate(split_into_shards(items, key, num_shards)):
            files[shard_name(stem, number) + extension] = self.substitute_with_template(template, env(shard))
        self.write_all(files)

    def write_all(self, files: Mapping[str, str]) -> None:
        """Writes several files, by their paths under `install_dir`."""
        self._folder.write(self._folder.check(files))

    def finish(self) -> None:
        """Removes the files that an earlier run of this owner wrote and this run did not."""
        self._folder.finish()


def generated_comment(template: str) -> str:
    """Returns the text of the comment that marks a file as generated from `template`."""
    return f"{OUR_MARK} from {template}"
