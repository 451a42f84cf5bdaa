"""Loads a backend: reads its own file and its overlays, and merges their kernels."""

from __future__ import annotations

import os
from collections.abc import Sequence

from torchgen_lib.backend.backend_file import read_backend_file
from torchgen_lib.backend.model import Backend, BackendKernel
from torchgen_lib.backend.overlay import backend_of, overlay_kernels, read_overlay
from torchgen_lib.backend.overlay_checks import check_effects
from torchgen_lib.load.aten_names import AtenNames
from torchgen_lib.load.aten_operators import AtenOperators, LoadedOperators
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.node import texts_in
from torchgen_lib.model.operator import NativeFunction, OperatorSet
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location


def parse_backend_yaml(
    path: str | os.PathLike[str],
    operators: OperatorSet,
    *,
    overlays: Sequence[str | os.PathLike[str]] = (),
    skip_unknown: bool = False,
) -> Backend:
    """Loads a backend for ATen's `operators`. `path` may itself be an overlay. Raises `InputError` with every fault."""
    backend, _ = load_backend(path, LoadedOperators(operators), overlays, skip_unknown)
    return backend


def load_backend(
    path: str | os.PathLike[str], aten: AtenOperators, overlays: Sequence[str | os.PathLike[str]], skip_unknown: bool
) -> tuple[Backend, OperatorSet]:
    """Returns what `parse_backend_yaml` does, and a part of ATen that has the backend's operators with their forms."""
    main_document = Document(os.fspath(path))
    overlay_documents = [Document(os.fspath(overlay)) for overlay in overlays]
    texts = texts_in([document.root for document in (main_document, *overlay_documents)])
    names = AtenNames(aten, texts, skip_unknown=skip_unknown)

    backend = None
    if isinstance(main_document.root.value, list):
        overlay_documents.insert(0, main_document)
    else:
        backend = read_backend_file(main_document, names)
    entries_by_overlay = [read_overlay(document, names) for document in overlay_documents]
    entries = [entry for overlay in entries_by_overlay for entry in overlay]
    if backend is None:
        backend = _backend_without_a_file(backend_of(entries, names), main_document)

    kernels = list(backend.kernels)
    if backend.name:  # The name is empty if the file's `backend` key is faulty.
        kernels += overlay_kernels(backend.name, entries, names)
        check_effects(entries_by_overlay, backend.name, backend.kernels, names)
    faults = _duplicate_kernels(kernels)
    for document in (main_document, *overlay_documents):
        faults += document.diagnostics
    if faults:
        raise InputError(*faults)

    kernels = [kernel._replace(from_aten=_is_from_aten(kernel, names)) for kernel in kernels]
    return backend._replace(kernels=_one_kernel_each(kernels), warnings=tuple(names.warnings)), names.operators


def _backend_without_a_file(name: str | None, overlay: Document) -> Backend:
    """Returns the backend of an overlay that is given alone. `name` is the backend to which it adds most kernels."""
    if name is None:
        overlay.raise_if_faulty()
        message = "this overlay adds no kernel, so it names no backend"
        help = "give each entry a line such as `dispatch: {PrivateUse1: YOUR_KERNEL}`"
        raise InputError(Diagnostic(Location(overlay.path), message, help))
    return Backend(name, "at::native", f"{name}NativeFunctions")


def _duplicate_kernels(kernels: Sequence[BackendKernel]) -> list[Diagnostic]:
    """Returns a fault for each operator that is given two different kernels on one dispatch key."""
    faults = []
    firsts: dict[tuple[str, NativeFunction], BackendKernel] = {}
    for kernel in kernels:
        f = kernel.function
        # A plain kernel may replace the functional or in-place form of a structured one.
        if kernel.registration.group and not f.func.out:
            continue
        first = firsts.setdefault((kernel.key, f), kernel)
        if first.registration != kernel.registration:
            message = f"'{f.func.name}' has two {kernel.key} kernels"
            faults.append(Diagnostic(kernel.place, message, f"the first is at {first.place}"))
    return faults


def _is_from_aten(kernel: BackendKernel, names: AtenNames) -> bool:
    """True if ATen has a kernel of this name for the same operator, so that the backend does not define it."""
    registration = kernel.registration
    if registration.kernel is None:
        return False
    owner = registration.group.out if registration.group else registration.function
    return names.ships_kernel(owner, registration.kernel)


def _one_kernel_each(kernels: Sequence[BackendKernel]) -> tuple[BackendKernel, ...]:
    """Returns one kernel for each operator and key, sorted by operator. A plain kernel replaces a structured one."""
    structured = [kernel for kernel in kernels if kernel.registration.group]
    plain = [kernel for kernel in kernels if not kernel.registration.group]
    by_operator = {(kernel.key, kernel.function): kernel for kernel in structured + plain}
    return tuple(sorted(by_operator.values(), key=lambda kernel: str(kernel.function.func.name)))
