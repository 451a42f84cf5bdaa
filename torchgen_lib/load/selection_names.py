"""Finds the misspelt names in a selection, each of which would leave a kernel out.

ATen's namespace is known in full. Any other may be shared with other libraries, so there a name is a fault only if it
is a typo of one that the library declares.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from torchgen_lib.load.operator_typos import differ_by_one_letter, is_typo_of, typo_keys
from torchgen_lib.model.operator import ATEN, NativeFunction
from torchgen_lib.model.runtime_operators import RUNTIME_OPERATORS
from torchgen_lib.model.selection import SelectedName, Selection
from torchgen_lib.support.diagnostics import Diagnostic, did_you_mean

_IF_IT_IS_RIGHT = "if the name is right and another library defines it, list it under `external_ops` or --external-ops"
# The names that people write for the namespace `aten` by mistake: its names in C++ and in Python.
_TAKEN_FOR_ATEN = ("at", "torch")
_MOST_FAULTS = 100
# A search for the nearest name reads thousands of names, so only this many faults get such advice.
MOST_SEARCHES = 20


def check_names(
    selections: Sequence[Selection], functions: Iterable[NativeFunction], *, has_all_of_aten: bool
) -> list[Diagnostic]:
    """Returns errors and warnings for the selections' names. `functions` are the operators that this run knows."""
    # A selection of everything leaves no kernel out, so it gets only warnings, and is checked last.
    written: list[tuple[SelectedName, Selection]] = []
    external: set[str] = set()
    for selection in sorted(selections, key=lambda selection: selection.everything):
        written += [(name, selection) for name in (*selection.written, *selection.only_with_kernel_keys)]
        external |= selection.external
    if not written:
        return []

    checker = _Checker(selections, functions, has_all_of_aten)
    diagnostics: list[Diagnostic] = []
    errors = 0
    for name, selection in written:
        if name.text in external:
            continue
        diagnostic = checker.check(name)
        if diagnostic is None:
            continue
        if diagnostic.severity == "error":
            errors += 1
        if errors > _MOST_FAULTS:
            message = f"the selection has more than {_MOST_FAULTS} unknown names, so the rest of it is not checked"
            diagnostic = Diagnostic(name.place, message)
        if selection.everything:
            diagnostic = diagnostic._replace(severity="warning")
        diagnostics.append(diagnostic)
        if errors > _MOST_FAULTS:
            break
    return diagnostics


