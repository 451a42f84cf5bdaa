"""`<stem>.h`: the C++ functions by which a program calls the library's operators."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.types import headers_for
from torchgen_lib.emit import api, operators, reads
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.library.file_text import header_text
from torchgen_lib.model.operator import NativeFunction

_HEADERS = ("ATen/core/Generator.h", "ATen/core/Reduction.h", "ATen/core/Tensor.h")


@writes_text(reads.API)
def api_header(task: Task[Sequence[NativeFunction]]) -> str:
    """Returns the header of these operators. With no operators, it has only its includes."""
    functions = task.content
    body = ""
    if functions:
        structs = in_namespace("_ops", operators.declarations(functions))
        # An existing kernel may have its operator's name and signature. The linker would take the two for one function.
        callers = "inline " + in_namespace("_api", api.functions(functions))
        body = in_namespace(functions[0].cpp_namespace, paragraphs([structs, callers]))
    return header_text("API", functions, [*_HEADERS, *headers_for(functions)], task.includes, body)
