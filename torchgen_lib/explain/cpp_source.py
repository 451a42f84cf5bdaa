"""Follows a C++ or CUDA function to its dispatch stubs, its launches, and the libraries and operators that it calls."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from torchgen_lib.explain.cpp_index import CppIndex, Definition
from torchgen_lib.explain.report import Finding

# The lengths have bounds, since a `<` may be a comparison, whose `>` would be sought to the end each time.
_MENTION = re.compile(r"(?<![\w.:])(?<!->)(?:(?<!>)::)?((?:\w+::)*\w+)(?=(\s*(?:<[^;(){}]{0,300}>\s*)?\()?)")
_TEMPLATE_ARGUMENTS = r"<(?:[^;(){}]|\([^;(){}]{0,300}\)){0,300}?>"
_LOOP = r"(?:\w{1,100}_)?gpu_(?:reduce_)?kernel\w{0,100}"
_NOTES = {
    "launches": re.compile(rf"\b(\w+)\s*(?:{_TEMPLATE_ARGUMENTS}\s*)?<<<|\b({_LOOP})\s*[<(]"),
    "calls cuDNN:": re.compile(r"\b(cudnn(?!Get|Set|Create|Destroy)[A-Z]\w+(?<!_t))\s*\("),
    "calls cuBLAS:": re.compile(r"\b(cublas(?!Get|Set)[A-Z]\w+(?<!_t)|cuda::blas::[a-z]\w+)\s*[<(]"),
}
_NOTED = re.compile(rf"\b(?:{_LOOP}|cuda::blas::\w+)$")
_OPERATOR_CALL = re.compile(r"\bat::(\w+?)(?:_symint)?(?:_outf?)?(?:_symint)?\s*\(")
_ONLY_FAILS = re.compile(
    r"\{\s*(?:(?:TORCH_CHECK\w*|TORCH_INTERNAL_ASSERT)\s*\(\s*false|AT_ERROR)[^;]*;\s*(?:return[^;]*;\s*)?"
)
_DEEPEST = 7
_REPEATED = "as above"


class CppSources:
    def __init__(self, index: CppIndex, operators: Collection[str]) -> None:
        """A call of one of `operators` is noted, since that is where a composite kernel goes on."""
        self._index = index
        self._operators = operators
        self._followed: dict[Definition, bool] = {}
        """Whether each leads to anything."""
        self._stubs_shown: set[str] = set()

    def kernels(self, qualified: str) -> list[Finding]:
        """In a source, one in no namespace also counts, since a macro may have opened it."""
        *namespace, name = qualified.split("::")
        found = [each for each in self._index.definitions(name) if not each.is_local]
        in_sources = [each for each in found if each.namespace in (tuple(namespace), ()) and not each.file.is_header]
        return self._findings("kernel", in_sources or [each for each in found if each.namespace == tuple(namespace)])

    def ufuncs(self, name: str) -> list[Finding]:
        return self._findings("ufunc", [d for d in self._index.definitions(name) if "ufunc" in d.namespace])

    def written_with(self, kind: str, macros: Iterable[str], *arguments: str) -> list[Finding]:
        """Such as `TORCH_IMPL_FUNC(add_out)`."""
        names = [f"{macro}({','.join(arguments)})" for macro in macros]
        found = [each for name in names for each in self._index.definitions(name)]
        return [finding._replace(name=arguments[0]) for finding in self._findings(kind, found)]

    def _findings(self, kind: str, definitions: Sequence[Definition]) -> list[Finding]:
        return [self._follow(kind, definition, _DEEPEST) for definition in _working(definitions)]

    def _follow(self, kind: str, definition: Definition, depth: int) -> Finding:
        """With the stubs that it names, and the helpers that lead to a stub, a launch or a library."""
        finding = Finding(kind, definition.name, definition.place)
        if self._followed.get(definition):
            return finding._replace(notes=[_REPEATED])
        self._followed[definition] = False
        leads_to = list(self._leads(definition, depth - 1)) if depth else []
        notes = list(_notes(definition))
        self._followed[definition] = bool(notes or leads_to)
        called = self._operators_called(definition)
        if kind != "kernel" and not (notes or leads_to):
            called = [name for name in called if "cudnn" in name]  # It is often reached through such an operator.
        elif kind == "kernel" and not (notes or leads_to or called):
            leads_to = list(self._delegates(definition))
        return finding._replace(notes=notes + _calls(called), leads_to=leads_to)

    def _leads(self, definition: Definition, depth: int) -> Iterator[Finding]:
        for name, is_called in self._mentions(definition).items():
            last = name.rpartition("::")[2]
            helpers = _in_own_file(name, definition)
            if not helpers and last in self._index.stubs:
                yield from self._registered(last, depth)
            elif not helpers and is_called and not _NOTED.search(name):
                helpers = self._in_other_files(name, definition)
            for helper in (each for each in _working(helpers) if self._followed.get(each, True)):
                finding = self._follow("helper", helper, depth)
                yield from [finding] if finding.notes or finding.leads_to else []

    def _delegates(self, definition: Definition) -> Iterator[Finding]:
        """For a kernel that leaves its calls of operators to helpers."""
        for helper in (each for name in self._mentions(definition) for each in _in_own_file(name, definition)):
            if called := self._operators_called(helper):
                yield Finding("helper", helper.name, helper.place, _calls(called))

    def _mentions(self, definition: Definition) -> dict[str, bool]:
        """Each name in the body, and whether it is called. A stub may be passed on instead."""
        found: dict[str, bool] = {}
        for name, call in _MENTION.findall(definition.file.code.text, definition.body.start, definition.body.stop):
            found[name] = found.get(name, False) or bool(call)
        return found

    def _operators_called(self, definition: Definition) -> list[str]:
        names = _OPERATOR_CALL.findall(definition.file.code.text, definition.body.start, definition.body.stop)
        return [name for name in names if name in self._operators]

    def _in_other_files(self, qualified: str, caller: Definition) -> list[Definition]:
        """Those of the nearest namespace that has any. Another operator's kernels are a story of their own."""
        *path, name = qualified.split("::")
        found = [each for each in self._index.exported(name) if each.file.is_header or name not in self._operators]
        if not caller.file.source.path.endswith((".cu", ".cuh")):
            found = [each for each in found if not each.file.source.path.endswith(".cuh")]
        wanted = [(*caller.namespace[:length], *path) for length in range(len(caller.namespace), -1, -1)]
        return next(filter(None, ([each for each in found if each.namespace == one] for one in wanted)), [])

    def _registered(self, stub: str, depth: int) -> Iterator[Finding]:
        """A function may be registered for each instruction set, and is shown once."""
        registrations = {(each.function, each.file): each for each in reversed(self._index.stubs[stub])}
        if stub in self._stubs_shown:
            yield Finding("stub", stub, self._index.stubs[stub][0].place, [_REPEATED])
            return
        self._stubs_shown.add(stub)
        for function, file, place in reversed(registrations.values()):
            name = function.rpartition("::")[2]
            found = _working(file.definitions.get(name) or self._index.exported(name))
            kernels = [self._follow("kernel", each, max(depth, _DEEPEST - 2)) for each in found]
            yield Finding("stub", stub, place, [] if kernels else [f"runs {name}"], kernels)


def _in_own_file(qualified: str, caller: Definition) -> list[Definition]:
    *path, name = qualified.split("::")
    found = caller.file.definitions.get(name, ())
    return [each for each in found if not path or each.namespace[-len(path) :] == tuple(path)]


def _calls(operators: Sequence[str]) -> list[str]:
    return [f"calls {', '.join(f'at::{name}' for name in dict.fromkeys(operators))}"] if operators else []


def _working(definitions: Sequence[Definition]) -> Sequence[Definition]:
    """Without those that only say that a library was left out of the build, if there are others."""
    working = [d for d in definitions if not _ONLY_FAILS.fullmatch(d.file.code.text, d.body.start, d.body.stop)]
    return working or definitions


def _notes(definition: Definition) -> Iterator[str]:
    code, body = definition.file.code, definition.body
    for what, pattern in _NOTES.items():
        first: dict[str, int] = {}
        for match in pattern.finditer(code.text, body.start, body.stop):
            first.setdefault(match[match.lastindex or 0], match.start())
        yield from (f"{what} {name} at {code.place(offset)}" for name, offset in first.items())
