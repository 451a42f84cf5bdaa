"""`<stem>_native.h`: the declarations of the C++ that the library's author has to define."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.emit import reads
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import paragraphs
from torchgen_lib.library.file_text import header_text
from torchgen_lib.library.kernel_declarations import batch_rule_declarations, kernel_declarations, meta_class_headers
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import Registration


class NativeHeader(NamedTuple):
    """What the author of one operator file has to define."""

    functions: Sequence[NativeFunction]
    """All the file's operators. Those with `vmap` need a batch rule."""
    kernels: Sequence[Registration]
    """The registrations whose kernel or meta function is not generated."""


@writes_text(reads.KERNELS | {"vmap"})
def native_header(task: Task[NativeHeader]) -> str:
    """Returns the header that declares the kernels, the meta classes and the batch rules."""
    functions = task.content.functions
    kernels = task.content.kernels
    body = paragraphs([kernel_declarations(kernels), batch_rule_declarations(functions)])
    return header_text("NATIVE", functions, meta_class_headers(kernels), task.includes, body)
