"""Follows a C++ or CUDA kernel through its helpers and dispatch stubs, to the code that does the work."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from torchgen_lib.explain.cpp_body import (
    at_functions_called,
    gets_a_note,
    launches_and_library_calls,
    names_used,
    only_raises,
)
from torchgen_lib.explain.cpp_file import CppFile, Definition
from torchgen_lib.explain.cpp_index import CppIndex, StubRegistration
from torchgen_lib.explain.report import Finding

# How many calls deep a kernel is followed, and the least depth that is left for the code behind a dispatch stub.
_DEEPEST = 7
_DEPTH_BEHIND_STUB = 5
_SHOWN_ALREADY = "as above"


class CppSources:
    """Searches a tree for one report. It remembers what it has shown, and shows each function and stub in full once."""

    def __init__(self, index: CppIndex, operators: Collection[str]) -> None:
        self._index = index
        self._operators = operators
        """The operators whose calls get a note, since a composite kernel does its work by calling them."""
        self._leads_somewhere: dict[Definition, bool] = {}
        """The functions followed so far, each with True if it reaches a stub, a kernel launch or a library."""
        self._stubs_shown: set[str] = set()

    def kernels(self, qualified_name: str) -> list[Finding]:
        """Follows the definitions of a kernel such as `at::native::relu`. Headers count only if no source has one."""
        *qualifiers, name = qualified_name.split("::")
        namespace = tuple(qualifiers)
        in_sources = []
        in_headers = []
        for definition in self._index.definitions(name):
            if definition.is_local:
                continue
            if definition.file.is_header:
                if definition.namespace == namespace:
                    in_headers.append(definition)
            # A definition that seems to be in no namespace counts too, since a macro may have opened it.
            elif definition.namespace in (namespace, ()):
                in_sources.append(definition)
        return self._follow_each("kernel", in_sources or in_headers)

    def ufuncs(self, name: str) -> list[Finding]:
        """Follows the definitions of a ufunc's scalar function."""
        definitions = [definition for definition in self._index.definitions(name) if "ufunc" in definition.namespace]
        return self._follow_each("ufunc", definitions)

    def written_with(self, kind: str, macros: Iterable[str], *arguments: str) -> list[Finding]:
        """Follows the functions defined by one of `macros` with these arguments, such as `TORCH_IMPL_FUNC(add_out)`."""
        definitions = []
        for macro in macros:
            definitions += self._index.definitions(f"{macro}({','.join(arguments)})")
        return [finding._replace(name=arguments[0]) for finding in self._follow_each(kind, definitions)]

    def _follow_each(self, kind: str, definitions: Sequence[Definition], depth: int = _DEEPEST) -> list[Finding]:
        return [self._follow(kind, definition, depth) for definition in _without_placeholders(definitions)]

    def _follow(self, kind: str, function: Definition, depth: int) -> Finding:
        """Returns the finding for one function, with the stubs and helpers that it leads to."""
        finding = Finding(kind, function.name, function.place)
        if self._leads_somewhere.get(function):
            return finding._replace(notes=[_SHOWN_ALREADY])
        self._leads_somewhere[function] = False  # This stops a recursive function from being followed again.
        leads_to = self._stubs_and_helpers(function, depth - 1) if depth > 0 else []
        notes = launches_and_library_calls(function)
        leads_somewhere = bool(notes or leads_to)
        self._leads_somewhere[function] = leads_somewhere

        operators = self._operators_called(function)
        if not leads_somewhere and kind != "kernel":
            # A helper is not worth showing for the operators that it calls, unless they are the way to cuDNN.
            operators = [name for name in operators if "cudnn" in name]
        elif not leads_somewhere and not operators:
            leads_to = self._helpers_that_call_operators(function)
        return finding._replace(notes=notes + _call_note(operators), leads_to=leads_to)

    def _stubs_and_helpers(self, function: Definition, depth: int) -> list[Finding]:
        """Returns the stubs that a function names, and those of its helpers that have something to show."""
        findings = []
        for qualified_name, is_called in names_used(function).items():
            name = _unqualified(qualified_name)
            if helpers := _in_own_file(qualified_name, function):
                findings += self._follow_helpers(helpers, depth)
            elif name in self._index.stubs:
                findings += self._follow_stub(name, depth)
            elif is_called and not gets_a_note(qualified_name):
                findings += self._follow_helpers(self._in_other_files(qualified_name, function), depth)
        return findings

    def _follow_helpers(self, helpers: Sequence[Definition], depth: int) -> list[Finding]:
        findings = []
        for helper in _without_placeholders(helpers):
            if self._leads_somewhere.get(helper) is False:
                continue
            finding = self._follow("helper", helper, depth)
            if finding.notes or finding.leads_to:
                findings.append(finding)
        return findings

    def _follow_stub(self, stub: str, depth: int) -> list[Finding]:
        """Returns a finding for each function that is registered for a dispatch stub."""
        registrations = self._index.stubs[stub]
        if stub in self._stubs_shown:
            return [Finding("stub", stub, registrations[0].place, [_SHOWN_ALREADY])]
        self._stubs_shown.add(stub)
        findings = []
        for registration in _one_for_each_function(registrations):
            name = _unqualified(registration.function)
            definitions = registration.file.definitions.get(name) or self._index.exported(name)
            kernels = self._follow_each("kernel", definitions, max(depth, _DEPTH_BEHIND_STUB))
            notes = [] if kernels else [f"runs {name}"]
            findings.append(Finding("stub", stub, registration.place, notes, kernels))
        return findings

    def _helpers_that_call_operators(self, kernel: Definition) -> list[Finding]:
        """Returns the helpers in a kernel's own file that call operators, for a kernel with nothing else to show."""
        findings = []
        for name in names_used(kernel):
            for helper in _in_own_file(name, kernel):
                if operators := self._operators_called(helper):
                    findings.append(Finding("helper", helper.name, helper.place, _call_note(operators)))
        return findings

    def _operators_called(self, function: Definition) -> list[str]:
        return [name for name in at_functions_called(function) if name in self._operators]

    def _in_other_files(self, qualified_name: str, caller: Definition) -> list[Definition]:
        """Returns the definitions in other files that a call may mean.

        As in C++, an inner namespace hides outer ones.
        """
        *qualifiers, name = qualified_name.split("::")
        is_cuda = caller.file.source.path.endswith((".cu", ".cuh"))
        candidates = []
        for definition in self._index.exported(name):
            if name in self._operators and not definition.file.is_header:
                continue  # This is another operator's kernel, which has a report of its own.
            if definition.file.source.path.endswith(".cuh") and not is_cuda:
                continue
            candidates.append(definition)
        for length in range(len(caller.namespace), -1, -1):
            namespace = (*caller.namespace[:length], *qualifiers)
            if found := [definition for definition in candidates if definition.namespace == namespace]:
                return found
        return []


