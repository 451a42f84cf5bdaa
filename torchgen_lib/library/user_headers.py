"""Which of a library's own headers a generated source has to include.

A header is left out only to save compiles, so it is included wherever it may change what the source means: by another
overload, a specialisation or a macro, too, and not only for the source itself but for the other headers in it.
"""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from torchgen_lib.library.declared_names import LIBRARY_NAMESPACES, declared_names
from torchgen_lib.load.reserved import CPP_KEYWORDS
from torchgen_lib.model.formula import names_in
from torchgen_lib.support.cpp_lexer import Include, blanked, includes, split_directives
from torchgen_lib.support.source_text import read_source

_EVERYWHERE = frozenset(("Tensor", "Scalar", "int64_t", "size_t", "defined", *CPP_KEYWORDS))
_WITH_NAMES = ("define", "undef", "if", "ifdef", "ifndef", "elif", "elifdef", "elifndef")
_TORCH_FOLDERS = ("ATen/", "c10/", "torch/", "torchgen_lib/")
_GENERATED_SUFFIX = re.compile(r"(_[0-9]+|_native)?\.h$")


def own_names(code: str) -> set[str]:
    """The names in C++ code that PyTorch and the language do not plainly own."""
    names = names_in(code)
    return {
        n.text for n in names if n.path.removeprefix("::").partition("::")[0] not in LIBRARY_NAMESPACES
    } - _EVERYWHERE


class _Header(NamedTuple):
    mentioned: set[str]
    declared: set[str]
    includes: list[Include]
    has_code: bool
    has_unnamed_effects: bool


def _read(path: str) -> _Header:
    text = read_source(path)
    code, directives = split_directives(blanked(text))
    declared, has_unnamed_effects = declared_names(code)
    mentioned = own_names(code)
    for keyword, rest in directives:
        if keyword in _WITH_NAMES:
            mentioned |= own_names(rest)
        if keyword in ("define", "undef"):
            declared.update(name.text for name in names_in(rest)[:1])
    return _Header(mentioned, declared - _EVERYWHERE, list(includes(text)), bool(code.strip()), has_unnamed_effects)


class UserHeaders:
    def __init__(self, paths: Mapping[str, str], stems: Collection[str]) -> None:
        """`paths` has each header's path by the name under which it is included. `stems` are the operator files'."""
        headers = {include: _read(path) for include, path in paths.items()}
        self._order = {include: number for number, include in enumerate(headers)}
        self._mentioning = _index((include, header.mentioned) for include, header in headers.items())
        self._headers = headers
        self._declaring = _index((include, header.declared) for include, header in headers.items())
        self._extending = _index((include, h.mentioned) for include, h in headers.items() if h.has_unnamed_effects)
        """By a name, those that may have an operator or a specialisation for it."""
        self._by_file_name = _index((include, [posixpath.basename(include)]) for include in headers)
        self._always = {include for include, header in headers.items() if not header.has_code}
        self._unclear = set()
        """Those that may declare more than can be read from them."""
        for include, header in headers.items():
            unlisted = [each for each in header.includes if _file_name(each) not in self._by_file_name]
            if header.has_unnamed_effects or any(_may_be_the_users(each, stems) for each in unlisted):
                self._unclear.add(include)

    def declaring(self, names: Collection[str], *, for_cuda: bool = False) -> list[str]:
        """Returns the headers for code that uses `names`, in the user's order."""
        return self._with_needs(self._always, names, for_cuda)

    def for_formulas(self, names: Collection[str]) -> list[str]:
        """Adds the unclear headers: a call may fall back on ATen's function of its name, with no error."""
        return self._with_needs(self._always | self._unclear, names, for_cuda=False)

    def _with_needs(self, start: set[str], names: Collection[str], for_cuda: bool) -> list[str]:
        pending = [*start, *(include for name in names for include in self._mentioning.get(name, ()))]
        found: set[str] = set()
        # Each name is followed once, or the time would grow with the square of the headers that share it.
        followed_uses: set[str] = set()
        followed_declarations: set[str] = set()
        followed_files: set[str] = set()
        while pending:
            include = pending.pop()
            if include not in found and (for_cuda or not include.endswith(".cuh")):
                found.add(include)
                header = self._headers[include]
                pending += _follow(header.mentioned, self._declaring, followed_uses)
                pending += _follow(header.declared, self._extending, followed_declarations)
                pending += _follow(set(map(_file_name, header.includes)), self._by_file_name, followed_files)
        return sorted(found, key=self._order.__getitem__)


def _follow(names: set[str], index: Mapping[str, list[str]], followed: set[str]) -> list[str]:
    """Returns the headers under those names that are not yet in `followed`, and adds the names to it."""
    new = names - followed
    followed |= new
    return [include for name in new for include in index.get(name, ())]


def _file_name(include: Include) -> str:
    return posixpath.basename(include.name or "")


def _index(names_by_header: Iterable[tuple[str, Iterable[str]]]) -> dict[str, list[str]]:
    headers = defaultdict(list)
    for include, names in names_by_header:
        for name in names:
            headers[name].append(include)
    return headers


def _may_be_the_users(include: Include, stems: Collection[str]) -> bool:
    """Returns False for PyTorch's headers, the system's, CUDA's and the generated ones."""
    if include.name is None:
        return True
    if include.name.startswith(_TORCH_FOLDERS) or include.name.endswith(".cuh"):
        return False
    if not include.is_quoted:
        return "/" in include.name and not include.name.startswith(("sys/", "cuda/", "thrust/"))
    name = posixpath.basename(include.name)
    return name.removesuffix(".h") not in stems and _GENERATED_SUFFIX.sub("", name) not in stems
