"""Reads `dispatch`, and supplies the kernels that an entry implies."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import NamedTuple

from torchgen_lib.load.yaml.node import Fault, Node, key_of
from torchgen_lib.load.yaml.values import Word, all_among, as_mapping, as_words, both, check_cpp_name, each, expected
from torchgen_lib.model.dispatch import COMPOSITE_KEYS, DISPATCH_KEYS, IMPLICIT, IMPLICIT_NESTED, BackendMetadata
from torchgen_lib.model.schema import FunctionSchema
from torchgen_lib.model.ufunc import UFUNC_DISPATCH_KEYS

KERNEL = re.compile(r"\s*(?:((?:[A-Za-z_]\w*::)*[A-Za-z_]\w*)::)?([A-Za-z_]\w*)\s*", re.A)
"""Matches a kernel's name. Group 1 is its namespace, if it has one, and group 2 the function."""
_LINES = "lines such as `CPU: my_kernel`, indented under it"


class DispatchLine(NamedTuple):
    """One dispatch key and its kernel. `CPU, CUDA: foo` gives two of these."""

    key: Word
    kernel: BackendMetadata


def kernel_named(node: Node, cpp_namespace: str) -> BackendMetadata:
    """Returns the kernel that a value names: `foo` is `CPP_NAMESPACE::native::foo`, and `a::foo` `a::native::foo`."""
    match = KERNEL.fullmatch(node.value) if isinstance(node.value, str) else None
    if match is None:
        fault = expected(node, "the name of one C++ function")
        if node.value is None:
            fault.help = "write it after the colon; between { }, put a key that has commas in quotes"
        elif isinstance(node.value, str) and "," in node.value:
            fault.help = "remove the comma; a line names one kernel"
        raise fault
    check_cpp_name(node, match[0].strip())
    namespace, function = match[1], match[2]
    return BackendMetadata(function, f"{namespace or cpp_namespace}::native")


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
    node: Node, cpp_namespace: str, structured: bool, ignored_keys: Collection[str]
) -> dict[str, BackendMetadata]:
    """Returns the kernel of each dispatch key, without `ignored_keys`. Raises the faults of all lines together."""
    kernels: dict[str, BackendMetadata] = {}
    places: dict[str, Node] = {}

    def add_key(word: Word) -> str:
        if word.text.startswith("Autograd"):
            raise word.fault(f"{word.text} kernels are generated", "write the formulas in a derivatives file")
        key = word.among(DISPATCH_KEYS, "dispatch key")
        if key in places:
            fault = word.fault(f"{key} is given two kernels")
            fault.first = places[key]
            raise fault
        places[key] = word.node
        return key

    def add_line(line: Node) -> None:
        keys, kernel = both(lambda: each(add_key, as_words(key_of(line))), lambda: kernel_named(line, cpp_namespace))
        for key in keys:
            if structured and DISPATCH_KEYS[key].structured:
                kernels[key] = kernel._replace(structured=True)
            else:
                kernels[key] = kernel

    each(add_line, as_mapping(node, _LINES).values())
    composites = [key for key in kernels if key in COMPOSITE_KEYS and key != IMPLICIT_NESTED]
    if len(composites) > 1:
        raise Fault(key_of(node), f"{composites[0]} and {composites[1]} each serve every backend", "keep one of them")
    return {key: kernel for key, kernel in kernels.items() if key not in ignored_keys}


def implicit_kernel(func: FunctionSchema, cpp_namespace: str) -> dict[str, BackendMetadata]:
    """Returns the kernel of an entry with no `dispatch`: a CompositeImplicitAutograd one, named like the operator."""
    return {IMPLICIT: BackendMetadata(func.kernel_name, f"{cpp_namespace}::native")}


def ufunc_kernels(func: FunctionSchema, cpp_namespace: str) -> dict[str, BackendMetadata]:
    """Returns the structured kernels that `ufunc_inner_loop` generates, by dispatch key."""
    namespace = f"{cpp_namespace}::native"
    return {key: BackendMetadata(f"ufunc_{func.name.name}_{key}", namespace, True) for key in UFUNC_DISPATCH_KEYS}