def _unqualified(name: str) -> str:
    return name.rpartition("::")[2]


def _in_own_file(qualified_name: str, caller: Definition) -> list[Definition]:
    """Returns the definitions in the caller's file that this name may mean."""
    *qualifiers, name = qualified_name.split("::")
    definitions = caller.file.definitions.get(name, [])
    if not qualifiers:
        return definitions
    return [definition for definition in definitions if definition.namespace[-len(qualifiers) :] == tuple(qualifiers)]


def _one_for_each_function(registrations: Iterable[StubRegistration]) -> list[StubRegistration]:
    """Returns the first registration of each function, which may be registered again for each instruction set."""
    first: dict[tuple[str, CppFile], StubRegistration] = {}
    for registration in registrations:
        key = (registration.function, registration.file)
        first[key] = first.pop(key, registration)  # A function is listed where it was last registered.
    return list(first.values())


def _without_placeholders(definitions: Sequence[Definition]) -> Sequence[Definition]:
    """Returns the definitions without those that only raise an error, unless there are no others."""
    return [definition for definition in definitions if not only_raises(definition)] or definitions


def _call_note(operators: Sequence[str]) -> list[str]:
    """Returns one note that lists these operators, or no note if there are none."""
    if not operators:
        return []
    names = [f"at::{name}" for name in dict.fromkeys(operators)]
    return [f"calls {', '.join(names)}"]
