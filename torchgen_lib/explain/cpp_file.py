"""Finds the functions that one C++ or CUDA file defines.

This is no full parser. It works on code without comments and literals (cpp_macros.py), follows the braces, and looks at
the text before each `{`, its *head*, to see whether that opens a namespace, a function or something else.
"""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

from pyre_extensions import none_throws

from torchgen_lib.explain.cpp_macros import code_of
from torchgen_lib.explain.source_tree import SourceFile

HEADER_EXTENSIONS = (".cuh", ".h", ".hh", ".hpp")

# `el` is the start of both `#else` and `#elif`.
_BRACE_OR_CONDITIONAL = re.compile(r"[{}]|#[ \t]*(?P<directive>if|el|endif)")
_DIRECTIVE = re.compile(r"#.*")
# The head of a namespace, or of `extern "C"`, whose literal is gone.
_NAMESPACE_HEAD = re.compile(r"(?P<inline>\binline\s+)?\b(?:namespace\b(?P<names>[\w:\s]{0,300})|extern\s*)$")
# The last `)` of a function's head. Words such as `const`, or a trailing return type, may follow it.
_END_OF_PARAMETERS = re.compile(r"\)(?:[\w\s]*|\s*->[^()]*)$")
# What stands before the parameters: a macro call such as `TORCH_IMPL_FUNC(add_out)`, or a name.
_FUNCTION_NAME = re.compile(r"\b(?:\w+\s*\([\w\s,]*\)|(?P<name>(?:\w+::)*\w+)(?:\s*<[^()]*>)?)\s*$")
_STRUCT_NAME = re.compile(r"(?<=\bstruct )(?P<name>\w+)(?=\s*(?:<[^()]{0,300}>\s*)?$)")

# These limits keep the time in proportion to the file's size, whatever is in it.
_LONGEST_NAME = 200
_LONGEST_HEAD = 4000
_DEEPEST_NAMESPACE = 100


