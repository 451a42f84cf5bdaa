"""Reads `dispatch`, and supplies the kernels that an entry implies."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from torchgen_lib.load.reserved import CPP_KEYWORDS
from torchgen_lib.load.yaml.node import Fault, Node, key_of
from torchgen_lib.load.yaml.values import (
    Word,
    all_among,
    as_mapping,
    as_word,
    as_words,
    both,
    check_cpp_name,
    each,
    expected,
    is_plain_function_name,
)
from torchgen_lib.model.dispatch import (
    COMPOSITE_KEYS,
    DISPATCH_KEYS,
    EXPLICIT,
    IMPLICIT,
    IMPLICIT_NESTED,
    BackendMetadata,
)
from torchgen_lib.model.schema import FunctionSchema
from torchgen_lib.model.ufunc import UFUNC_DISPATCH_KEYS

_NAME = r"[A-Za-z_]\w*"
# Group 1 is the kernel's namespace, if it has one, and group 2 the function.
_NATIVE = re.compile(rf"\s*(?:((?:{_NAME}::)*{_NAME})::)?({_NAME})\s*", re.A)
_EXISTING = re.compile(rf"\s*(?:::{_NAME})+(?: *<[\w :,<>*&-]*>(?:::{_NAME})*)?\s*", re.A)
KERNEL = re.compile(f"(?:{_NATIVE.pattern}|{_EXISTING.pattern})", re.A)
"""Matches a kernel's name: one that the generator declares, or an existing function such as `::ns::f<true>`."""
# Devices whose extensions give PrivateUse1 another name.
_RENAMED_PRIVATE_USE = ("NPU", "MLU", "MUSA", "GCU")
# The beginnings of PyTorch's dispatch keys whose kernels are asked for with another key of the entry.
_ENTRY_KEYS = {"Autocast": "autocast", "FuncTorchBatched": "vmap", "Functionalize": "functionalize"}
_LINES = "lines such as `CPU: my_kernel`, indented under it"


class DispatchLine(NamedTuple):
    """One dispatch key and its kernel. `CPU, CUDA: foo` gives two of these."""

    key: Word
    kernel: BackendMetadata


def kernel_named(node: Node, cpp_namespace: str) -> BackendMetadata:
    """Returns the kernel that a value names: `foo` is `CPP_NAMESPACE::native::foo`, and `a::foo` `a::native::foo`."""
    match = _NATIVE.fullmatch(node.value) if isinstance(node.value, str) else None
    if match is None:
        fault = expected(node, "the name of one C++ function")
        if node.value is None:
            fault.help = "write it after the colon; between { }, put a key that has commas in quotes"
        elif _starts_at_global_namespace(node):
            fault.help = "only an operator library can call an existing function; remove the leading `::`"
        elif isinstance(node.value, str) and "," in node.value:
            fault.help = "remove the comma; a line names one kernel"
        raise fault
    check_cpp_name(node, match[0].strip())
    namespace, function = match[1], match[2]
    return BackendMetadata(function, f"{namespace or cpp_namespace}::native")


def _starts_at_global_namespace(node: Node) -> bool:
    return isinstance(node.value, str) and node.value.lstrip().startswith("::")


def _existing_function(node: Node) -> BackendMetadata:
    """Returns the kernel that a value such as `::ns::f<true>` names."""
    from torchgen_lib.support.cpp_lexer import without_template_arguments  # Slow to import, and ATen has none.

    word = as_word(node)
    outside = without_template_arguments(word.text)
    if not _EXISTING.fullmatch(word.text) or not re.fullmatch(rf"(?:::{_NAME} *)+", outside, re.A):
        fault = expected(node, "the name of one C++ function")
        fault.help = "write `::ns::function` or `::ns::function<true, 4>`, in quotes if it is between { }"
        raise fault
    for name in re.finditer(r"\w+", outside):
        if name[0] in CPP_KEYWORDS:
            raise Word(name[0], node, word.offset + name.start()).fault(f"'{name[0]}' is a C++ keyword")
    last_separator = outside.rindex("::")
    return BackendMetadata(word.text[last_separator + len("::") :], word.text[:last_separator], existing=True)


def dispatch_lines(node: Node, cpp_namespace: str, keys: Collection[str]) -> list[DispatchLine]:
    """Returns the lines of `dispatch` as they are written. `keys` are the dispatch keys that it may name."""
    lines: list[DispatchLine] = []

    def add_line(line: Node) -> None:
        words = as_words(key_of(line))
        _, kernel = both(lambda: all_among(words, keys, "dispatch key"), lambda: kernel_named(line, cpp_namespace))
        lines.extend(DispatchLine(word, kernel) for word in words)

    each(add_line, as_mapping(node, _LINES).values())
    return lines


