"""`<shard>_adapters.cpp`: the wrappers of the library's existing functions, on every key but CUDA's.

They have a source of their own for two reasons. The headers that declare them are often slow to compile. And a
function may have the name of its operator's C++ function, which this source never sees.
"""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.library import wrappers
from torchgen_lib.library.file_text import empty_source_text, source_text
from torchgen_lib.model.registration import Registration


@writes_text(wrappers.READS)
def adapters_source(task: Task[Sequence[Registration]]) -> str:
    """Returns the source that registers these kernels, each through its adapter."""
    registrations = task.content
    if not registrations:
        return empty_source_text()
    return source_text(sorted(wrappers.headers(registrations)), task.includes, wrappers.definitions(registrations))
