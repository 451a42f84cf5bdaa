"""Reads `dispatch`, and supplies the kernels that an entry implies."""

from __future__ import annotations

import re
from collections.abc import Collection

from torchgen_lib.load.yaml.document import Fault, Node, key_of
from torchgen_lib.load.yaml.values import Word, all_among, as_mapping, as_words, both, check_cpp_name, each, expected
from torchgen_lib.model.dispatch import COMPOSITE_KEYS, DISPATCH_KEYS, IMPLICIT, IMPLICIT_NESTED, BackendMetadata
from torchgen_lib.model.schema import FunctionSchema
from torchgen_lib.model.ufunc import UFUNC_DISPATCH_KEYS

KERNEL = re.compile(r"\s*(?:((?:[A-Za-z_]\w*::)*[A-Za-z_]\w*)::)?([A-Za-z_]\w*)\s*", re.A)
_LINES = "lines such as `CPU: my_kernel`, indented under it"


def kernel_named(node: Node, cpp_namespace: str) -> BackendMetadata:
    name = KERNEL.fullmatch(node.value) if isinstance(node.value, str) else None
    if name is None:
        fault = expected(node, "the name of one C++ function")
        if node.value is None:
            fault.help = "write it after the colon; between { }, put a key that has commas in quotes"
        elif isinstance(node.value, str) and "," in node.value:
            fault.help = "remove the comma; a line names one kernel"
        raise fault
    check_cpp_name(node, name[0].strip())
    return BackendMetadata(name[2], f"{name[1] or cpp_namespace}::native")


def dispatch_lines(node: Node, cpp_namespace: str, keys: Collection[str]) -> list[tuple[Word, BackendMetadata]]:
    """Each dispatch key as it is written, with its kernel."""

    def read(line: Node) -> list[tuple[Word, BackendMetadata]]:
        words = as_words(key_of(line))
        _, kernel = both(lambda: all_among(words, keys, "dispatch key"), lambda: kernel_named(line, cpp_namespace))
        return [(word, kernel) for word in words]

    lines = as_mapping(node, _LINES).values()
    return [pair for pairs in each(read, lines) for pair in pairs]


def read_dispatch(
    node: Node, cpp_namespace: str, structured: bool, ignored_keys: Collection[str]
) -> dict[str, BackendMetadata]:
    kernels: dict[str, BackendMetadata] = {}
    places: dict[str, Node] = {}

    def add_key(word: Word) -> str:
        if word.text.startswith("Autograd"):
            raise word.fault(f"{word.text} kernels are generated", "write the formulas in a derivatives file")
        if word.among(DISPATCH_KEYS, "dispatch key") in places:
            fault = word.fault(f"{word.text} is given two kernels")
            fault.first = places[word.text]
            raise fault
        places[word.text] = word.node
        return word.text

    def add_line(line: Node) -> None:
        keys, kernel = both(lambda: each(add_key, as_words(key_of(line))), lambda: kernel_named(line, cpp_namespace))
        for key in keys:
            kernels[key] = kernel._replace(structured=True) if structured and DISPATCH_KEYS[key].structured else kernel

    each(add_line, as_mapping(node, _LINES).values())
    composites = [key for key in kernels if key in COMPOSITE_KEYS and key != IMPLICIT_NESTED]
    if len(composites) > 1:
        raise Fault(key_of(node), f"{composites[0]} and {composites[1]} each serve every backend", "keep one of them")
    return {key: kernel for key, kernel in kernels.items() if key not in ignored_keys}


def implicit_kernel(func: FunctionSchema, cpp_namespace: str) -> dict[str, BackendMetadata]:
    """What an entry with no `dispatch` has."""
    return {IMPLICIT: BackendMetadata(func.kernel_name, f"{cpp_namespace}::native")}


def ufunc_kernels(func: FunctionSchema, cpp_namespace: str) -> dict[str, BackendMetadata]:
    namespace = f"{cpp_namespace}::native"
    return {key: BackendMetadata(f"ufunc_{func.name.name}_{key}", namespace, True) for key in UFUNC_DISPATCH_KEYS}
