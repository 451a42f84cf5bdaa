"""Writes `<backend>NativeFunctions.h`, which declares the kernels that the backend's author defines."""

from __future__ import annotations

from torchgen_lib.backend.model import Backend, BackendKernel
from torchgen_lib.cpp.conventions import backend_signature
from torchgen_lib.emit import kernels
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import file_text, in_namespace, paragraphs
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.versions import LIBRARY_VERSION


@writes_text()
def declarations_header(task: Task[Backend]) -> str:
    """Returns the backend's class, followed by the declarations of the kernels that are not members of it."""
    backend = task.content
    members = []
    others = []
    for kernel in backend.kernels:
        if kernel.in_class:
            members.append(f"static {member_signature(kernel)};")
        elif not kernel.from_aten:
            others.append(kernel.registration)

    backend_class = Writer()
    with backend_class.block(f"struct {backend.class_name}", end="};"):
        backend_class.extend(dict.fromkeys(members))
    # ATen's own header may declare a kernel of the same name, and C++ allows a default to be declared only once.
    other_declarations = kernels.declarations(others, LIBRARY_VERSION, with_defaults=False)
    body = paragraphs([in_namespace(backend.cpp_namespace, backend_class.text()), other_declarations])
    return file_text(task.path, task.includes, backend.extra_headers, body)


def member_signature(kernel: BackendKernel) -> str:
    """Returns the signature of a kernel in the backend's class, such as `at::Tensor abs(const at::Tensor & self)`."""
    metadata = kernel.registration.kernel
    assert metadata is not None
    return backend_signature(kernel.function, metadata.supports_symint).definition(metadata.kernel)
