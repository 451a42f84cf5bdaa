"""Tells whether one operator's name is a typo of another.

The "did you mean" for keys and other words is `did_you_mean` in `support/diagnostics.py`.
"""

from __future__ import annotations

# Shorter names, such as `and` and `add`, differ by one letter on purpose.
_SHORTEST_WITH_A_TYPO = 4
_LONGEST_WITH_A_TYPO = 200


def is_typo_of(written: str, known: str) -> bool:
    """True if the full names differ only in case, or by one letter in a part that is long enough to tell."""
    written, known = written.lower(), known.lower()
    if not differ_by_one_letter(written, known):
        return False
    # `conv1d` and `conv2d` are two operators, and `lib1` and `lib2` two libraries.
    if _digits(written) != _digits(known):
        return False
    differing_parts = _parts(written) ^ _parts(known)
    return not differing_parts or any(len(part) >= _SHORTEST_WITH_A_TYPO for part in differing_parts)


def typo_keys(name: str) -> set[str]:
    """Returns the name in lower case, both whole and without each one of its letters.

    A name and a typo of it share one of these, so a dictionary of them finds typos without comparing every pair.
    """
    name = name.lower()
    keys = {name}
    if len(name) <= _LONGEST_WITH_A_TYPO:
        keys.update(name[:i] + name[i + 1 :] for i in range(len(name)))
    return keys


def differ_by_one_letter(first: str, second: str) -> bool:
    """True if they are equal but for at most one letter that is added, dropped, replaced, or swapped with the next."""
    if abs(len(first) - len(second)) > 1:
        return False
    while first and first[:1] == second[:1]:
        first, second = first[1:], second[1:]
    # If they differ at all, they now differ in their first letters.
    is_added = first[1:] == second
    is_dropped = first == second[1:]
    is_replaced = first[1:] == second[1:]
    is_swapped = first[:1] == second[1:2] and first[1:2] == second[:1] and first[2:] == second[2:]
    return is_added or is_dropped or is_replaced or is_swapped


def _digits(text: str) -> list[str]:
    return [character for character in text if character.isdigit()]


def _parts(name: str) -> set[str]:
    """Returns the namespace, the name and the overload."""
    return set(name.replace("::", ".").split("."))
