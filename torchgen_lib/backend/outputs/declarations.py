"""`<Backend>NativeFunctions.h`: what the backend's author defines."""

from __future__ import annotations

from torchgen_lib.backend.model import Backend, BackendKernel
from torchgen_lib.cpp.conventions import backend_signature
from torchgen_lib.emit import kernels
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.model.versions import LIBRARY_VERSION


def member_signature(kernel: BackendKernel) -> str:
    _, f, metadata = kernel.registration[:3]
    assert metadata is not None
    return backend_signature(f, metadata.supports_symint).definition(metadata.kernel)


def declarations(backend: Backend) -> str:
    members = dict.fromkeys(f"  static {member_signature(kernel)};\n" for kernel in backend.kernels if kernel.in_class)
    free = [kernel.registration for kernel in backend.kernels if not kernel.in_class and not kernel.from_aten]
    # ATen's own header may declare a kernel of the same name, and C++ allows a default to be declared only once.
    return paragraphs(
        [
            in_namespace(backend.cpp_namespace, f"struct {backend.class_name} {{\n{''.join(members)}}};"),
            kernels.declarations(free, LIBRARY_VERSION, with_defaults=False),
        ]
    )