class _Checker:
    """Checks one selected name after another against the known operators."""

    def __init__(self, selections: Sequence[Selection], functions: Iterable[NativeFunction], has_aten: bool) -> None:
        self._selections = selections
        self._has_all_of_aten = has_aten
        self._declared = {f.qualified_name: f for f in functions}
        self._own = {name: f for name, f in self._declared.items() if f.namespace != ATEN or not has_aten}
        self._namespaces = {f.namespace for f in self._declared.values()}
        self._known = {*self._declared, *(f"{ATEN}::{name}" for name in RUNTIME_OPERATORS)}
        self._known_roots = {_without_overload(name) for name in self._known}
        self._warnings = 0
        self._overloads: dict[str, list[str]] = {}
        for name in self._declared:
            self._overloads.setdefault(_without_overload(name), []).append(name)

    def check(self, name: SelectedName) -> Diagnostic | None:
        """Returns an error or a warning for the name, or None if it is known or may be another library's."""
        text = name.text.removesuffix(".default")
        if text in self._known and "." in name.text and name.has_all_overloads:
            message = f"`include_all_overloads` has no effect on the name of one overload, '{name.text}'"
            help = f"write '{_without_overload(text)}' to select them all"
            return Diagnostic(name.place, message, help, len(name.text), "warning")
        if text in self._known or (name.has_all_overloads and name.text in self._known_roots):
            return None

        namespace, _, operator = text.partition("::")
        if namespace == ATEN and self._has_all_of_aten:
            return _unknown(name, f"this torch has no operator '{name.text}'", self._nearest_in_aten(text))
        looks_like_aten = namespace not in self._namespaces and namespace != ATEN and _looks_like_aten(namespace)
        if looks_like_aten and not self._may_be_in_another_library(namespace, operator):
            nearest = self._nearest_in_aten(f"{ATEN}::{operator}") if self._has_all_of_aten else None
            return _unknown(name, f"unknown namespace '{namespace}'", nearest or f"did you mean '{ATEN}::{operator}'?")
        if meant := self._meant_by(text):
            return _unknown(name, f"this library has no operator '{name.text}'", did_you_mean(text, meant, cutoff=0))

        if namespace in self._namespaces and namespace != ATEN:
            message = f"this library has operators in '{namespace}', but not '{name.text}'"
            self._warnings += 1
            nearest = did_you_mean(text, self._in_namespace(namespace)) if self._warnings <= MOST_SEARCHES else None
            return _unknown(name, message, nearest, severity="warning")
        if looks_like_aten:
            message = f"the namespace '{namespace}' is one letter away from '{ATEN}'"
            return _unknown(name, message, None, severity="warning")
        return None

    def _may_be_in_another_library(self, namespace: str, operator: str) -> bool:
        """True for a name such as `attn::flash`: its namespace resembles ATen's, but ATen has no `flash`."""
        if not self._has_all_of_aten or namespace.lower() in (ATEN, *_TAKEN_FOR_ATEN):
            return False
        return f"{ATEN}::{_without_overload(operator)}" not in self._known_roots

    def _nearest_in_aten(self, text: str) -> str | None:
        """Returns advice for a name in ATen's namespace."""
        root = _without_overload(text)
        if text in self._known:
            return f"did you mean '{text}'?"
        if text == root and root in self._overloads:
            return f"name an overload: {', '.join(self._overloads[root])}"
        if root in self._known_roots:
            return did_you_mean(text, [name for name in self._known if _without_overload(name) == root], cutoff=0)
        elsewhere = [name for name in self._own if _without_namespace(name) == _without_namespace(text)]
        return did_you_mean(text, elsewhere or self._known, cutoff=0)

    def _in_namespace(self, namespace: str) -> list[str]:
        return [name for name, f in self._declared.items() if f.namespace == namespace]

    def _meant_by(self, text: str) -> list[str]:
        """Returns the library's operators that `text` nearly names, and that nothing else selects."""
        candidates: list[str] = []
        for key in (_without_overload(text).lower(), *typo_keys(text)):
            candidates += self._left_out.get(key, ())
        return [name for name in dict.fromkeys(candidates) if _nearly_names(text, name)]

    @cached_property
    def _left_out(self) -> dict[str, list[str]]:
        """Returns the library's operators that nothing selects, indexed by the `typo_keys` of their names.

        Each name is indexed both with and without its overload.
        """
        names: dict[str, list[str]] = {}
        for name, f in self._own.items():
            if not any(selection.has(f) for selection in self._selections):
                for key in typo_keys(name) | typo_keys(_without_overload(name)):
                    names.setdefault(key, []).append(name)
        return names


def _nearly_names(written: str, known: str) -> bool:
    """True if the written name is the known one with another overload, or a typo of it."""
    if _without_overload(written) == _without_overload(known) or is_typo_of(written, known):
        return True
    return "." not in written and is_typo_of(written, _without_overload(known))


def _unknown(name: SelectedName, message: str, advice: str | None, severity: str = "error") -> Diagnostic:
    help = f"{advice}\n{_IF_IT_IS_RIGHT}" if advice else _IF_IT_IS_RIGHT
    return Diagnostic(name.place, message, help, len(name.text), severity)


def _without_overload(name: str) -> str:
    return name.partition(".")[0]


def _without_namespace(name: str) -> str:
    return name.partition("::")[2]


def _looks_like_aten(namespace: str) -> bool:
    return namespace in _TAKEN_FOR_ATEN or differ_by_one_letter(namespace.lower(), ATEN)
