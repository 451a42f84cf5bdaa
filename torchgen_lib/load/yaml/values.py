"""Reads a node as one kind of value, or raises the `Fault` that says what was expected."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple, TypeVar

from torchgen_lib.load.reserved import why_no_inner_namespace, why_reserved
from torchgen_lib.load.yaml.node import Fault, Node, key_of, raise_together
from torchgen_lib.support.diagnostics import did_you_mean

T = TypeVar("T")
U = TypeVar("U")

IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# These are valid C++ names, but whoever writes `vmap: False` does not mean a function.
_NOT_NAMES = ("True", "False", "None")
_MOST_CHOICES_LISTED = 8


class Word(NamedTuple):
    """A part of a scalar's text, which starts at `offset`."""

    text: str
    node: Node
    offset: int

    def fault(self, message: str, help: str | None = None) -> Fault:
        """Returns a fault that marks just this word."""
        return Fault(self.node, message, help, self.offset, len(self.text))

    def among(self, known: Collection[str], what: str) -> str:
        """Returns the text if it is in `known`. Otherwise raises "unknown WHAT", with the nearest spelling."""
        if self.text not in known:
            raise self.fault(f"unknown {what} '{self.text}'", _help_for_unknown(self.text, known))
        return self.text


def each(read: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """Returns `read(item)` for each item. It goes on after a faulty one, and raises all the faults together."""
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
    """Returns the results of both calls. The second runs even if the first fails, and their faults come together."""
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
    """Runs every check, and raises all their faults together."""
    each(lambda check: check(), checks)


def all_among(words: Iterable[Word], known: Collection[str], what: str) -> list[str]:
    """Returns the text of each word, or raises a fault for each that is not in `known`."""
    return each(lambda word: word.among(known, what), words)


def check_keys(fields: dict[str, Node], known: Collection[str]) -> None:
    """Raises a fault for each key that is not in `known`."""
    unknown_keys = [as_word(key_of(node)) for key, node in fields.items() if key not in known]
    all_among(unknown_keys, known, "key")


def _help_for_unknown(text: str, known: Collection[str]) -> str | None:
    if len(text.split()) > 1 and all(part in known for part in text.split()):
        return "put a comma between them"
    if text.upper() == "GPU" and "CUDA" in known:
        return "did you mean 'CUDA'?"
    if suggestion := did_you_mean(text, known):
        return suggestion
    if 0 < len(known) <= _MOST_CHOICES_LISTED:
        return f"expected one of: {', '.join(sorted(known))}"
    return None


def expected(node: Node, what: str) -> Fault:
    """Returns the fault for a node that is not `what`, such as "'dispatch' needs a mapping, not a list"."""
    subject = f"'{node.key.value}' needs" if node.key else "expected"
    if node.value is None:
        return Fault(key_of(node), f"{subject} {what}, but has no value")
    if isinstance(node.value, list):
        return Fault(node, f"{subject} {what}, not a list")
    if isinstance(node.value, dict):
        return Fault(node, f"{subject} {what}, not a mapping")
    help = None
    if re.match(r"[\w, ]+:[^\s:]|-\w", node.value):  # YAML takes `key:value` and `-item` for text.
        help = "put a space after a ':' or a '-'"
    return Fault(node, f"{subject} {what}, not '{node.value}'", help)


def as_text(node: Node) -> str:
    if not isinstance(node.value, str):
        raise expected(node, "text")
    return node.value


def as_word(node: Node) -> Word:
    """Returns the node's text, without the spaces around it."""
    text = as_text(node)
    return Word(text.strip(), node, len(text) - len(text.lstrip()))


def as_bool(node: Node) -> bool:
    if not isinstance(node.value, str):
        raise expected(node, "True or False")
    value = BOOLEANS.get(node.value.strip().lower())
    if value is None:
        fault = expected(node, "True or False")
        fault.help = did_you_mean(node.value, ("True", "False"))
        raise fault
    return value


def as_identifier(node: Node) -> str:
    text = as_text(node).strip()
    if not IDENTIFIER.fullmatch(text):
        raise expected(node, "a name of letters, digits and '_'")
    return text


def as_cpp_name(node: Node) -> str:
    """Returns an identifier that C++ and PyTorch do not reserve."""
    name = as_identifier(node)
    check_cpp_name(node, name)
    return name


def is_plain_function_name(text: str) -> bool:
    """True for one word in which `check_cpp_name` would find no fault."""
    return text.isidentifier() and text.isascii() and not (text in _NOT_NAMES or why_reserved(text, is_function=True))


def check_cpp_name(node: Node, name: str, *, is_namespace: bool = False) -> None:
    """Raises a fault if a part of `name`, such as `mine::kernel`, is reserved. `name` stands in the node's text."""
    if name in _NOT_NAMES:
        raise Fault(node, f"expected a C++ name, not {name}", "name one, or to have none, remove the line")
    parts = name.split("::")
    offset = as_text(node).find(name)
    for number, part in enumerate(parts):
        is_function = number == len(parts) - 1 and not is_namespace
        if number > 0 and not is_function:
            why = why_no_inner_namespace(part)
        else:
            why = why_reserved(part, is_function=is_function)
        if why:
            raise Fault(node, f"{why}, and cannot be a name here", "rename it", offset, len(part))
        offset += len(part) + len("::")


def as_list(node: Node, what: str) -> list[Node]:
    if not isinstance(node.value, list):
        fault = expected(node, what)
        if node.key and node.value is not None:
            fault.help = fault.help or "start each item on a line of its own with `- `"
        raise fault
    return node.value


def as_mapping(node: Node, what: str) -> dict[str, Node]:
    if not isinstance(node.value, dict):
        raise expected(node, what)
    return node.value


def as_words(node: Node) -> list[Word]:
    """Returns the items of `a, b` or of `[a, b]`."""
    items = node.value if isinstance(node.value, list) else [node]
    words = []
    for item in items:
        words += split_words(item, as_text(item))
    return words


def split_words(node: Node, text: str, offset: int = 0) -> list[Word]:
    """Returns the parts of `text` between its commas. `text` stands at `offset` in the node's text."""
    words = []
    for part in text.split(","):
        word = Word(part.strip(), node, offset + len(part) - len(part.lstrip()))
        if not word.text:
            raise Fault(node, "expected a name here", "remove the stray comma" if "," in text else None, word.offset)
        words.append(word)
        offset += len(part) + 1
    return words
