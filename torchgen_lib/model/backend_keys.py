"""Lists the dispatch keys that an out-of-tree backend can use."""

from __future__ import annotations

from collections.abc import Mapping

# Each of these backends has a dispatch key for each prefix, such as `XLA`, `AutogradXLA` and `SparseXLA`.
_BACKENDS = "CPU CUDA HIP HPU IPU Lazy MAIA Meta MPS MTIA VE XLA XPU PrivateUse1 PrivateUse2 PrivateUse3"
_PREFIXES = ("", "Autograd", "NestedTensor", "Quantized", "Sparse", "SparseCsr")
_BACKENDS_WITH_ONE_KEY = ("FPGA", "Metal", "Vulkan")


def _backend_by_key() -> dict[str, str]:
    backend_by_key = {}
    for backend in _BACKENDS.split():
        for prefix in _PREFIXES:
            backend_by_key[prefix + backend] = backend
    for backend in _BACKENDS_WITH_ONE_KEY:
        backend_by_key[backend] = backend
    return backend_by_key


BACKEND_KEYS: Mapping[str, str] = _backend_by_key()
"""The dispatch keys that a backend can have kernels on, each with its backend: `SparseXLA` belongs to `XLA`."""
