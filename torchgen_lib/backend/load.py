"""Reads a backend's file: the dialect of `xla_native_functions.yaml`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from torchgen_lib.backend.lazy.load import read_non_native
from torchgen_lib.backend.model import BACKEND_KEYS, Backend, BackendKernel
from torchgen_lib.backend.overlay import backend_of, overlay_kernels, read_overlay
from torchgen_lib.backend.overlay_checks import check_effects
from torchgen_lib.load.aten_names import AtenNames
from torchgen_lib.load.yaml.document import Document, Fault, Node, key_of
from torchgen_lib.load.yaml.fields import Fields
from torchgen_lib.load.yaml.values import (
    as_bool,
    as_cpp_name,
    as_list,
    as_text,
    as_word,
    check_cpp_name,
    expected,
)
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunction, OperatorSet
from torchgen_lib.model.registration import Registration
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location

_LISTS = ("supported", "autograd", "structured", "symint", "full_codegen", "ir_gen")
KEYS = (
    *("backend", "class_name", "cpp_namespace", "device_guard", "extra_headers", "use_out_as_primary"),
    *(*_LISTS, "non_native"),
)
_NAMESPACE = re.compile(r"[A-Za-z_]\w*(::[A-Za-z_]\w*)*", re.A)
# Up to a line's end, or a comma outside quotes and brackets.
_ONE_HEADER = re.compile(r'(?:<[^<>"\n]*>|"[^<>"\n]*"|[^,\n])+')
_HEADER = re.compile(r'(?:#\s*include\s*)?(<[^<>"\n]+>|"[^<>"\n]+"|[^<>"#\s][^<>"\n]*)')


def parse_backend_yaml(
    path: str | os.PathLike[str],
    operators: OperatorSet,
    *,
    overlays: Sequence[str | os.PathLike[str]] = (),
    skip_unknown: bool = False,
) -> Backend:
    """Loads a backend for ATen's `operators`. `path` may itself be an overlay. Raises `InputError` with every fault."""
    names = AtenNames(operators, skip_unknown=skip_unknown)
    first, *documents = [Document(os.fspath(each)) for each in (path, *overlays)]
    backend = None if isinstance(first.root.value, list) else _Reader(first, names).backend()
    documents = [first, *documents] if backend is None else documents
    overlays_read = [read_overlay(document, names) for document in documents]
    entries = [entry for overlay in overlays_read for entry in overlay]
    backend = backend or _of_overlay_alone(backend_of(entries, names), first)
    kernels = []
    if backend.name:
        kernels = list(overlay_kernels(backend.name, entries, names))
        check_effects(overlays_read, backend.name, backend.kernels, names)
    faults = list(_given_twice([*backend.kernels, *kernels]))
    faults += [fault for document in (first, *documents) for fault in document.diagnostics]
    if faults:
        raise InputError(*faults)
    kernels = [_with_origin(kernel, names) for kernel in (*backend.kernels, *kernels)]
    return backend._replace(kernels=_named_over_structured(kernels), warnings=tuple(names.warnings))


def _with_origin(kernel: BackendKernel, names: AtenNames) -> BackendKernel:
    _, f, metadata, group = kernel.registration[:4]
    return kernel._replace(from_aten=bool(metadata and names.ships_kernel(group.out if group else f, metadata)))


def _of_overlay_alone(name: str | None, document: Document) -> Backend:
    if name is None:
        document.raise_if_faulty()
        message = "this overlay adds no kernel, so it names no backend"
        help = "give each entry a line such as `dispatch: {PrivateUse1: YOUR_KERNEL}`"
        raise InputError(Diagnostic(Location(document.path), message, help))
    return Backend(name, "at::native", f"{name}NativeFunctions")


def _given_twice(kernels: Sequence[BackendKernel]) -> Iterator[Diagnostic]:
    """A plain kernel may replace the functional or in-place form of a structured one."""
    firsts: dict[object, BackendKernel] = {}
    for kernel in kernels:
        key, f, _, group = kernel.registration[:4]
        first = firsts.setdefault((key, f, bool(group) and not f.func.out), kernel)
        if first.registration != kernel.registration and not (group and not f.func.out):
            yield Diagnostic(kernel.place, f"'{f.func.name}' has two {key} kernels", f"the first is at {first.place}")


def _named_over_structured(kernels: Sequence[BackendKernel]) -> tuple[BackendKernel, ...]:
    by_operator = {k.registration[:2]: k for k in sorted(kernels, key=lambda k: not k.registration.group)}
    return tuple(sorted(by_operator.values(), key=lambda k: str(k.registration.function.func.name)))


