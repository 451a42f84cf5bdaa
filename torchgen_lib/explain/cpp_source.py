"""Finds kernels in C++ and CUDA, and follows their dispatch stubs. It reads text, so it sees through no macro."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from torchgen_lib.explain.report import Finding
from torchgen_lib.explain.source_tree import SourceFile, SourceTree

_HEADERS = (".cuh", ".h")
_EXTENSIONS = (".cpp", ".cc", ".cu", ".mm", *_HEADERS)
_NOT_CODE = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'""", re.S)
_REGISTRATION = re.compile(r"\b\w*REGISTER_\w*DISPATCH\s*\(\s*(\w+)\s*,(?:\s*[A-Z\d]+\s*,)?\s*&?\s*(?:\w+::)*(\w+)")
_AFTER_PARAMETERS = re.compile(r"\s*(?:const\s*|noexcept\s*|->[^{;()]*)*\{")
_CALL = re.compile(r"(?<![\w.>])(\w+)\s*(?:<[^;(){}]*>\s*)?\(")
_NOTES = {
    "launches": re.compile(r"\b(\w+)\s*(?:<[^;(){}]*?>)?\s*<<<|\b((?:\w+_)?gpu_(?:reduce_)?kernel\w*)\s*[<(]"),
    "calls cuDNN:": re.compile(r"\b(_?cudnn(?:_\w+|[A-Z]\w+))\s*\("),
    "calls cuBLAS:": re.compile(r"\b(cublas[A-Z]\w+|cuda::blas::\w+)\s*[<(]"),
}
_OPERATOR_CALL = re.compile(r"\bat::(\w+?)(?:_symint)?(?:_outf?)?\s*\(")
_DEEPEST = 6


class _Definition(NamedTuple):
    name: str
    file: SourceFile
    start: int
    body: range


class CppSources:
    def __init__(self, tree: SourceTree, operators: Collection[str]) -> None:
        """A call of one of `operators` is noted, since that is where a composite kernel goes on."""
        self._operators = operators
        self._files = list(tree.files(tree.first_of("aten/src/ATen"), _EXTENSIONS))
        self._code: dict[str, str] = {}
        self._stubs: dict[str, list[tuple[str, SourceFile, int]]] = {}
        for file in (file for file in self._files if "_DISPATCH" in file.text and "REGISTER_" in file.text):
            for match in _REGISTRATION.finditer(self._code_of(file)):
                if match[2] != "nullptr":
                    self._stubs.setdefault(match[1], []).append((match[2], file, match.start()))

    def findings(
        self, kind: str, name: str, pattern: str | None = None, *, in_headers: str | None = None
    ) -> list[Finding]:
        """A function's definitions. `pattern` finds one that a macro names, and `in_headers` the headers to search."""
        # A header's function of a kernel's name is its public API, or a method of another class.
        files = [file for file in self._files if file.path.endswith(_HEADERS) == bool(in_headers)]
        files = [file for file in files if re.search(in_headers, file.text)] if in_headers else files
        return [self._follow(kind, found, set(), _DEEPEST) for found in self._definitions(name, files, pattern)]

    def _code_of(self, file: SourceFile) -> str:
        """With comments and literals blanked, and every offset as it was."""
        if file.path not in self._code:
            self._code[file.path] = _NOT_CODE.sub(lambda match: re.sub(".", " ", match[0]), file.text)
        return self._code[file.path]

    def _definitions(self, name: str, files: Iterable[SourceFile], pattern: str | None = None) -> Iterator[_Definition]:
        # A definition's name follows its type; a call's follows an operator or a keyword.
        head = re.compile(
            pattern or rf"(?<=[\w>&*])(?<!return)(?<!else)[\s&*]+(?:[a-z_]\w*::)*(?P<name>{name})\s*(?=\()"
        )
        for file in (file for file in files if name in file.text):
            code = self._code_of(file)
            for match in head.finditer(code):
                if opening := _AFTER_PARAMETERS.match(code, _end_of_group(code, match.end(), "()")):
                    body = range(opening.end(), _end_of_group(code, opening.end() - 1, "{}"))
                    yield _Definition(name, file, match.start("name"), body)

    def _follow(self, kind: str, definition: _Definition, seen: set[str], depth: int) -> Finding:
        """With the stubs that it calls, and the functions of its own file that lead to a stub or a launch."""
        name, file, start, body = definition
        seen.add(file.place(start))
        code = self._code_of(file)
        leads_to: list[Finding] = []
        for callee in dict.fromkeys(_CALL.findall(code, body.start, body.stop)) if depth else ():
            if callee in self._stubs:
                leads_to += self._registered(callee, seen, depth - 1)
                continue
            for helper in self._definitions(callee, [file]):
                if file.place(helper.start) not in seen:
                    found = self._follow("helper", helper, seen, depth - 1)
                    leads_to += [found] if found.notes or found.leads_to else []
        notes = {
            f"{what} {match[match.lastindex or 0]}": file.place(match.start())
            for what, pattern in _NOTES.items()
            for match in reversed(list(pattern.finditer(code, body.start, body.stop)))
        }
        lines = [f"{note} at {place}" for note, place in notes.items()]
        called = [
            each
            for each in dict.fromkeys(_OPERATOR_CALL.findall(code, body.start, body.stop))
            if each in self._operators
        ]
        lines += [f"calls {', '.join(f'at::{each}' for each in called)}"] * bool(called and kind == "kernel")
        return Finding(kind, name, file.place(start), lines, leads_to)

    def _registered(self, stub: str, seen: set[str], depth: int) -> Iterator[Finding]:
        for function, file, offset in self._stubs[stub]:
            found = list(self._definitions(function, [file])) or self._definitions(function, self._files)
            kernels = [
                self._follow("kernel", each, seen, depth) for each in found if each.file.place(each.start) not in seen
            ]
            yield Finding("stub", stub, file.place(offset), [] if kernels else [f"runs {function}"], kernels)


def _end_of_group(code: str, start: int, brackets: str) -> int:
    depth = 0
    for match in re.compile(f"[{re.escape(brackets)}]").finditer(code, start):
        depth += 1 if match[0] == brackets[0] else -1
        if depth <= 0:
            return match.end()
    return len(code)
