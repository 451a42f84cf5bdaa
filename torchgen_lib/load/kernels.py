"""Reads `dispatch`, and supplies the kernels that an entry implies."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from torchgen_lib.load.values import Word, as_mapping, as_text, as_words, expected
from torchgen_lib.load.yaml_nodes import Fault, Node, key_of
from torchgen_lib.model.dispatch import COMPOSITE_KEYS, DISPATCH_KEYS, IMPLICIT, IMPLICIT_NESTED, BackendMetadata
from torchgen_lib.model.schema import FunctionSchema
from torchgen_lib.model.ufunc import UFUNC_DISPATCH_KEYS

_KERNEL = re.compile(r"\s*(?:((?:[A-Za-z_]\w*::)*[A-Za-z_]\w*)::)?([A-Za-z_]\w*)\s*", re.A)


def kernel_named(node: Node, cpp_namespace: str) -> BackendMetadata:
    name = _KERNEL.fullmatch(as_text(node))
    if name is None:
        raise expected(node, "the name of one C++ function")
    return BackendMetadata(name[2], f"{name[1] or cpp_namespace}::native")


def dispatch_lines(node: Node, cpp_namespace: str) -> Iterator[tuple[Word, BackendMetadata]]:
    """Each dispatch key as it is written, with its kernel."""
    for line in as_mapping(node, "lines such as `CPU: my_kernel`, indented under it").values():
        kernel = kernel_named(line, cpp_namespace)
        yield from ((word, kernel) for word in as_words(key_of(line)))


def read_dispatch(
    node: Node, cpp_namespace: str, structured: bool, ignored_keys: Collection[str]
) -> dict[str, BackendMetadata]:
    kernels: dict[str, BackendMetadata] = {}
    for word, kernel in dispatch_lines(node, cpp_namespace):
        if word.text.startswith("Autograd"):
            raise word.fault(f"{word.text} kernels are generated", "write the formulas in a derivatives file")
        key = DISPATCH_KEYS[word.among(DISPATCH_KEYS, "dispatch key")]
        if key.name in kernels:
            raise word.fault(f"{key.name} is given two kernels", f"the first is '{kernels[key.name].kernel}'")
        kernels[key.name] = kernel._replace(structured=True) if structured and key.structured else kernel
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
