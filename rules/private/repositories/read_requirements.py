"""Prints what a file in pip's format asks for, as JSON: `read_requirements.py FILE [PACKAGE]`.

With a package, only its lines count, so the file may be the lock file of a whole project.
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
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, parse_qs, unquote, urlsplit

_VARIABLE = re.compile(r"\$\{([A-Z0-9_]+)\}")
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
_PIN = re.compile(r"==\s*([\w.+!]+)")

# The extras are dropped, since no package's dependencies are fetched.
_NAME = r"(?P<name>[A-Za-z0-9][\w.-]*)\s*(\[[\w.,\s-]*\])?\s*"
_MARKER = r"(;\s*(?P<marker>.*))?"
# These are `name @ URL`, a wheel's URL or path, a name with versions, and any other URL or path.
_FORMS = [
    re.compile(_NAME + r"@\s*(?P<place>.+?)((\s+;|;\s)\s*(?P<marker>.*))?"),
    re.compile(r"(?P<place>[^;]*\.whl([#?][^;\s]*)?)(\[[\w.,\s-]*\])?\s*" + _MARKER),
    re.compile(_NAME + r"\(?(?P<versions>([<>=!~]=|[<>])[\w.*+!<>=~,\s-]*?)?\)?\s*" + _MARKER),
    re.compile(r"(?P<place>([\w+]+://|[\w.-]*/|\.)[^;]*?)\s*" + _MARKER),
]

_OPTIONS = argparse.ArgumentParser(add_help=False, exit_on_error=False)
_OPTIONS.add_argument("-i", "--index-url", "--pypi-url", action="append", default=[])
_OPTIONS.add_argument("--extra-index-url", action="append", default=[])
_OPTIONS.add_argument("-f", "--find-links", action="append", default=[])
_OPTIONS.add_argument("--no-index", action="store_true")
_OPTIONS.add_argument("-r", "--requirement", action="append", default=[])
_OPTIONS.add_argument("-c", "--constraint", action="append", default=[])
_OPTIONS.add_argument("-e", "--editable")
_OPTIONS.add_argument("--hash", action="append", default=[])


@dataclass
class Line:
    """A line that goes to pip. It names a package, or else it has options."""

    text: str
    origin: str
    """Where it stands, as `FILE:NUMBER`."""
    is_constraint: bool = False
    name: str = ""
    """The package's normalized name, if the line tells it."""
    versions: str = ""
    place: str = ""
    """The package's URL or path."""
    marker: str = ""
    hashes: list[str] = field(default_factory=list)


