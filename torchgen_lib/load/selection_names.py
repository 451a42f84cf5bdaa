"""Finds the misspelt names in a selection, each of which would leave a kernel out.

ATen's namespace is known in full. Any other may be shared with other libraries, so there a name is a fault only if it
is one slip away from one that the library declares.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from torchgen_lib.model.operator import ATEN, NativeFunction
from torchgen_lib.model.runtime_operators import RUNTIME_OPERATORS
from torchgen_lib.model.selection import SelectedName, Selection
from torchgen_lib.support.diagnostics import Diagnostic, did_you_mean

_IF_IT_IS_RIGHT = "if the name is right and another library defines it, list it under `external_ops` or --external-ops"
# ATen's namespaces in C++ and in Python.
_TAKEN_FOR_ATEN = ("at", "torch")
# Shorter names, such as `and` and `add`, differ by one letter on purpose.
_SHORTEST_WITH_A_SLIP = 4
_LONGEST_WITH_A_SLIP = 200
_MOST_FAULTS = 100
# Each search for the nearest name reads thousands of them.
MOST_SEARCHES = 20


def check_names(
    selections: Sequence[Selection], functions: Iterable[NativeFunction], *, has_all_of_aten: bool
) -> list[Diagnostic]:
    """Returns faults and warnings. `functions` are the operators that this run knows."""
    written = [
        (name, selection)
        # One that has everything leaves no kernel out, so it gets only warnings, and is the last to be checked.
        for selection in sorted(selections, key=lambda selection: selection.everything)
        for name in (*selection.written, *selection.only_with_kernel_keys)
    ]
    if not written:
        return []
    external = {name for selection in selections for name in selection.external}
    checker = _Checker(selections, functions, has_all_of_aten)
    diagnostics: list[Diagnostic] = []
    faults = 0
    for name, selection in written:
        diagnostic = None if name.text in external else checker.check(name)
        if diagnostic is None:
            continue
        faults += diagnostic.severity == "error"
        if faults > _MOST_FAULTS:
            message = f"the selection has more than {_MOST_FAULTS} unknown names, so the rest of it is not checked"
            diagnostic = Diagnostic(name.place, message)
        diagnostics.append(diagnostic._replace(severity="warning") if selection.everything else diagnostic)
        if faults > _MOST_FAULTS:
            break
    return diagnostics


class _Checker:
    def __init__(self, selections: Sequence[Selection], functions: Iterable[NativeFunction], has_aten: bool) -> None:
        self._selections = selections
        self._has_all_of_aten = has_aten
        self._declared = {f.qualified_name: f for f in functions}
        self._own = {name: f for name, f in self._declared.items() if f.namespace != ATEN or not has_aten}
        self._namespaces = {f.namespace for f in self._declared.values()}
        self._known = {*self._declared, *(f"{ATEN}::{name}" for name in RUNTIME_OPERATORS)}
        self._known_roots = set(map(_without_overload, self._known))
        self._warnings = 0
        self._overloads: dict[str, list[str]] = {}
        for name in self._declared:
            self._overloads.setdefault(_without_overload(name), []).append(name)

    def check(self, name: SelectedName) -> Diagnostic | None:
        text = name.text.removesuffix(".default")
        if text in self._known and "." in name.text and name.has_all_overloads:
            message = f"`include_all_overloads` has no effect on the name of one overload, '{name.text}'"
            help = f"write '{_without_overload(text)}' to select them all"
            return Diagnostic(name.place, message, help, len(name.text), "warning")
        if text in self._known or (name.has_all_overloads and name.text in self._known_roots):
            return None
        namespace, _, operator = text.partition("::")
        if namespace == ATEN and self._has_all_of_aten:
            return _fault(name, f"this torch has no operator '{name.text}'", self._nearest(text))
        looks_like_aten = namespace not in self._namespaces and namespace != ATEN and _looks_like_aten(namespace)
        if looks_like_aten and not self._may_be_another_librarys(namespace, operator):
            nearest = self._nearest(f"{ATEN}::{operator}") if self._has_all_of_aten else None
            return _fault(name, f"unknown namespace '{namespace}'", nearest or f"did you mean '{ATEN}::{operator}'?")
        if meant := self._meant_by(text):
            return _fault(name, f"this library has no operator '{name.text}'", did_you_mean(text, meant, cutoff=0))
        if namespace in self._namespaces and namespace != ATEN:
            message = f"this library has operators in '{namespace}', but not '{name.text}'"
            self._warnings += 1
            nearest = did_you_mean(text, self._in_namespace(namespace)) if self._warnings <= MOST_SEARCHES else None
            return _fault(name, message, nearest)._replace(severity="warning")
        if looks_like_aten:
            message = f"the namespace '{namespace}' is one letter away from '{ATEN}'"
            return _fault(name, message, None)._replace(severity="warning")
        return None

    def _may_be_another_librarys(self, namespace: str, operator: str) -> bool:
        """As `attn::flash` may, since ATen has no `flash`."""
        if not self._has_all_of_aten or namespace.lower() in (ATEN, *_TAKEN_FOR_ATEN):
            return False
        return f"{ATEN}::{_without_overload(operator)}" not in self._known_roots

    def _nearest(self, text: str) -> str | None:
        """Returns advice for a name in ATen's namespace."""
        root = _without_overload(text)
        if text in self._known:
            return f"did you mean '{text}'?"
        if text == root and root in self._overloads:
            return f"name an overload: {', '.join(self._overloads[root])}"
        if root in self._known_roots:
            return did_you_mean(text, [name for name in self._known if _without_overload(name) == root], cutoff=0)
        elsewhere = [name for name in self._own if name.partition("::")[2] == text.partition("::")[2]]
        return did_you_mean(text, elsewhere or self._known, cutoff=0)

    def _in_namespace(self, namespace: str) -> list[str]:
        return [name for name, f in self._declared.items() if f.namespace == namespace]

    def _meant_by(self, text: str) -> list[str]:
        """Returns the library's operators that `text` nearly names, and that nothing else selects."""
        keys = [_without_overload(text).lower(), *_shortened(text)]
        meant = []
        for name in dict.fromkeys(name for key in keys for name in self._left_out.get(key, ())):
            is_near = _without_overload(text) == _without_overload(name) or _is_a_slip(text, name)
            is_near |= "." not in text and _is_a_slip(text, _without_overload(name))
            if is_near:
                meant.append(name)
        return meant

    @cached_property
    def _left_out(self) -> dict[str, list[str]]:
        """The library's operators that nothing selects, by their shortened names, with and without the overload."""
        names: dict[str, list[str]] = {}
        for name, f in self._own.items():
            if not any(selection.has(f) for selection in self._selections):
                for key in _shortened(name) | _shortened(_without_overload(name)):
                    names.setdefault(key, []).append(name)
        return names


