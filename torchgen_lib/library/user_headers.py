"""Finds which of a library's own headers a generated source has to include.

A header is left out only to save compiles, so it is included wherever it may change what the source means. It can do
that with another overload, a specialisation or a macro, and for the source itself or for the other headers in it.

A header is known here by the name under which it is included.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from torchgen_lib.library.declared_names import FOREIGN_NAMESPACES, declared_names
from torchgen_lib.load.reserved import CPP_KEYWORDS
from torchgen_lib.model.formula import names_in
from torchgen_lib.support.cpp_lexer import Include, blanked, includes, split_directives, without_template_arguments
from torchgen_lib.support.source_text import read_source

# Nearly every header has these names, so they tell nothing about what it is for.
_COMMON_NAMES = frozenset(("Tensor", "Scalar", "int64_t", "size_t", "defined", *CPP_KEYWORDS))
_DIRECTIVES_WITH_NAMES = ("define", "undef", "if", "ifdef", "ifndef", "elif", "elifdef", "elifndef")
_TORCH_FOLDERS = ("ATen/", "c10/", "torch/", "torchgen_lib/")
_SYSTEM_FOLDERS = ("sys/", "cuda/", "thrust/")
_CUDA_HEADER = re.compile(r"(?:ATen/|c10/)?cuda/|cu(?:da|blas|dnn|sparse|solver|fft|rand)\w*\.h|thrust/|.*\.cuh$")
# What follows the operator file's stem in the name of a generated header.
_GENERATED_SUFFIX = re.compile(r"(_[0-9]+|_native)?\.h$")
# It is how most headers of ufuncs start, and only code in that namespace can see it.
_MATH_FOR_UFUNCS = re.compile(r"(\bufunc\s*\{)\s*using\s+namespace\s+(?:::)?torchgen_lib::math\s*;")

_Index = dict[str, list[str]]
"""Lists of headers, by a name that they have in common."""


def own_names(code: str) -> set[str]:
    """Returns the names in C++ code that do not plainly belong to PyTorch or to the language."""
    found = set()
    for name in names_in(code):
        outermost_namespace = name.path.removeprefix("::").split("::")[0]
        if outermost_namespace not in FOREIGN_NAMESPACES:
            found.add(name.text)
    return found - _COMMON_NAMES


class _Header(NamedTuple):
    """What can be read from one header's own text."""

    mentioned: set[str]
    """The names that it declares or uses."""
    declared: set[str]
    """The names that it declares, with its macros."""
    includes: list[Include]
    has_code: bool
    """False if it has only preprocessor lines and comments."""
    has_unnamed_effects: bool
    """True if the header can change the meaning of code that uses none of its names, as `using namespace` can."""
    can_affect_formulas: bool
    """The same, for code outside the namespace of ufuncs."""