class _Reader:
    def __init__(self, document: Document, names: AtenNames) -> None:
        self._document = document
        self._names = names
        self._fields = Fields(document, document.root, "keys such as `backend: XLA`", KEYS)
        if not isinstance(document.root.value, dict):
            document.raise_if_faulty()

    def backend(self) -> Backend:
        for key in ("backend", "cpp_namespace"):
            if key not in self._fields.nodes:
                self._document.report(Fault(self._document.root, f"this backend has no '{key}'"))
        name = self._fields.get("backend", lambda node: as_word(node).among(BACKEND_KEYS, "backend"), "")
        lists = {key: self._operators(key) for key in _LISTS}
        backend = Backend(
            name,
            self._fields.get("cpp_namespace", _namespace, ""),
            self._fields.get("class_name", as_cpp_name, f"{name}NativeFunctions"),
            extra_headers=self._fields.get("extra_headers", _headers, ()),
            use_out_as_primary=self._fields.get("use_out_as_primary", as_bool, False),
            full_codegen=self._places(lists["full_codegen"]),
            ir_gen=self._places(lists["ir_gen"]),
            non_native=tuple([n for node in self._items("non_native") for n in read_non_native(node, self._document)]),
        )
        self._check_lists(name, lists)
        return backend._replace(kernels=(*self._class_kernels(backend, lists), *self._structured(backend, lists)))

    def _items(self, key: str) -> list[Node]:
        return self._fields.get(key, lambda node: [] if node.value is None else as_list(node, "a list"), [])

    def _operators(self, key: str) -> dict[NativeFunction, Node]:
        found: dict[NativeFunction, Node] = {}
        for node in self._items(key):
            f = self._document.attempt(lambda item: self._names.find(item, self._document), node, None)
            if f and found.setdefault(f, node) is not node:
                self._names.warn(_twice(node, found[f], f"'{f.func.name}' is listed twice"), self._document)
        return found

    def _places(self, operators: dict[NativeFunction, Node]) -> dict[NativeFunction, Location]:
        return {f: self._document.location(operators[f]) for f in sorted(operators, key=lambda f: str(f.func.name))}

    def _check_lists(self, name: str, lists: dict[str, dict[NativeFunction, Node]]) -> None:
        report = self._document.report
        own = {**lists["supported"], **lists["full_codegen"]}
        if lists["autograd"] and name and f"Autograd{name}" not in BACKEND_KEYS:
            report(Fault(key_of(self._fields.nodes["autograd"]), f"{name} has no autograd key of its own"))
        for f, node in lists["autograd"].items():
            group = self._names.groups.get(f)
            for other in (other for other in (group.functions if group else [f]) if other in own):
                message = f"'{f.func.name}' is on the autograd key, but '{other.func.name}' is on the backend's"
                report(Fault(node, message, "the forms of one operation go under one of the two"))
        for f in (f for f in lists["full_codegen"] if f in lists["supported"]):
            message = f"'{f.func.name}' is under `supported`, where you write its kernel, and under `full_codegen`"
            report(_twice(lists["full_codegen"][f], lists["supported"][f], message))
        for f, node in lists["symint"].items():
            if f not in own and f not in lists["autograd"]:
                message = f"'{f.func.name}' is only under `symint`, which has no effect"
                self._names.warn(Fault(node, message, "list it under `supported` too"), self._document)
            elif not f.func.has_symint:
                fault = Fault(node, f"'{f.func.name}' takes no SymInt in this torch", "remove it from `symint`")
                self._names.report_drift(fault, self._document, "its kernel's name has no `_symint`")

    def _class_kernels(self, backend: Backend, lists: dict[str, dict[NativeFunction, Node]]) -> Iterator[BackendKernel]:
        guarded = self._fields.get("device_guard", as_bool, False)
        scope = f"{backend.cpp_namespace}::{backend.class_name}"
        for section, prefix in (("supported", ""), ("full_codegen", ""), ("autograd", "Autograd")):
            for f, node in lists[section].items():
                name = f.func.kernel_name + "_symint" * (f in lists["symint"] and f.func.has_symint)
                registration = Registration(prefix + backend.name, f, BackendMetadata(name, scope))
                yield BackendKernel(registration, self._document.location(node), True, guarded)

    def _structured(self, backend: Backend, lists: dict[str, dict[NativeFunction, Node]]) -> Iterator[BackendKernel]:
        for f, node in lists["structured"].items():
            group = self._names.groups.get(f)
            if group is None or not group.structured:
                fault = Fault(node, f"'{f.func.name}' is not structured in ATen", "list it under `supported`")
                self._names.report_drift(fault, self._document)
                continue
            kernel = BackendMetadata(group.out.func.name.identifier, backend.cpp_namespace, True)
            for form in group.functions:
                yield BackendKernel(Registration(backend.name, form, kernel, group), self._document.location(node))


def _twice(one: Node, other: Node, message: str) -> Fault:
    first, second = sorted((one, other), key=lambda node: (node.mark.line, node.mark.column))
    fault = Fault(second, message)
    fault.first = first
    return fault


def _namespace(node: Node) -> str:
    if not _NAMESPACE.fullmatch(text := as_text(node).strip()):
        raise expected(node, "a C++ namespace")
    check_cpp_name(node, text, is_namespace=True)
    return text


def _headers(node: Node) -> tuple[str, ...]:
    """With their quotes or brackets. Text may have several, with or without `#include`."""
    headers = []
    for item in node.value if isinstance(node.value, list) else [node] * (node.value is not None):
        for line in filter(None, map(str.strip, _ONE_HEADER.findall(as_text(item)))):
            header = _HEADER.fullmatch(line)
            if header is None or re.match(r'[^<"]*\.(?:h|hh|hpp|cuh)\s', header[1]):
                raise expected(item, "the path of a header, or several with commas between")
            headers.append(header[1] if header[1][0] in '<"' else f'"{header[1]}"')
    return tuple(headers)
