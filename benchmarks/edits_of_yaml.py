"""Named edits of ATen's operators and derivatives, and random edits of any operator file."""

from __future__ import annotations

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

_ENTRY_START = re.compile(r"^(?=- func:)", re.MULTILINE)
_NEW_FUNCTION = "- func: {0}(Tensor self) -> Tensor\n  dispatch:\n    CPU: {0}_cpu\n    CUDA: {0}_cuda\n"


class Edit(NamedTuple):
    apply: Callable[[str], str]
    budget: float
    """The most that may be compiled again, in percent of the generated sources' bytes."""


def _replacing(old: str, new: str) -> Callable[[str], str]:
    def apply(text: str) -> str:
        if text.count(old) != 1:
            raise ValueError(f"expected {old!r} once in the operators")
        return text.replace(old, new)

    return apply


def _adding(entry: str) -> Callable[[str], str]:
    return lambda text: f"{text}\n{entry}"


def _without_poisson(text: str) -> str:
    return "".join(entry for entry in _ENTRY_START.split(text) if not entry.startswith("- func: poisson("))


_POISSON = "- func: poisson(Tensor self, Generator? generator=None"
_METHOD = "- func: bincount(Tensor self, Tensor? weights=None, SymInt minlength=0"

ATEN_EDITS = {
    "a comment, and spacing": Edit(_replacing(_POISSON, "# A comment.\n\n" + _POISSON.replace(": ", ":   ")), 0),
    "rename a CPU kernel": Edit(_replacing("_s_poisson_cpu", "poisson_kernel_cpu"), 2),
    "add a function": Edit(_adding(_NEW_FUNCTION.format("glorp")), 5),
    "remove a function": Edit(_without_poisson, 5),
    "add a defaulted argument": Edit(_replacing(_POISSON, _POISSON + ", bool exact=False"), 10),
    "the same, to a Tensor method": Edit(_replacing(_METHOD, _METHOD + ", bool exact=False"), 100),
}


class BindingEdit(NamedTuple):
    apply: Callable[[str], str]
    budget: int
    """How many sources of the bindings and the shims may be compiled again."""


_NEW_FACTORY = """\
- func: glorp(*, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None) -> Tensor
  dispatch:
    CompositeExplicitAutograd: glorp
"""

BINDING_EDITS = {
    "rename a CPU kernel": BindingEdit(ATEN_EDITS["rename a CPU kernel"].apply, 0),
    "add a function": BindingEdit(ATEN_EDITS["add a function"].apply, 1),
    "add a function to torch.nn": BindingEdit(_adding(_NEW_FUNCTION.format("glorp") + "  python_module: nn\n"), 1),
    "add a factory": BindingEdit(_adding(_NEW_FACTORY), 1),
    "add a function with named results": BindingEdit(_adding("- func: glorp(Tensor x) -> (Tensor a, Tensor b)\n"), 2),
}


class AutogradEdit(NamedTuple):
    budget: int
    """How many sources of autograd may be compiled again. They may hold at most `AUTOGRAD_SHARE` of its bytes."""
    operators: Callable[[str], str] = str
    derivatives: Callable[[str], str] = str
    """Like `operators`, it returns the file's new text. By default that is the old one."""


AUTOGRAD_SHARE = 0.25
_SINE = "self: grad * self.cos().conj()"
_PRODUCT_TANGENT = "  result: other_t * self_p + self_t * other_p\n\n- name: mul.Scalar"
_ALL_FORMS = _NEW_FUNCTION.format("glorp") + "\n- func: glorp_(Tensor(a!) self) -> Tensor(a!)\n"
_ALL_FORMS += "  dispatch:\n    CPU: glorp_\n  autogen: glorp.out\n"
_NEW_FORMULA = "- name: glorp(Tensor self) -> Tensor\n  self: grad * result\n  result: auto_element_wise\n"
_NEW_VIEW = "- func: glorp(Tensor(a) self) -> Tensor(a)\n  dispatch:\n    CompositeExplicitAutograd: glorp\n"
_NEW_VIEW += _NEW_FUNCTION.format("glorp_copy") + "  tags: view_copy\n"
_NEW_VIEW_FORMULA = "- name: glorp(Tensor(a) self) -> Tensor(a)\n  self: grad\n"
_POISSON_ENTRY = _POISSON.replace("func", "name")

AUTOGRAD_EDITS = {
    "a comment in each file": AutogradEdit(0, _adding("# A comment.\n"), _adding("# A comment.\n")),
    "rename a CPU kernel": AutogradEdit(0, ATEN_EDITS["rename a CPU kernel"].apply),
    "the formula of sin": AutogradEdit(2, derivatives=_replacing(_SINE, "self: self.cos().conj() * grad")),
    "a forward formula": AutogradEdit(1, derivatives=_replacing(_PRODUCT_TANGENT, _PRODUCT_TANGENT.replace("+", "-"))),
    "what sin saves": AutogradEdit(2, derivatives=_replacing(_SINE, _SINE + ".type_as(result)")),
    "add a function": AutogradEdit(2, ATEN_EDITS["add a function"].apply),
    "add three forms and a formula": AutogradEdit(4, _adding(_ALL_FORMS), _adding(_NEW_FORMULA)),
    # Each shard of ADInplaceOrViewType reads the one class that has the inverses of all views.
    "add a view": AutogradEdit(8, _adding(_NEW_VIEW), _adding(_NEW_VIEW_FORMULA)),
    "add a defaulted argument": AutogradEdit(
        3,
        ATEN_EDITS["add a defaulted argument"].apply,
        _replacing(_POISSON_ENTRY, _POISSON_ENTRY + ", bool exact=False"),
    ),
}


def random_edits(text: str, seed: int, count: int) -> Iterator[str]:
    """Yields the file's text after each edit. The kinds of edit take turns, in a random order."""
    chance = random.Random(seed)
    preamble, *entries = _ENTRY_START.split(text)
    kinds = [_add, _remove, _rename_kernel, _add_argument, _move, _comment]
    for number in range(count):
        if number % len(kinds) == 0:
            chance.shuffle(kinds)
        kinds[number % len(kinds)](entries, chance.choice(_standalone(entries)), f"edit{chance.getrandbits(32)}")
        yield preamble + "".join(entries)


def _standalone(entries: list[str]) -> list[int]:
    """Returns the indices of entries that can be edited alone: a CPU kernel, one overload, unstructured, no view."""
    roots = [re.split(r"_?[.(]", entry)[0] for entry in entries]
    counts = Counter(roots)
    return [
        index
        for index, entry in enumerate(entries)
        if counts[roots[index]] == 1 and "    CPU: " in entry and not re.search(r"structured|\(a|\(\)|_copy\(", entry)
    ]


def _add(entries: list[str], index: int, word: str) -> None:
    entries.insert(index, _NEW_FUNCTION.format(word))


def _remove(entries: list[str], index: int, _: str) -> None:
    del entries[index]


def _rename_kernel(entries: list[str], index: int, word: str) -> None:
    entries[index] = entries[index].replace("    CPU: ", f"    CPU: {word}_", 1)


def _add_argument(entries: list[str], index: int, word: str) -> None:
    entries[index] = entries[index].replace(") ->", f", bool {word}=False) ->", 1)


def _move(entries: list[str], index: int, _: str) -> None:
    entries.insert(0, entries.pop(index))


def _comment(entries: list[str], index: int, word: str) -> None:
    entries[index] += f"\n# {word}\n"
