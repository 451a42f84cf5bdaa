"""Writes `RegisterKernels.h`, which declares the function that a program calls for manual registration."""

from __future__ import annotations

from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import file_text, in_namespace
from torchgen_lib.executorch.signatures import EXECUTOR_NAMESPACE


@writes_text()
def registration_header(task: Task[str]) -> str:
    """Returns the declaration of the function whose name is the task's content."""
    declaration = f"""\
// Registers this library's kernels. Call it once, before a program is loaded.
::executorch::runtime::Error {task.content}();"""
    return file_text(task.path, task.includes, [], in_namespace(EXECUTOR_NAMESPACE, declaration))
