"""Prints what a file in pip's format asks for, as JSON: `read_requirements.py FILE`.

A line that pip would ignore is an error, since the build would then get other packages than the file seems to name.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

_PIN = re.compile(r"([\w.-]+)\s*==\s*([\w.+!]+)")
_EXACT = re.compile(r"==|://|\.whl\b")

_OPTIONS = argparse.ArgumentParser(add_help=False, exit_on_error=False)
_OPTIONS.add_argument("-i", "--index-url", "--pypi-url", action="append", default=[])
_OPTIONS.add_argument("--extra-index-url", action="append", default=[])
_OPTIONS.add_argument("-f", "--find-links", action="append", default=[])
_OPTIONS.add_argument("--no-index", action="store_true")
_OPTIONS.add_argument("-r", "--requirement", "-c", "--constraint", dest="files", action="append", default=[])
_OPTIONS.add_argument("--hash", action="append", default=[])


@dataclass
class Requirements:
    """Collects what a requirements file and the files that it includes ask for."""

    pins: dict[str, str] = field(default_factory=dict)
    """The version of each line that is just `name==version`."""
    has_only_pins: bool = True
    """Whether every line is just `name==version`, so that installed packages can serve."""
    has_an_exact_line: bool = False
    """Whether some line fixes a version, a URL or a wheel."""
    names_an_index: bool = False
    """Whether a line has `--index-url` or `--extra-index-url`."""
    names_places: bool = False
    """Whether a line says where to look for packages: an index, `--find-links` or `--no-index`."""
    files: list[str] = field(default_factory=list)
    """The file, and those that it includes."""
    variables: list[str] = field(default_factory=list)
    """The environment variables that the lines use as `${NAME}`."""

    def read(self, path: Path) -> None:
        """Adds a file's lines, unless they were added before. Exits with a message at a line that is wrong."""
        if str(path) in self.files:
            return
        self.files.append(str(path))
        for number, line in _lines(path):
            self.variables += re.findall(r"\$\{([A-Z0-9_]+)\}", line)
            try:
                self._read_line(os.path.expandvars(line), path.parent)
            except (ValueError, argparse.ArgumentError, OSError) as error:
                sys.exit(f"{path}:{number}: {error}")

    def _read_line(self, line: str, folder: Path) -> None:
        if pin := _PIN.fullmatch(line):
            name, version = pin.groups()
            self.has_an_exact_line = True
            # Only pip can tell whether two pins of one package agree.
            if self.pins.setdefault(name, version) != version:
                self.has_only_pins = False
            return
        self.has_only_pins = False
        # The options start at the first word that begins with a dash.
        requirement, dash, rest = f" {line}".replace("\t", " ").partition(" -")
        options, _ = _OPTIONS.parse_known_args(shlex.split(dash + rest))
        indexes = options.index_url + options.extra_index_url
        names_places = bool(indexes or options.find_links or options.no_index)
        if requirement and (names_places or options.files):
            raise ValueError("pip ignores this option after a package; put it on a line of its own")
        if options.hash and not requirement:
            raise ValueError("pip ignores a hash on a line of its own; end the line above with a backslash")
        if options.index_url and self.names_an_index:
            raise ValueError(
                "--index-url makes pip forget the indexes above; put it first, and --extra-index-url below"
            )
        if len(options.find_links) > 1 or len(options.index_url) > 1 or len(options.files) > 1:
            raise ValueError("pip reads only one of these options; put each on a line of its own")
        if options.files and names_places:
            raise ValueError("pip ignores other options beside an included file; put each on a line of its own")
        for place in map(urlsplit, indexes + options.find_links):
            if place.scheme == "file" and not (folder / unquote(place.path)).exists():
                raise ValueError("this place does not exist, and pip would go on without it")

        if _EXACT.search(requirement):
            self.has_an_exact_line = True
        if indexes:
            self.names_an_index = True
        if names_places:
            self.names_places = True
        for name in options.files:
            if "://" in name:
                raise ValueError("a change of this file would go unseen; include a copy of it, by its path")
            self.read((folder / name).resolve())


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yields each line's number and text, without comments and blank lines. A final backslash continues a line."""
    data = path.read_bytes()
    lines = data.decode(json.detect_encoding(data), "replace").splitlines()
    first_number, joined = 1, ""
    # The added blank line ends a last line that has a backslash.
    for number, line in enumerate([*lines, ""], 1):
        if line.lstrip().startswith("#"):
            line = ""
        joined += line.removesuffix("\\")
        if line.endswith("\\"):
            continue
        if text := re.split(r"\s#", joined)[0].strip():
            yield first_number, text
        first_number, joined = number + 1, ""


def main(path: Path) -> None:
    requirements = Requirements()
    requirements.read(path)
    if not requirements.has_an_exact_line:
        sys.exit(f"{path} has no line of the form name==version or name @ URL")
    json.dump(asdict(requirements), sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