@dataclass
class Requirements:
    """Collects what a requirements file and the files that it includes ask for."""

    package: str
    """The one package that is wanted. If it is empty, all are."""
    packages: list[Line] = field(default_factory=list)
    """The lines of the wanted packages, without those whose marker is false."""
    options: list[Line] = field(default_factory=list)
    names_an_index: bool = False
    """Whether a line has `--index-url` or `--extra-index-url`."""
    names_places: bool = False
    """Whether a line says where to look for packages: an index, `--find-links` or `--no-index`."""
    files: list[str] = field(default_factory=list)
    """The file, and those that it includes."""
    wheels: list[str] = field(default_factory=list)
    """The wheels on this machine that a line names without a hash."""
    variables: list[str] = field(default_factory=list)
    """The environment variables that the lines use as `${NAME}`, other than in a URL's login or password."""

    def read(self, path: Path, *, is_constraint: bool = False) -> None:
        """Adds a file's lines, unless they were added before. Exits with a message at a line that is wrong."""
        if str(path) in self.files:
            return
        self.files.append(str(path))
        for number, text in _lines(path):
            # Bazel writes the value of each variable that it watches to disk.
            self.variables += _VARIABLE.findall(_CREDENTIALS.sub("", text))
            expanded = _VARIABLE.sub(lambda match: os.environ.get(match[1]) or match[0], text)
            try:
                self._read_line(Line(expanded, f"{path}:{number}", is_constraint), path.parent)
            except (ValueError, argparse.ArgumentError, OSError) as error:
                sys.exit(f"{path}:{number}: {error}")

    def _read_line(self, line: Line, folder: Path) -> None:
        # The options start at the first word that begins with a dash.
        requirement, dash, rest = f" {line.text}".replace("\t", " ").partition(" -")
        options, unknown = _OPTIONS.parse_known_args(shlex.split(dash + rest))
        indexes = options.index_url + options.extra_index_url
        included = options.requirement + options.constraint
        names_places = bool(indexes or options.find_links or options.no_index)
        if requirement or options.editable:
            if names_places or included:
                raise ValueError("pip ignores this option after a package; put it on a line of its own")
            line.hashes = options.hash
            self._add_package(line, requirement.strip(), folder)
            return

        if options.hash:
            raise ValueError("pip ignores a hash on a line of its own; end the line above with a backslash")
        if options.index_url and self.names_an_index:
            raise ValueError(
                "--index-url makes pip forget the indexes above; put it first, and --extra-index-url below"
            )
        if len(options.find_links) > 1 or len(options.index_url) > 1 or len(included) > 1:
            raise ValueError("pip reads only one of these options; put each on a line of its own")
        if included and (names_places or unknown):
            raise ValueError("pip ignores other options beside an included file; put each on a line of its own")
        for place in map(_split_url, indexes + options.find_links):
            if place.scheme == "file" and not (folder / unquote(place.path)).exists():
                raise ValueError("this place does not exist, and pip would go on without it")

        if included:
            if "://" in included[0]:
                raise ValueError("a change of this file would go unseen; include a copy of it, by its path")
            self.read((folder / included[0]).resolve(), is_constraint=bool(options.constraint))
            return
        if indexes:
            self.names_an_index = True
        if names_places:
            self.names_places = True
        if options.find_links and (folder / options.find_links[0]).exists():
            # pip reads the line from another folder. Of two --find-links on a line, it takes the first.
            line.text = f"--find-links {shlex.quote(str(folder / options.find_links[0]))} {line.text}"
        self.options.append(Line(line.text, line.origin))

    def _add_package(self, line: Line, requirement: str, folder: Path) -> None:
        if requirement:  # An editable project has none.
            _parse_requirement(line, requirement)
        if self.package and line.name != self.package:
            return
        if line.marker and not _holds(line.marker):
            return
        self.packages.append(line)
        if line.place:
            self._locate(line, folder)

    def _locate(self, line: Line, folder: Path) -> None:
        """Makes a relative place absolute, since pip would take it as relative to its working folder."""
        url = _split_url(line.place)
        if url.scheme not in ("", "file"):
            return
        path = folder / (unquote(url.path) if url.scheme else line.place)
        fragment = f"#{url.fragment}" if url.scheme and url.fragment else ""
        if not line.hashes and not fragment:
            self.wheels.append(str(path))
        if not url.scheme or not url.path.startswith("/"):
            line.text = path.as_uri() + fragment + "".join(f" --hash={each}" for each in line.hashes)
            if url.scheme:
                line.place = path.as_uri() + fragment


def _parse_requirement(line: Line, requirement: str) -> None:
    """Fills in the line's name, versions, place and marker."""
    for form in _FORMS:
        if match := form.fullmatch(requirement):
            break
    else:
        raise ValueError(
            "this is not a line of pip's format, such as name==version. "
            "`uv export` and `poetry export` write a lock file in that format"
        )
    parts = {key: value for key, value in match.groupdict().items() if value}
    line.versions = parts.get("versions", "")
    line.place = parts.get("place", "")
    line.marker = parts.get("marker", "")
    line.name = _normalized(parts.get("name", "")) or _name_of_wheel(line.place)