def read_dispatch(
    node: Node, cpp_namespace: str, structured: bool, ignored_keys: Collection[str], *, allows_existing: bool = True
) -> dict[str, BackendMetadata]:
    """Returns the kernel of each dispatch key, without `ignored_keys`. Raises the faults of all lines together."""
    lines = as_mapping(node, _LINES)
    kernels = _plain_kernels(lines, cpp_namespace)
    if kernels is None:
        kernels = _checked_kernels(lines, cpp_namespace, structured, allows_existing)
    if structured:
        for key, kernel in kernels.items():
            if DISPATCH_KEYS[key].structured:
                kernels[key] = kernel._replace(structured=True)
    if len(kernels) > 1:
        composites = [key for key in kernels if key in COMPOSITE_KEYS and key != IMPLICIT_NESTED]
        if len(composites) > 1:
            message = f"{composites[0]} and {composites[1]} each serve every backend"
            raise Fault(key_of(node), message, "keep one of them")
    for key in ignored_keys:
        kernels.pop(key, None)
    return kernels


def _plain_kernels(lines: dict[str, Node], cpp_namespace: str) -> dict[str, BackendMetadata] | None:
    """Returns the kernels if each line gives new backend keys a plain, free name, as nearly all do. Else None."""
    kernels: dict[str, BackendMetadata] = {}
    for key_text, line in lines.items():
        keys = _backend_keys(key_text)
        if not keys or not isinstance(line.value, str) or not is_plain_function_name(line.value):
            return None
        kernel = BackendMetadata(line.value, f"{cpp_namespace}::native")
        for key in keys:
            if key in kernels:
                return None
            kernels[key] = kernel
    return kernels


def _checked_kernels(
    lines: dict[str, Node], cpp_namespace: str, structured: bool, allows_existing: bool
) -> dict[str, BackendMetadata]:
    """Returns the kernels of any lines, or raises their faults."""
    kernels: dict[str, BackendMetadata] = {}
    places: dict[str, Node] = {}

    def add_key(word: Word, line: Node) -> str:
        is_existing = _starts_at_global_namespace(line)
        if word.text.startswith("Autograd") and not is_existing:
            help = "write the formulas in a derivatives file; a library can also name its own `::ns::function`"
            raise word.fault(f"{word.text} kernels are generated", help)
        key = _dispatch_key(word)
        if key in places:
            fault = word.fault(f"{key} is given two kernels")
            fault.first = places[key]
            raise fault
        if is_existing and structured and DISPATCH_KEYS[key].structured:
            help = "remove the leading `::`, or remove `structured` and name a kernel in each form's entry"
            raise Fault(line, "a structured kernel is a class, and cannot be an existing function", help)
        places[key] = word.node
        return key

    def read_kernel(line: Node) -> BackendMetadata:
        if allows_existing and _starts_at_global_namespace(line):
            return _existing_function(line)
        return kernel_named(line, cpp_namespace)

    def add_line(line: Node) -> None:
        keys, kernel = both(
            lambda: each(lambda word: add_key(word, line), as_words(key_of(line))), lambda: read_kernel(line)
        )
        kernels.update(dict.fromkeys(keys, kernel))

    each(add_line, lines.values())
    return kernels


@cache
def _backend_keys(text: str) -> Sequence[str]:
    """Returns the keys in a text such as `CPU, CUDA`, or nothing if one is unknown or an autograd key."""
    keys = [key.strip() for key in text.split(",")]
    are_backends = all(key in DISPATCH_KEYS and not key.startswith(("Autograd", *_ENTRY_KEYS)) for key in keys)
    return keys if are_backends else []


def _dispatch_key(word: Word) -> str:
    """Returns the word if it is a dispatch key, and otherwise raises a `Fault` that suggests one."""
    for device in _RENAMED_PRIVATE_USE:
        if word.text.upper().endswith(device):
            key = word.text[: -len(device)] + "PrivateUse1"
            if key in DISPATCH_KEYS:
                help = f"PyTorch has no key of its own for {device}; its extension uses '{key}'"
                raise word.fault(f"unknown dispatch key '{word.text}'", help)
    if word.text == "CatchAll":
        help = f"write {IMPLICIT}, or {EXPLICIT} if the kernel reads its tensors' data"
        raise word.fault("unknown dispatch key 'CatchAll'", help)
    for beginning, entry_key in _ENTRY_KEYS.items():
        if word.text.startswith(beginning):
            help = f"in an operator library, use the key `{entry_key}`, or register this kernel yourself"
            raise word.fault(f"`dispatch` cannot name a kernel for '{word.text}'", help)
    return word.among(DISPATCH_KEYS, "dispatch key")


def implicit_kernel(func: FunctionSchema, cpp_namespace: str) -> dict[str, BackendMetadata]:
    """Returns the kernel of an entry with no `dispatch`: a CompositeImplicitAutograd one, named like the operator."""
    return {IMPLICIT: BackendMetadata(func.kernel_name, f"{cpp_namespace}::native")}


def ufunc_kernels(func: FunctionSchema, cpp_namespace: str) -> dict[str, BackendMetadata]:
    """Returns the structured kernels that `ufunc_inner_loop` generates, by dispatch key."""
    namespace = f"{cpp_namespace}::native"
    return {key: BackendMetadata(f"ufunc_{func.name.name}_{key}", namespace, True) for key in UFUNC_DISPATCH_KEYS}
