"""The hand-written C++ helpers that each generated source starts with, from `templates/aten_autograd/`.

They are pasted in and not included, because PyTorch's build knows no header of ours.
"""

from __future__ import annotations

from collections.abc import Iterable

from torchgen_lib.emit.text import paragraphs
from torchgen_lib.support.own_templates import own_template, shared_code


def after_helpers(helpers_file: str, definitions: Iterable[str]) -> str:
    """Returns the text of `templates/aten_autograd/<helpers_file>`, followed by the definitions that use it."""
    helpers = own_template(f"aten_autograd/{helpers_file}").substitute(announce=shared_code("announce"))
    return paragraphs([helpers.rstrip(), *definitions])
