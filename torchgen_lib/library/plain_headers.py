"""Tells whether the headers of some ufuncs are *plain*: they use only numbers, <cmath> and `torchgen_lib::math`.

<torchgen_lib/ufunc.h> promises PyTorch's types of numbers and vectors, and with them comes much of the standard
library. The CPU loops of plain headers compile several times as fast without all that. This is a guess from the tokens,
so a header that uses any name which is not known here counts as not plain.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.load.reserved import CPP_KEYWORDS
from torchgen_lib.support.cpp_lexer import Include, blanked, includes, split_directives, token_texts
from torchgen_lib.support.source_text import read_source

_MATH_TEXT = """\
    abs acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs fdim floor fma
    fmax fmin fmod frexp hypot ldexp lgamma log log10 log1p log2 modf nearbyint nextafter pow remainder rint round sin
    sinh sqrt tan tanh tgamma trunc"""
_INTEGERS_TEXT = "size_t int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t"
_OTHERS_IN_STD_TEXT = """\
    isfinite isinf isnan signbit lerp clamp max min swap bit_cast numeric_limits common_type_t conditional_t enable_if_t
    is_floating_point_v is_integral_v is_same_v is_signed_v is_unsigned_v make_unsigned_t
    floating_point integral same_as"""
_MACROS_TEXT = """\
    INFINITY NAN M_E M_LN10 M_LN2 M_LOG10E M_LOG2E M_PI M_PI_2 M_PI_4 M_SQRT1_2 M_SQRT2 M_1_PI M_2_PI M_2_SQRTPI
    C10_ALWAYS_INLINE C10_DEVICE C10_HOST C10_HOST_DEVICE C10_LIKELY C10_NOINLINE C10_UNLIKELY"""

KNOWN_IN_STD = frozenset(f"{_MATH_TEXT} {_INTEGERS_TEXT} {_OTHERS_IN_STD_TEXT}".split())
KNOWN_IN_MATH = frozenset(("abs", "clamp", "maximum", "minimum", "rsqrt", "sigmoid", "where"))
KNOWN_GLOBALS = frozenset(f"{_MATH_TEXT} {_INTEGERS_TEXT} {_MACROS_TEXT}".split()) | {
    f"{name}f" for name in _MATH_TEXT.split() if name != "abs"
}
_UNQUALIFIED = KNOWN_IN_MATH | KNOWN_GLOBALS | CPP_KEYWORDS | {"defined", "__CUDACC__", "__CUDA_ARCH__"}

_TORCH_NAMESPACES = frozenset(("at", "c10", "caffe2", "torch"))
# A name after any other word is being declared, as in `T x` and `class T`.
_BEFORE_A_USE = re.compile(
    r"return|else|do|case|throw|new|sizeof|and|or|not|const|constexpr|static|inline|using|typedef|C10_\w+"
)
_STANDARD_HEADER = re.compile(r"[a-z_]+")


class _Names(NamedTuple):
    """The unqualified names in one header."""

    declared: set[str]
    used: set[str]


class PlainHeaders:
    """Reads each of a library's own headers at most once."""

    def __init__(self, paths: Mapping[str, str]) -> None:
        """`paths` has each header's path, by the name under which it is included."""
        self._paths = paths
        self._file_names = {posixpath.basename(name) for name in paths}
        self._names: dict[str, _Names | None] = {}

    def are_plain(self, headers: Iterable[str]) -> bool:
        """True if these headers are plain together. With each must come those of the library that it includes."""
        declared = set(_UNQUALIFIED)
        used: set[str] = set()
        for header in headers:
            if header not in self._names:
                self._names[header] = self._read(self._paths[header])
            names = self._names[header]
            if names is None:
                return False
            declared |= names.declared
            used |= names.used
        return used <= declared

    def _read(self, path: str) -> _Names | None:
        """Returns the header's names, or None if it cannot be plain whatever the other headers declare."""
        text = read_source(path)
        if not all(self._is_known(include) for include in includes(text)):
            return None
        code, directives = split_directives(blanked(text))
        words = token_texts(code)
        macros = set()
        for directive in directives:
            if directive.keyword == "define":
                definition = token_texts(directive.rest)
                macros.update(definition[:1])
                words += [";", *definition[1:]]
            elif directive.keyword in ("if", "elif"):
                words += [";", *token_texts(directive.rest)]
        names = _names_in(words)
        if names is not None:
            names.declared.update(macros)
        return names

    def _is_known(self, include: Include) -> bool:
        name = include.name or ""
        if name in ("torchgen_lib/ufunc.h", "c10/macros/Macros.h"):
            return True
        if include.is_quoted:
            return posixpath.basename(name) in self._file_names
        return bool(_STANDARD_HEADER.fullmatch(name))


def _names_in(tokens: Sequence[str]) -> _Names | None:
    """Returns the unqualified names, or None if the code uses PyTorch's namespaces or an unknown name of `std`."""
    names = _Names(set(), set())
    words = [";", ";", ";", *tokens, ";"]
    for position in range(3, len(words) - 1):
        third, second, before, word, after = words[position - 3 : position + 2]
        if not word.isidentifier() or before in (".", "->"):
            continue
        if word in _TORCH_NAMESPACES or (word == "std" and after != "::"):
            return None
        if (second, before) == ("std", "::") and word not in KNOWN_IN_STD:
            return None
        is_qualified = before == "::" and second.isidentifier() and second not in CPP_KEYWORDS
        is_member_of_template = (second, before) == (">", "::")
        if after == "::" or is_qualified or is_member_of_template:
            continue
        if _ends_a_type(third, second, before) or (before, after) == ("using", "="):
            names.declared.add(word)
        else:
            names.used.add(word)
    return names


def _ends_a_type(third: str, second: str, before: str) -> bool:
    """True if these three words show that the next is being declared, as `T` and `const T&` do."""
    if before == "&":
        return third == "const" and second.isidentifier()
    return before.isidentifier() and not _BEFORE_A_USE.fullmatch(before)
