"""Reads a node as one kind of value, or raises the `Fault` that says what was expected."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple, TypeVar

from torchgen_lib.load.reserved import why_no_inner_namespace, why_reserved
from torchgen_lib.load.yaml.document import Document, Fault, Node, key_of
from torchgen_lib.load.yaml.node import raise_together
from torchgen_lib.support.diagnostics import did_you_mean

T = TypeVar("T")
U = TypeVar("U")

IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# C++ would take them, but whoever writes `vmap: False` means no function.
_NOT_NAMES = ("True", "False", "None")


class Word(NamedTuple):
    """A part of a scalar."""

    text: str
    node: Node
    offset: int

    def fault(self, message: str, help: str | None = None) -> Fault:
        return Fault(self.node, message, help, self.offset, len(self.text))

    def among(self, known: Collection[str], what: str) -> str:
        if self.text not in known:
            raise self.fault(f"unknown {what} '{self.text}'", _advice(self.text, known))
        return self.text


def each(read: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """Goes on after a faulty item, and raises the faults of all together."""
    values, faults = [], []
    for item in items:
        try:
            values.append(read(item))
        except Fault as fault:
            faults.append(fault)
    if faults:
        raise_together(faults)
    return values


def both(first: Callable[[], T], second: Callable[[], U]) -> tuple[T, U]:
    """Reads the second even if the first is faulty, and raises the faults of both together."""
    try:
        value = first()
    except Fault as fault:
        try:
            second()
        except Fault as other:
            raise_together([fault, other])
        raise
    return value, second()


def together(*checks: Callable[[], object]) -> None:
    """Raises the faults of all, if any has one."""
    each(lambda check: check(), checks)


def all_among(words: Iterable[Word], known: Collection[str], what: str) -> list[str]:
    return each(lambda word: word.among(known, what), words)


def check_keys(fields: dict[str, Node], known: Collection[str]) -> None:
    all_among([as_word(key_of(node)) for key, node in fields.items() if key not in known], known, "key")


def _advice(text: str, known: Collection[str]) -> str | None:
    if len(text.split()) > 1 and all(part in known for part in text.split()):
        return "put a comma between them"
    if text.upper() == "GPU" and "CUDA" in known:
        return "did you mean 'CUDA'?"
    return did_you_mean(text, known) or _choices(known)


def _choices(known: Collection[str]) -> str | None:
    return f"expected one of: {', '.join(sorted(known))}" if 0 < len(known) <= 8 else None


def expected(node: Node, what: str) -> Fault:
    subject = f"'{node.key.value}' needs" if node.key else "expected"
    if node.value is None:
        return Fault(key_of(node), f"{subject} {what}, but has no value")
    found = (
        f"'{node.value}'" if isinstance(node.value, str) else "a list" if isinstance(node.value, list) else "a mapping"
    )
    lacks_space = isinstance(node.value, str) and re.match(r"[\w, ]+:[^\s:]|-\w", node.value)
    return Fault(node, f"{subject} {what}, not {found}", "put a space after a ':' or a '-'" if lacks_space else None)


def as_text(node: Node) -> str:
    if not isinstance(node.value, str):
        raise expected(node, "text")
    return node.value


def as_word(node: Node) -> Word:
    text = as_text(node)
    return Word(text.strip(), node, len(text) - len(text.lstrip()))


def as_bool(node: Node) -> bool:
    value = BOOLEANS.get(node.value.strip().lower()) if isinstance(node.value, str) else None
    if value is None:
        fault = expected(node, "True or False")
        fault.help = did_you_mean(node.value, ("True", "False")) if isinstance(node.value, str) else None
        raise fault
    return value


def as_identifier(node: Node) -> str:
    text = as_text(node).strip()
    if not IDENTIFIER.fullmatch(text):
        raise expected(node, "a name of letters, digits and '_'")
    return text


def as_cpp_name(node: Node) -> str:
    check_cpp_name(node, name := as_identifier(node))
    return name


def check_cpp_name(node: Node, name: str, *, is_namespace: bool = False) -> None:
    """Of a function, a class or a namespace that the node's text names, with or without the namespaces around it."""
    if name in _NOT_NAMES:
        raise Fault(node, f"expected a C++ name, not {name}", "name one, or to have none, remove the line")
    parts = name.split("::")
    offset = as_text(node).find(name)
    for number, part in enumerate(parts):
        is_function = number == len(parts) - 1 and not is_namespace
        is_inner = number > 0 and not is_function
        if why := why_no_inner_namespace(part) if is_inner else why_reserved(part, is_function=is_function):
            raise Fault(node, f"{why}, and cannot be a name here", "rename it", offset, len(part))
        offset += len(part) + len("::")


def as_list(node: Node, what: str) -> list[Node]:
    if not isinstance(node.value, list):
        fault = expected(node, what)
        if node.key and node.value is not None:
            fault.help = fault.help or "start each item on a line of its own with `- `"
        raise fault
    return node.value


def entries_of(document: Document, what: str) -> list[Node]:
    """The items of a file that is one list; none, and a reported fault, if it is not."""
    try:
        return as_list(document.root, what)
    except Fault as fault:
        document.report(fault)
        return []


def as_mapping(node: Node, what: str) -> dict[str, Node]:
    if not isinstance(node.value, dict):
        raise expected(node, what)
    return node.value


def as_words(node: Node) -> list[Word]:
    """The items of `a, b` or of `[a, b]`."""
    items = node.value if isinstance(node.value, list) else [node]
    return [word for item in items for word in split_words(item, as_text(item))]


def split_words(node: Node, text: str, offset: int = 0) -> list[Word]:
    """The parts of `text`, which stands at `offset` in the node, between its commas."""
    words = []
    for part in text.split(","):
        word = Word(part.strip(), node, offset + len(part) - len(part.lstrip()))
        if not word.text:
            raise Fault(node, "expected a name here", "remove the stray comma" if "," in text else None, word.offset)
        words.append(word)
        offset += len(part) + 1
    return words