def _shortened(name: str) -> set[str]:
    """Returns the name, whole and without each letter. Two names that are one slip apart share one of these."""
    name = name.lower()
    if len(name) > _LONGEST_WITH_A_SLIP:
        return {name}
    return {name, *(name[:i] + name[i + 1 :] for i in range(len(name)))}


def _fault(name: SelectedName, message: str, advice: str | None) -> Diagnostic:
    help = f"{advice}\n{_IF_IT_IS_RIGHT}" if advice else _IF_IT_IS_RIGHT
    return Diagnostic(name.place, message, help, len(name.text))


def _without_overload(name: str) -> str:
    return name.partition(".")[0]


def _looks_like_aten(namespace: str) -> bool:
    return namespace in _TAKEN_FOR_ATEN or _differ_by_one_letter(namespace.lower(), ATEN)


def _is_a_slip(written: str, known: str) -> bool:
    """True if the full names differ in case, or by one letter in a part that is long enough to tell."""
    written, known = written.lower(), known.lower()
    if not _differ_by_one_letter(written, known):
        return False
    # `conv1d` and `conv2d` are two operators, and `lib1` and `lib2` two libraries.
    if _digits(written) != _digits(known):
        return False
    differing = _parts(written) ^ _parts(known)
    return not differing or max(map(len, differing)) >= _SHORTEST_WITH_A_SLIP


def _digits(text: str) -> list[str]:
    return [character for character in text if character.isdigit()]


def _parts(name: str) -> set[str]:
    return set(name.replace("::", ".").split("."))


def _differ_by_one_letter(first: str, second: str) -> bool:
    """True if they are equal but for one letter that is added, dropped, replaced, or swapped with the next."""
    if abs(len(first) - len(second)) > 1:
        return False
    while first and first[:1] == second[:1]:
        first, second = first[1:], second[1:]
    is_swapped = first[:2] == second[1::-1] and first[2:] == second[2:]
    return is_swapped or first[1:] in (second, second[1:]) or first == second[1:]
