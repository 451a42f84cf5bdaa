"""The fixed C++ that a lazy backend's files have around their nodes and kernels."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.support.own_templates import own_template


def helpers(name: str) -> str:
    """Returns the text of `templates/backend/lazy/<name>.inc`."""
    return own_template(f"backend/lazy/{name}.inc").pattern.rstrip()


def in_backend_namespace(namespace: str, parts: Sequence[str]) -> str:
    """Returns the parts inside the backend's namespace, with the names of `torch::lazy` visible to them."""
    # The flags' defaults, such as `Node` and `LazyTensorPtr`, are spelt as they are inside torch::lazy.
    if namespace != "torch::lazy":
        parts = ["using namespace torch::lazy;", *parts]
    return in_namespace(namespace, paragraphs(parts))
