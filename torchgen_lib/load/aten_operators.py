"""Gives a backend or an ExecuTorch library the operators of ATen that it names, without loading all the others.

The rules between entries concern only related operators, such as `add`, `add_` and `add.out`. So a group of those loads
to the same model with or without the rest of the file. A fault in an entry that is left out is not reported.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Protocol

from torchgen_lib.load.dialect import NATIVE_FUNCTIONS
from torchgen_lib.load.failed_operators import stem_of, stem_of_word
from torchgen_lib.load.operators import parse_native_yaml, read_operators
from torchgen_lib.load.tags import parse_tags_yaml
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.model.operator import ATEN, OperatorSet
from torchgen_lib.support.diagnostics import InputError
from torchgen_lib.support.lazy_attribute import lazy_attribute
from torchgen_lib.support.source_text import read_source

_ENTRY_START = "\n- func: "
_NAME = re.compile(r"\w+(?=[.(])", re.A)
# A line that starts at the margin, but is neither a comment nor the start of an entry.
_OTHER_LINE = re.compile(r"\n(?![ \n#]|- func: |\Z)")
# A value in quotes or brackets, or with an anchor or a tag.
_SPECIAL_VALUE = re.compile(r"""\n(?!- func: \w)[ -]+(?:\w[\w, ]*:[ \t]+)?(["'\[{&!?].*)""")
_ENDS_ON_ITS_LINE = re.compile(r"""(?:[\[{](?:[\w, ]|'\w*'|"\w*")*[\]}]|'[^']*'|"[^"\\]*") *(?:#.*)?""")


class AtenOperators(Protocol):
    """ATen's operators. Two calls may return different objects for one operator."""

    def all(self) -> OperatorSet:
        """Returns every operator."""

    def including(self, names: Iterable[str]) -> OperatorSet:
        """Returns at least the operators with these names or schemas, and their other forms and overloads."""

    def declared_count(self) -> int:
        """Returns the number of entries in ATen's file."""


class LoadedOperators:
    """Operators that are loaded already."""

    def __init__(self, operators: OperatorSet) -> None:
        self._operators = operators

    def all(self) -> OperatorSet:
        return self._operators

    def including(self, names: Iterable[str]) -> OperatorSet:
        return self._operators

    def declared_count(self) -> int:
        return len([f for f in self._operators.native_functions if not f.generated])


class OperatorsInFile:
    """Operators that are loaded when they are asked for. Each method may raise `InputError`."""

    def __init__(self, path: str, tags_path: str) -> None:
        self._path = path
        self._tags_path = tags_path
        self._tags = parse_tags_yaml(tags_path)
        self._pieces = _cut_into_entries(read_source(path))

    def all(self) -> OperatorSet:
        return self._whole_file.all()

    def including(self, names: Iterable[str]) -> OperatorSet:
        if not self._pieces:
            return self.all()
        stems = {stem_of(name) for name in names}
        kept = [self._pieces[0]]
        for entry in self._pieces[1:]:
            name = _NAME.match(entry)
            if name is None or stem_of_word(name[0]) in stems:
                kept.append(_ENTRY_START + entry)
            else:
                kept.append("\n" * (entry.count("\n") + 1))  # The other entries keep their line numbers.
        try:
            document = Document(self._path, may_be_empty=True, text="".join(kept).removeprefix("\n"))
            operators, _ = read_operators(document, ATEN, self._tags, NATIVE_FUNCTIONS)
            document.raise_if_faulty()
        except InputError:
            return self.all()  # The advice for a fault may name any operator.
        return operators

    def declared_count(self) -> int:
        if not self._pieces:
            return self._whole_file.declared_count()
        return len(self._pieces) - 1

    @lazy_attribute
    def _whole_file(self) -> LoadedOperators:
        return LoadedOperators(parse_native_yaml(self._path, self._tags_path))


def _cut_into_entries(text: str) -> list[str]:
    """Returns a line break and the comments before the first entry, and then each entry without its `- func: `.

    Returns nothing if only a YAML parser could tell where the entries start, or if one might refer to another.
    """
    text = "\n" + text
    if _OTHER_LINE.search(text):
        return []
    if not all(map(_ENDS_ON_ITS_LINE.fullmatch, _SPECIAL_VALUE.findall(text))):
        return []
    pieces = text.split(_ENTRY_START)
    has_only_comments = all(line.strip()[:1] in ("", "#") for line in pieces[0].split("\n"))
    return pieces if has_only_comments and len(pieces) > 1 else []
