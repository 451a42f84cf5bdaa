"""Groups operators and pieces of C++ by their namespaces, each of which a file opens once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.executorch.model import EtOperator


def by_namespace(operators: Iterable[EtOperator]) -> dict[str, list[EtOperator]]:
    """Returns the operators of each operator namespace, such as `aten`, in the given order."""
    groups: dict[str, list[EtOperator]] = {}
    for operator in operators:
        groups.setdefault(operator.function.namespace, []).append(operator)
    return groups


def namespace_blocks(texts_by_namespace: Mapping[str, Sequence[str]], separator: str) -> str:
    """Returns a block for each C++ namespace, with each of its distinct texts once."""
    blocks = []
    for namespace, texts in texts_by_namespace.items():
        blocks.append(in_namespace(namespace, separator.join(dict.fromkeys(texts))))
    return paragraphs(blocks)