class UserHeaders:
    """A library's own headers, indexed by the names in them."""

    def __init__(self, paths: Mapping[str, str], stems: Collection[str]) -> None:
        """Reads the headers. `paths` has each one's path by its name, and `stems` are those of the operator files."""
        self.paths = paths
        self._headers = {name: _read_header(path) for name, path in paths.items()}
        self._positions = {name: position for position, name in enumerate(paths)}
        self._by_file_name: _Index = {}
        self._mentioning: _Index = {}
        self._declaring: _Index = {}
        self._extending: _Index = {}
        """The headers that may have an operator or a specialisation for each C++ name."""
        self._always: set[str] = set()
        """The headers with only preprocessor lines, which may set up anything."""
        for name, header in self._headers.items():
            _add(self._by_file_name, [posixpath.basename(name)], name)
            _add(self._mentioning, header.mentioned, name)
            _add(self._declaring, header.declared, name)
            if header.has_unnamed_effects:
                _add(self._extending, header.mentioned, name)
            if not header.has_code:
                self._always.add(name)
        self._unclear = {name for name, header in self._headers.items() if self._is_unclear(header, stems)}
        self._needing_cuda = {name for name, header in self._headers.items() if _needs_cuda(name, header)}

    def declaring(self, names: Collection[str], *, for_cuda: bool = False) -> list[str]:
        """Returns the headers for code that uses `names`, in the user's order. Only CUDA code gets a `.cuh`."""
        return self._with_all_they_need(self._always, names, for_cuda)

    def for_formulas(self, names: Collection[str], kernel_headers: Collection[str] = ()) -> list[str]:
        """Returns the headers for formulas that use `names`, with every header whose declarations are unclear.

        If such a header were missing, a call could fall back on ATen's function of the same name, with no error.
        But `kernel_headers` were not written for formulas, and may need CUDA, so a formula must use one of their names.
        """
        return self._with_all_they_need(self._always | self._unclear.difference(kernel_headers), names, for_cuda=False)

    def declaring_function(self, qualified_name: str) -> list[str]:
        """Returns the headers that plainly declare a function such as `::cpu::forward`, and not `::gpu::forward`."""
        *scopes, name = _path_of(qualified_name)
        wanted = own_names(" ".join(scopes)) - FOREIGN_NAMESPACES
        # A class's static function is only mentioned.
        for index in (self._declaring, self._mentioning):
            found = [header for header in index.get(name, ()) if wanted <= self._headers[header].mentioned]
            if found:
                return found
        return []

    def for_function(self, qualified_name: str, *, for_cuda: bool) -> set[str]:
        """Returns the headers for a call of an existing function, or none if no header can have it.

        The call is qualified, so no other header can change its meaning. A header that exists already includes what it
        needs, or relies on one with only preprocessor lines.
        """
        path = _path_of(qualified_name)
        declaring = set(self.declaring_function(qualified_name))
        guessed = set(self._always)
        if not declaring:
            # It comes from `deps`, or a macro opens its namespace.
            guessed.update(self._unclear, self._declaring.get(path[-1], ()))
        for template_argument in own_names(qualified_name).difference(path):
            guessed.update(self._declaring.get(template_argument, ()))
        if for_cuda:
            return declaring | guessed
        usable = {name for name in declaring if not name.endswith(".cuh")}
        return usable | (guessed - self._needing_cuda)

    def in_order(self, headers: Iterable[str]) -> list[str]:
        """Returns the headers in the order in which the user has listed them."""
        return sorted(headers, key=lambda name: self._positions[name])

    def _is_unclear(self, header: _Header, stems: Collection[str]) -> bool:
        """True if the header may declare more than can be read from it."""
        if header.can_affect_formulas:
            return True
        for include in header.includes:
            is_listed = _file_name(include) in self._by_file_name
            if not is_listed and _may_be_the_users(include, stems):
                return True
        return False

    def _with_all_they_need(self, start: set[str], names: Collection[str], for_cuda: bool) -> list[str]:
        """Returns the headers in `start` and those that mention `names`, with every header that those may need."""
        pending = list(start)
        for name in names:
            pending += self._mentioning.get(name, ())
        found: set[str] = set()
        # Each name is followed once, or the time would grow with the square of the headers that share it.
        followed_uses: set[str] = set()
        followed_declarations: set[str] = set()
        followed_files: set[str] = set()
        while pending:
            name = pending.pop()
            if name in found or (name.endswith(".cuh") and not for_cuda):
                continue
            found.add(name)
            header = self._headers[name]
            included_files = {_file_name(include) for include in header.includes}
            pending += _follow(header.mentioned, self._declaring, followed_uses)
            pending += _follow(header.declared, self._extending, followed_declarations)
            pending += _follow(included_files, self._by_file_name, followed_files)
        return self.in_order(found)


def _read_header(path: str) -> _Header:
    text = read_source(path)
    code, directives = split_directives(blanked(text))
    declared, has_unnamed_effects = declared_names(code)
    mentioned = own_names(code)
    for directive in directives:
        if directive.keyword in _DIRECTIVES_WITH_NAMES:
            mentioned |= own_names(directive.rest)
        if directive.keyword in ("define", "undef"):
            names = names_in(directive.rest)
            if names:
                declared.add(names[0].text)
    return _Header(
        mentioned=mentioned,
        declared=declared - _COMMON_NAMES,
        includes=list(includes(text)),
        has_code=bool(code.strip()),
        has_unnamed_effects=has_unnamed_effects,
        can_affect_formulas=has_unnamed_effects
        and declared_names(_MATH_FOR_UFUNCS.sub(r"\1", code)).has_unnamed_effects,
    )


def _needs_cuda(name: str, header: _Header) -> bool:
    """True for a `.cuh`, and for a header that includes one of CUDA's under whatever condition."""
    included = [include.name or "" for include in header.includes]
    return name.endswith(".cuh") or any(_CUDA_HEADER.match(path) for path in included)


def _path_of(qualified_name: str) -> list[str]:
    """Returns `["ns", "f"]` for `::ns::f<true>`."""
    return re.findall(r"\w+", without_template_arguments(qualified_name))


def _add(index: _Index, names: Iterable[str], header: str) -> None:
    """Lists the header under each of the names."""
    for name in names:
        index.setdefault(name, []).append(header)


def _follow(names: set[str], index: _Index, followed: set[str]) -> list[str]:
    """Returns the headers listed under those names that are not yet in `followed`, and adds the names to it."""
    new_names = names - followed
    followed |= new_names
    headers: list[str] = []
    for name in new_names:
        headers += index.get(name, ())
    return headers


def _file_name(include: Include) -> str:
    """Returns the included file's name without its folder, or '' if a macro gives the name."""
    return posixpath.basename(include.name or "")


def _may_be_the_users(include: Include, stems: Collection[str]) -> bool:
    """True unless the included header is plainly PyTorch's, the system's, CUDA's or a generated one."""
    if include.name is None:
        return True
    if include.name.startswith(_TORCH_FOLDERS) or include.name.endswith(".cuh"):
        return False
    if not include.is_quoted:
        return "/" in include.name and not include.name.startswith(_SYSTEM_FOLDERS)
    name = posixpath.basename(include.name)
    is_generated = name.removesuffix(".h") in stems or _GENERATED_SUFFIX.sub("", name) in stems
    return not is_generated