class Definition(NamedTuple):
    """The definition of one function."""

    name: str
    """The function's unqualified name.

    If a macro defines it, this is the macro's call: `TORCH_META_FUNC2(add,Tensor)`.
    """
    namespace: tuple[str, ...]
    """The namespaces around it, without the anonymous and inline ones."""
    is_local: bool
    """True if only the function's own file can call it."""
    file: CppFile
    start: int
    """The offset of its name in the file's code."""
    body: range
    """The offsets from its opening brace up to its closing one."""

    @property
    def place(self) -> str:
        return self.file.code.place(self.start)

    def search(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        """Returns the matches of a pattern in the function's body."""
        return list(pattern.finditer(self.file.code.text, self.body.start, self.body.stop))


class CppFile:
    """A C++ or CUDA file, which is parsed when it is first asked about."""

    def __init__(self, source: SourceFile) -> None:
        self.source = source
        self.is_header = source.path.endswith(HEADER_EXTENSIONS)

    @cached_property
    def code(self) -> SourceFile:
        """Returns the file without comments and literals, and with its own macros expanded."""
        return self.source._replace(text=code_of(self.source.text))

    @cached_property
    def definitions(self) -> dict[str, list[Definition]]:
        """Returns the file's functions, by name. Those defined inside a class are left out."""
        by_name: dict[str, list[Definition]] = {}
        for definition in _Parser(self).functions():
            by_name.setdefault(definition.name, []).append(definition)
        return by_name


class _Scope(NamedTuple):
    """What is inside a pair of braces, or the whole file."""

    parent: _Scope | None
    """The scope around it. Scopes are linked so that an `#if` can remember all the open ones without a copy."""
    namespace: tuple[str, ...] | None = None
    """The names of the namespace, or None if the braces are anything else."""
    is_in_anonymous_namespace: bool = False
    function: Definition | None = None
    """The function whose body this is, if any. The end of its body is not known yet."""


class _Parser:
    """Walks once over the braces of a file."""

    def __init__(self, file: CppFile) -> None:
        self._file = file
        self._text = file.code.text
        self._scope = _Scope(parent=None, namespace=())
        self._earliest_head = 0
        """The lowest offset at which the next head can start."""
        self._functions: dict[int, Definition] = {}
        """The functions by their start offsets. If one is closed in several branches of an `#if`, the last counts."""

    def functions(self) -> list[Definition]:
        """Returns the functions that are defined directly in a namespace or at the top of the file."""
        scope_at_each_if = []
        for match in _BRACE_OR_CONDITIONAL.finditer(self._text):
            if match[0] == "{":
                self._open(match.start())
            elif match[0] == "}":
                self._close(match.start())
            elif match["directive"] == "if":
                scope_at_each_if.append(self._scope)
            elif match["directive"] == "el" and scope_at_each_if:
                # Two branches may each open a brace that is closed only once, so each starts from where `#if` was.
                self._scope = scope_at_each_if[-1]
            elif match["directive"] == "endif" and scope_at_each_if:
                scope_at_each_if.pop()
        return list(self._functions.values())

    def _open(self, brace: int) -> None:
        self._scope = self._scope_opened_at(brace)
        if self._scope.namespace is not None:
            self._earliest_head = brace + 1

    def _close(self, brace: int) -> None:
        closed = self._scope
        if closed.parent is None:
            return  # There is no brace left to close.
        self._scope = closed.parent
        if function := closed.function:
            self._functions[function.start] = function._replace(body=range(function.body.start, brace))
        if self._scope.namespace is not None and not self._ends_argument(brace):
            self._earliest_head = brace + 1

    def _ends_argument(self, brace: int) -> bool:
        """True if this closing brace is in the middle of a head, as in `f(Tensor bias = {})`."""
        following = self._text[brace + 1 : brace + 21]
        return following.lstrip().startswith((",", ")"))

    def _scope_opened_at(self, brace: int) -> _Scope:
        outer = self._scope
        if outer.namespace is None or len(outer.namespace) > _DEEPEST_NAMESPACE:
            return _Scope(outer)
        head = self._head_before(brace)
        is_initializer = head.rstrip().endswith(("=", ",", "("))
        if is_initializer:
            return _Scope(outer)
        if opened := _NAMESPACE_HEAD.search(head):
            written = opened["names"] or ""
            names = [] if opened["inline"] else re.findall(r"\w+", written)
            return _Scope(outer, (*outer.namespace, *names), outer.is_in_anonymous_namespace or written.isspace())
        return _Scope(outer, function=self._function(head, brace))

    def _head_before(self, brace: int) -> str:
        """Returns the text from the end of the last declaration up to this brace, with spaces for its directives."""
        earliest = max(self._earliest_head, brace - _LONGEST_HEAD)
        start = max(earliest, self._text.rfind(";", earliest, brace) + 1)
        return _DIRECTIVE.sub(lambda directive: " " * len(directive[0]), self._text[start:brace])

    def _function(self, head: str, brace: int) -> Definition | None:
        """Returns the function that has this head, in the current namespace, or None if it is no function's."""
        found = _function_name(head)
        if found is None and self._file.source.path.endswith(".cu"):
            # CUDA code often launches its kernels from a functor, so a whole struct counts as one function.
            found = _STRUCT_NAME.search(head)
        if found is None:
            return None
        before_name = head[: found.start()]
        if before_name.endswith("::"):
            return None  # This is a method of a class template: `Table<T>::apply`.
        qualified = found["name"] or "".join(found[0].split())
        *qualifiers, name = qualified.split("::")
        has_internal_linkage = self._scope.is_in_anonymous_namespace or "static" in before_name.split()
        return Definition(
            name,
            namespace=(*none_throws(self._scope.namespace), *qualifiers),
            is_local=has_internal_linkage and not self._file.is_header,
            file=self._file,
            start=brace - len(head) + found.start(),
            body=range(brace, brace),
        )


def _function_name(head: str) -> re.Match[str] | None:
    """Returns the match of what stands before the parameter list, or None if the head ends in no such list."""
    closing = _END_OF_PARAMETERS.search(head)
    if closing is None:
        return None
    depth = 0
    for position in range(closing.start(), 0, -1):
        if head[position] == ")":
            depth += 1
        elif head[position] == "(":
            depth -= 1
        if depth == 0:
            return _FUNCTION_NAME.search(head, max(0, position - _LONGEST_NAME), position)
    return None
