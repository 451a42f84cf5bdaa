"""Looks up where a tree's C++ and CUDA functions are defined, and what is registered for its dispatch stubs.

ATen has thousands of files. So a quick search of their raw text picks out the few that may matter, and only those are
parsed.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from torchgen_lib.explain.cpp_file import HEADER_EXTENSIONS, CppFile, Definition
from torchgen_lib.explain.source_tree import SourceTree

_EXTENSIONS = (".cpp", ".cc", ".cxx", ".cu", ".mm", *HEADER_EXTENSIONS)
# `REGISTER_DISPATCH(add_stub, &add_kernel)` and its variants. Some name an instruction set before the function.
_REGISTRATION = re.compile(
    r"REGISTER_\w{0,50}DISPATCH\s*\(\s*(?P<stub>\w+)\s*,(?:\s*[A-Z\d]+\s*,)?[\s&(]*(?P<function>(?:\w+::)*\w+)"
)
_MACRO_WITH_PARAMETERS = re.compile(r"#[ \t]*define[ \t]+\w+\(")
# The name before the first `(` of a line that is not indented, as in the first line of most definitions.
_UNINDENTED_NAME = re.compile(r"\n(?:[A-Za-z_][^\n(]*[ &*:])?(\w+) ?\(")


class StubRegistration(NamedTuple):
    """One `REGISTER_DISPATCH`, which gives a dispatch stub its function for one device or instruction set."""

    function: str
    file: CppFile
    place: str


class CppIndex:
    """The C++ and CUDA files of a tree. In a checkout of PyTorch, they are those of ATen alone."""

    def __init__(self, tree: SourceTree) -> None:
        self._files = [CppFile(source) for source in tree.files(tree.subfolder_or_top("aten/src/ATen"), _EXTENSIONS)]
        self._sources_with_macros = set()
        """The sources whose raw text may not show what they define."""
        self.stubs: dict[str, list[StubRegistration]] = {}
        """The registrations for each stub, by the stub's name."""
        for file in self._files:
            if not file.is_header and _MACRO_WITH_PARAMETERS.search(file.source.text):
                self._sources_with_macros.add(file)
            if "REGISTER_" in file.source.text and "_DISPATCH" in file.source.text:
                self._add_registrations(file)

    def _add_registrations(self, file: CppFile) -> None:
        for match in _REGISTRATION.finditer(file.code.text):
            if match["function"] != "nullptr":
                registration = StubRegistration(match["function"], file, file.code.place(match.start()))
                self.stubs.setdefault(match["stub"], []).append(registration)

    def definitions(self, name: str) -> list[Definition]:
        """Returns every definition with this `Definition.name`."""
        name_before_parenthesis = _pattern_for_use(name)
        found = []
        for file in self._files:
            searched = file.code if file in self._sources_with_macros else file.source
            if name_before_parenthesis.search(searched.text):
                found += file.definitions.get(name, [])
        return found

    def exported(self, name: str) -> Sequence[Definition]:
        """Returns the definitions of `name` that other files can call. For speed, indented ones are not looked for."""
        found = []
        for file in self._files_by_unindented_name.get(name, []):
            found += [definition for definition in file.definitions.get(name, []) if not definition.is_local]
        return found

    @cached_property
    def _files_by_unindented_name(self) -> dict[str, list[CppFile]]:
        files: dict[str, list[CppFile]] = {}
        for file in self._files:
            for name in set(_UNINDENTED_NAME.findall(f"\n{file.source.text}")):
                files.setdefault(name, []).append(file)
        return files


def _pattern_for_use(name: str) -> re.Pattern[str]:
    """Returns a pattern for `name(`, which allows spaces between the parts of a name such as `MACRO(a,b)`."""
    first, *rest = [re.escape(part) for part in re.findall(r"\w+|\W", name)]
    # The word boundary is checked after the word: a pattern that starts with plain text is searched much faster.
    whole_word = rf"{first}(?<![\w.]{first})"
    return re.compile(r"\s*".join([whole_word, *rest, r"\("]))
