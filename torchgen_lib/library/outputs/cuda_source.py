"""`<shard>_cuda.cpp`: the wrappers of the CUDA kernels. It goes into the CUDA library, and needs no nvcc."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.emit.devices import CUDA_HEADERS
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import paragraphs
from torchgen_lib.library import wrappers
from torchgen_lib.library.file_text import ONLY_GENERATED_CODE, empty_source_text, source_text
from torchgen_lib.library.kernel_declarations import kernel_declarations
from torchgen_lib.model.registration import Registration

_FIRST_HEADER = "torchgen_lib/detail/cuda_libraries.h"


@writes_text(wrappers.READS)
def cuda_source(task: Task[Sequence[Registration]]) -> str:
    """Returns the source that registers these kernels, each in a wrapper that checks and sets the device."""
    registrations = task.content
    if not registrations:
        return empty_source_text()
    headers = wrappers.headers(registrations)
    headers.update(CUDA_HEADERS)
    body = paragraphs([kernel_declarations(registrations), wrappers.definitions(registrations)])
    first = [_FIRST_HEADER] if task.includes else [ONLY_GENERATED_CODE, _FIRST_HEADER]
    return source_text([*first, *sorted(headers)], task.includes, body)
