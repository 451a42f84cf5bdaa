"""Turns the text that PyTorch prints for a schema into one that it parses back to the same schema.

PyTorch prints `Tensor!` as `Tensor($0! -> )`, `int[] x=[1, 1]` as `int[] x=1`, and -0.0 as `0.`. It also garbles any
string that is not ASCII. So the annotations are mended, and each default is written again from its value.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Container, Sequence

from torchgen_lib.model.schema_parser import STRING

_DEFAULT = re.compile(rf"=(?:{STRING}|\[[^\]]*\]|[^,)]+)")
_WRITTEN_ALONE = re.compile(r"\(\$\d+! -> \)")
# The annotation of a list's items is printed after their whole type: `Tensor(a!)?[]` as `Tensor?(a!)[]`.
_AFTER_OPTIONAL = re.compile(r"\?(?P<annotation>!|\([^()]*\))")
# In a list of lists, the name of the innermost items' alias set is not printed: `Tensor(a!)[][]` is `Tensor[](!)[]`.
_WITHOUT_A_NAME = re.compile(r"(?P<suffixes>(?:\?|\[\])+)\((?P<write>!?)\)")
# Alias sets are printed in any order, but the parser reads none that follows `*`.
_ALIAS_SETS = re.compile(r"(?<![\w*])[\w*]+(?:\|[\w*]+)+")
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t"}


def as_declared(printed: str, defaults: Sequence[object]) -> str:
    """Returns the schema that PyTorch prints as `printed`. `defaults` has the value of each default, in order."""
    # The defaults are taken out first, since a string may hold what looks like an annotation.
    bare = _WRITTEN_ALONE.sub("!", _DEFAULT.sub("=", printed))
    bare = _ALIAS_SETS.sub(lambda found: "|".join(sorted(found[0].split("|"), key=lambda name: name == "*")), bare)
    bare = bare.replace("Union(, ", "Union(")  # PyTorch prints this comma if the first member was a Scalar.
    words = set(re.findall(r"\w+", bare))
    # Each side counts its new names from the start, so that the first such result aliases the first such argument.
    bare = ") -> ".join(_with_alias_names(side, words) for side in bare.split(") -> "))
    text, *after_defaults = _AFTER_OPTIONAL.sub(r"\g<annotation>?", bare).split("=")
    for default, rest in zip(defaults, after_defaults, strict=True):
        text += f"={_literal(default)}{rest}"
    return text


def _with_alias_names(text: str, taken: Container[str]) -> str:
    """Returns the text with a new name in each annotation that has lost its own."""
    names = (name for number in itertools.count() if (name := f"items{number}") not in taken)
    return _WITHOUT_A_NAME.sub(lambda found: f"({next(names)}{found['write']}){found['suffixes']}", text)


def _literal(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, dict):
        return str(value["text"])
    if isinstance(value, str):
        # Octal escapes keep the output ASCII, so that no terminal's or file's encoding can change a default.
        return '"' + "".join(map(_escaped, value.encode(errors="surrogateescape"))) + '"'
    return repr(value)


def _escaped(byte: int) -> str:
    character = chr(byte)
    if character in _ESCAPES:
        return _ESCAPES[character]
    return character if " " <= character <= "~" else f"\\{byte:03o}"