def _split_url(text: str) -> SplitResult:
    """Splits a URL or a path. Its error does not quote the URL, whose fault is most often in a password."""
    try:
        url = urlsplit(text)
        if url.scheme in ("http", "https"):
            _ = url.port  # This raises if a password's slash has cut the host off.
    except ValueError:
        raise ValueError("this URL is not valid; in a password, write / ? # [ ] as %2F %3F %23 %5B %5D") from None
    return url


def _normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _file_name(place: str) -> str:
    return unquote(_split_url(place).path).rpartition("/")[2]


def _name_of_wheel(place: str) -> str:
    """Returns the package whose wheel is at a URL or path. It is empty if that is no wheel."""
    file = _file_name(place)
    return _normalized(file.partition("-")[0]) if file.endswith(".whl") else ""


def _holds(marker: str) -> bool:
    """Returns whether an environment marker is true for this Python and this machine."""
    from pip._vendor.packaging.markers import Marker

    return Marker(marker).evaluate({"extra": ""})


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yields each line's number and text, without comments and blank lines. A final backslash continues a line."""
    data = path.read_bytes()
    lines = data.decode(json.detect_encoding(data), "replace").splitlines()
    first_number, joined = 1, ""
    # The added blank line ends a last line that has a backslash.
    for number, line in enumerate([*lines, ""], 1):
        line = line.rstrip()
        if line.lstrip().startswith("#"):
            line = ""
        joined += line.removesuffix("\\")
        if line.endswith("\\"):
            continue
        if text := re.split(r"\s#", joined)[0].strip():
            yield first_number, text
        first_number, joined = number + 1, ""


def plain_pins(requirements: Requirements) -> dict[str, str]:
    """Returns each package's version if the lines say nothing but `name==version`. Otherwise the result is empty."""
    if requirements.options or len(requirements.files) > 1:
        return {}
    pins: dict[str, str] = {}
    for line in requirements.packages:
        pin = _PIN.fullmatch(line.versions)
        if not pin or line.marker or line.hashes:
            return {}
        # Only pip can tell whether two pins of one package agree.
        if pins.setdefault(line.name, pin[1]) != pin[1]:
            return {}
    return pins


def direct_download(line: Line, requirements: Requirements) -> dict[str, str] | None:
    """Returns what a downloader needs, if the line gives a wheel's URL and one SHA-256 and no other line has a say."""
    url = urlsplit(line.place)
    if url.scheme not in ("file", "http", "https") or _name_of_wheel(line.place) != line.name or not line.name:
        return None
    if line.is_constraint or [other.name for other in requirements.packages].count(line.name) > 1:
        return None
    hashes = {each.lower() for each in line.hashes}
    hashes |= {f"sha256:{each.lower()}" for each in parse_qs(url.fragment).get("sha256", [])}
    match = re.fullmatch(r"sha256:([0-9a-f]{64})", " ".join(hashes))
    if not match:
        return None
    return {
        "url": url._replace(netloc=url.netloc.rpartition("@")[2], fragment="").geturl(),
        "file": _file_name(line.place),
        "sha256": match[1],
        "login": unquote(url.username or ""),
        "password": unquote(url.password or ""),
    }


def describe(path: Path, package: str) -> dict[str, Any]:
    requirements = Requirements(package)
    requirements.read(path)
    is_exact = any(line.place or "==" in line.versions for line in requirements.packages)
    if not is_exact or all(line.is_constraint for line in requirements.packages):
        name = package or "name"
        sys.exit(f"{path} has no line of the form {name}==VERSION or {name} @ URL for this Python and this machine")
    return {
        "files": requirements.files,
        "wheels": requirements.wheels,
        "variables": requirements.variables,
        "names_places": requirements.names_places,
        "pins": plain_pins(requirements),
        "options": [vars(line) for line in requirements.options],
        "packages": [vars(line) | {"download": direct_download(line, requirements)} for line in requirements.packages],
    }


if __name__ == "__main__":
    try:
        json.dump(describe(Path(sys.argv[1]).absolute(), "".join(sys.argv[2:])), sys.stdout)
    except OSError as error:
        sys.exit(str(error))
