"""Finds the names that a generated source uses, so that its header set can leave out the declarations of all others."""

from __future__ import annotations

import re
from itertools import pairwise
from typing import NamedTuple

from torchgen_lib.support.cpp_lexer import COMMENT_OR_LITERAL

# A name with its qualifiers, and the bracket after it if it is called. A member, as in `self.sum()`, does not match.
_NAME = re.compile(r"(?<![\w.])\w+(?:\s*::\s*\w+)*(?:\s*[(<])?", re.A)


class UsedNames(NamedTuple):
    """The names in some C++, outside its comments and literals."""

    words: set[str]
    """Every name, without its qualifiers."""
    functions: dict[str, set[str]]
    """The names that may be functions, by the scope before them: `at::cos` is under "at", and `cos(x)` under ""."""


def used_names(code: str) -> UsedNames:
    """Returns the names in `code`. One that is neither qualified nor called is taken for a variable or a type."""
    used = UsedNames(set(), {})
    for text in set(_NAME.findall(COMMENT_OR_LITERAL.sub(" ", code))):
        parts = [part.strip() for part in text.rstrip("(<").split("::")]
        used.words.update(parts)
        if len(parts) == 1 and text.endswith(("(", "<")):
            used.functions.setdefault("", set()).add(parts[0])
        for scope, name in pairwise(parts):
            used.functions.setdefault(scope, set()).add(name)
    return used
