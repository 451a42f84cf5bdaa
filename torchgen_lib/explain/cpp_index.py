"""Where a tree's C++ and CUDA functions are defined, and its dispatch stubs registered. A file is parsed on demand."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from torchgen_lib.explain.cpp_macros import code_of
from torchgen_lib.explain.source_tree import SourceFile, SourceTree

_HEADERS = (".cuh", ".h", ".hh", ".hpp")
_EXTENSIONS = (".cpp", ".cc", ".cxx", ".cu", ".mm", *_HEADERS)
_REGISTRATION = re.compile(r"REGISTER_\w{0,50}DISPATCH\s*\(\s*(\w+)\s*,(?:\s*[A-Z\d]+\s*,)?[\s&(]*((?:\w+::)*\w+)")
_OWN_MACRO = re.compile(r"#[ \t]*define[ \t]+\w+\(")
_NAME_AT_MARGIN = re.compile(r"\n(?:[A-Za-z_][^\n(]*[ &*:])?(\w+) ?\(")
_STRUCTURE = re.compile(r"[{}]|#[ \t]*(if|el|endif)")
_DIRECTIVE = re.compile(r"#.*")
_NAMESPACE = re.compile(r"(\binline\s+)?\b(?:namespace\b([\w:\s]{0,300})|extern\s*)$")
_AFTER_PARAMETERS = re.compile(r"\)(?:[\w\s]*|\s*->[^()]*)$")
_NAME = re.compile(r"\b(?:\w+\s*\([\w\s,]*\)|(?P<name>(?:\w+::)*\w+)(?:\s*<[^()]*>)?)\s*$")
_STRUCT = re.compile(r"(?<=\bstruct )(?P<name>\w+)(?=\s*(?:<[^()]{0,300}>\s*)?$)")
_LONGEST_NAME = 200
_LONGEST_HEAD = 4000
_DEEPEST_NAMESPACE = 100


class Definition(NamedTuple):
    name: str
    """For `TORCH_META_FUNC2(add, Tensor)(...)` and the like, all before the parameters, with no spaces."""
    namespace: tuple[str, ...]
    """Without the anonymous and inline ones."""
    is_local: bool
    """Whether only its own file can call it."""
    file: CppFile
    start: int
    body: range

    @property
    def place(self) -> str:
        return self.file.code.place(self.start)


class Registration(NamedTuple):
    function: str
    file: CppFile
    place: str


class _Scope(NamedTuple):
    namespace: tuple[str, ...] | None
    """None inside anything but a namespace."""
    is_anonymous: bool = False
    function: Definition | None = None


class _Stack(NamedTuple):
    """Linked, so that an `#if` can keep it without a copy."""

    top: _Scope
    below: _Stack | None


class CppFile:
    def __init__(self, source: SourceFile) -> None:
        self.source = source
        self.is_header = source.path.endswith(_HEADERS)

    @cached_property
    def code(self) -> SourceFile:
        return self.source._replace(text=code_of(self.source.text))

    @cached_property
    def definitions(self) -> dict[str, list[Definition]]:
        """By name. Methods are left out."""
        found: dict[str, list[Definition]] = {}
        # A function may end once in each branch of an `#if`.
        for definition in {each.start: each for each in self._functions()}.values():
            found.setdefault(definition.name, []).append(definition)
        return found

    def _functions(self) -> Iterator[Definition]:
        text = self.code.text
        scopes, at_each_if, boundary = _Stack(_Scope(()), None), [], 0
        for match in _STRUCTURE.finditer(text):
            if match[1] == "if":
                at_each_if.append(scopes)
            elif match[1] == "el":  # Two branches may each open a brace that is closed once.
                scopes = at_each_if[-1] if at_each_if else scopes
            elif match[1]:
                del at_each_if[-1:]
            elif match[0] == "{":
                scopes = _Stack(self._scope(scopes.top, boundary, match.start()), scopes)
                boundary = boundary if scopes.top.namespace is None else match.end()
            elif scopes.below:
                function, scopes = scopes.top.function, scopes.below
                if function:
                    yield function._replace(body=range(function.body.start, match.start()))
                if scopes.top.namespace is not None and not _ends_argument(text, match.end()):
                    boundary = match.end()

    def _scope(self, outer: _Scope, boundary: int, brace: int) -> _Scope:
        if outer.namespace is None:
            return outer._replace(function=None) if outer.function else outer
        boundary = max(boundary, brace - _LONGEST_HEAD)
        start = max(boundary, self.code.text.rfind(";", boundary, brace) + 1)
        head = _DIRECTIVE.sub(lambda match: " " * len(match[0]), self.code.text[start:brace])
        if head.rstrip().endswith(("=", ",", "(")) or len(outer.namespace) > _DEEPEST_NAMESPACE:
            return _Scope(None)
        if opened := _NAMESPACE.search(head):
            names = () if opened[1] else tuple(re.findall(r"\w+", opened[2] or ""))
            return _Scope(outer.namespace + names, outer.is_anonymous or (opened[2] or "-").isspace())
        # CUDA code often launches from a functor, which counts as one function.
        name = _function_name(head) or (_STRUCT.search(head) if self.source.path.endswith(".cu") else None)
        if name is None or head.endswith("::", 0, name.start()):  # The latter is a method of a class template.
            return _Scope(None)
        *path, last = (name["name"] or "".join(name[0].split())).split("::")
        is_local = not self.is_header and (outer.is_anonymous or "static" in head[: name.start()].split())
        namespace = (*outer.namespace, *path)
        return _Scope(
            None, False, Definition(last, namespace, is_local, self, start + name.start(), range(brace, brace))
        )


def _ends_argument(text: str, position: int) -> bool:
    """As the braces of `Tensor bias = {})` do."""
    return text[position : position + 20].lstrip().startswith((",", ")"))


def _function_name(head: str) -> re.Match[str] | None:
    end = _AFTER_PARAMETERS.search(head)
    depth = 0
    for position in range(end.start(), 0, -1) if end else ():
        depth += (head[position] == ")") - (head[position] == "(")
        if depth == 0:
            return _NAME.search(head, max(0, position - _LONGEST_NAME), position)
    return None


class CppIndex:
    def __init__(self, tree: SourceTree) -> None:
        self._files = [CppFile(file) for file in tree.files(tree.first_of("aten/src/ATen"), _EXTENSIONS)]
        # What these define and register cannot be told from their text.
        self._with_macros = {f for f in self._files if not f.is_header and _OWN_MACRO.search(f.source.text)}
        self.stubs: dict[str, list[Registration]] = {}
        for file in (file for file in self._files if "REGISTER_" in file.source.text):
            for match in _REGISTRATION.finditer(file.code.text) if "_DISPATCH" in file.source.text else ():
                if match[2] != "nullptr":
                    registration = Registration(match[2], file, file.code.place(match.start()))
                    self.stubs.setdefault(match[1], []).append(registration)

    def definitions(self, name: str) -> list[Definition]:
        """Only the files in which the name stands before a parenthesis are parsed."""
        first, *rest = map(re.escape, re.findall(r"\w+|\W", name))
        use = re.compile(r"\s*".join([rf"{first}(?<![\w.]{first})", *rest, r"\("]))
        files = [f for f in self._files if use.search((f.code if f in self._with_macros else f.source).text)]
        return [definition for file in files for definition in file.definitions.get(name, ())]

    def exported(self, name: str) -> Sequence[Definition]:
        """The definitions that other files can call. To be quick, it misses one whose first line is indented."""
        files = self._by_name_at_margin.get(name, ())
        return [each for file in files for each in file.definitions.get(name, ()) if not each.is_local]

    @cached_property
    def _by_name_at_margin(self) -> dict[str, list[CppFile]]:
        found: dict[str, list[CppFile]] = {}
        for file in self._files:
            for name in set(_NAME_AT_MARGIN.findall(f"\n{file.source.text}")):
                found.setdefault(name, []).append(file)
        return found
