"""Reads a backend's own file, which has the dialect of `xla_native_functions.yaml`."""

from __future__ import annotations

import re

from torchgen_lib.backend.lazy.load import read_non_native
from torchgen_lib.backend.model import Backend, BackendKernel, NonNativeNode
from torchgen_lib.load.aten_names import AtenNames
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.fields import Fields
from torchgen_lib.load.yaml.layouts import are_most, check_root_keys
from torchgen_lib.load.yaml.node import Fault, Node, key_of
from torchgen_lib.load.yaml.values import as_bool, as_cpp_name, as_list, as_text, as_word, check_cpp_name, expected
from torchgen_lib.model.backend_keys import BACKEND_KEYS
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import Registration
from torchgen_lib.support.diagnostics import Location

_SETTINGS = ("backend", "class_name", "cpp_namespace", "device_guard", "extra_headers", "use_out_as_primary")
_OPERATOR_LISTS = ("supported", "autograd", "structured", "symint", "full_codegen", "ir_gen")
KEYS = (*_SETTINGS, *_OPERATOR_LISTS, "non_native")
"""The keys that the file may have."""

_NAMESPACE = re.compile(r"[A-Za-z_]\w*(::[A-Za-z_]\w*)*", re.ASCII)
# An item of `extra_headers` runs to the end of its line, or to a comma outside quotes and brackets.
_HEADER_ITEM = re.compile(r'(?:<[^<>"\n]*>|"[^<>"\n]*"|[^,\n])+')
# The item is a path in brackets, in quotes or bare, and may have `#include` before it.
_HEADER = re.compile(r'(?:#\s*include\s*)?(?P<path><[^<>"\n]+>|"[^<>"\n]+"|[^<>"#\s][^<>"\n]*)')
# A bare path may have spaces, but `a.h b.h` is two paths that lack their comma.
_MISSING_COMMA = re.compile(r'[^<"]*\.(?:h|hh|hpp|cuh)\s')


def read_backend_file(document: Document, names: AtenNames) -> Backend:
    """Returns the backend that the document declares. Faults go to the document, and warnings to `names`."""
    check_root_keys(document, "a backend's file, with keys such as `backend: XLA`", KEYS)
    return _Reader(document, names).read()


class _Reader:
    def __init__(self, document: Document, names: AtenNames) -> None:
        self._document = document
        self._names = names
        self._fields = Fields(document, document.root, "keys such as `backend: XLA`", KEYS)
        # Each list of the file has its operators here, with the YAML nodes that name them.
        self._lists: dict[str, dict[NativeFunction, Node]] = {}

    def read(self) -> Backend:
        fields = self._fields
        if not isinstance(self._document.root.value, dict):
            self._document.raise_if_faulty()
        for key in ("backend", "cpp_namespace"):
            if key not in fields.nodes:
                self._document.report(Fault(self._document.root, f"this backend has no '{key}'"))

        name = fields.get("backend", _read_backend_name, "")
        for key in _OPERATOR_LISTS:
            self._lists[key] = self._read_operators(key)
        backend = Backend(
            name=name,
            cpp_namespace=fields.get("cpp_namespace", _read_namespace, ""),
            class_name=fields.get("class_name", as_cpp_name, f"{name}NativeFunctions"),
            extra_headers=fields.get("extra_headers", _read_headers, ()),
            use_out_as_primary=fields.get("use_out_as_primary", as_bool, False),
            full_codegen=self._places("full_codegen"),
            ir_gen=self._places("ir_gen"),
            non_native=self._read_non_native(),
        )
        self._check_autograd_list(name)
        self._check_full_codegen_list()
        self._check_symint_list()
        kernels = self._class_kernels(backend) + self._structured_kernels(backend)
        return backend._replace(kernels=tuple(kernels))

    def _read_operators(self, key: str) -> dict[NativeFunction, Node]:
        operators: dict[NativeFunction, Node] = {}
        for node in self._fields.get(key, _read_names, []):
            f = self._document.attempt(lambda item: self._names.find(item, self._document), node, None)
            if f is None:
                continue
            first = operators.setdefault(f, node)
            if first is not node:
                self._names.warn(_fault_at_second(first, node, f"'{f.func.name}' is listed twice"), self._document)
        return operators

    def _read_non_native(self) -> tuple[NonNativeNode, ...]:
        items = self._fields.get("non_native", _read_list, [])
        nodes = [read_non_native(item, self._document) for item in items]
        return tuple(node for node in nodes if node is not None)

    def _places(self, key: str) -> dict[NativeFunction, Location]:
        """Returns the operators of a list, sorted by name, each with the place where it is listed."""
        nodes = self._lists[key]
        return {f: self._document.location(nodes[f]) for f in sorted(nodes, key=lambda f: str(f.func.name))}

    def _is_on_backend_key(self, f: NativeFunction) -> bool:
        return f in self._lists["supported"] or f in self._lists["full_codegen"]

    def _check_autograd_list(self, backend_name: str) -> None:
        listed = self._lists["autograd"]
        if listed and backend_name and f"Autograd{backend_name}" not in BACKEND_KEYS:
            message = f"{backend_name} has no autograd key of its own"
            self._document.report(Fault(key_of(self._fields.nodes["autograd"]), message))
        for f, node in listed.items():
            group = self._names.groups.get(f)
            forms = group.functions if group else [f]
            for form in forms:
                if self._is_on_backend_key(form):
                    message = f"'{f.func.name}' is on the autograd key, but '{form.func.name}' is on the backend's"
                    self._document.report(Fault(node, message, "the forms of one operation go under one of the two"))

    def _check_full_codegen_list(self) -> None:
        supported = self._lists["supported"]
        for f, node in self._lists["full_codegen"].items():
            if f in supported:
                message = f"'{f.func.name}' is under `supported`, where you write its kernel, and under `full_codegen`"
                self._document.report(_fault_at_second(node, supported[f], message))

    def _check_symint_list(self) -> None:
        for f, node in self._lists["symint"].items():
            if not self._is_on_backend_key(f) and f not in self._lists["autograd"]:
                message = f"'{f.func.name}' is only under `symint`, which has no effect"
                self._names.warn(Fault(node, message, "list it under `supported` too"), self._document)
            elif not f.func.has_symint:
                fault = Fault(node, f"'{f.func.name}' takes no SymInt in this torch", "remove it from `symint`")
                self._names.report_drift(fault, self._document, "its kernel's name has no `_symint`")

    def _class_kernels(self, backend: Backend) -> list[BackendKernel]:
        """Returns the kernels that are static members of the backend's class."""
        guarded = self._fields.get("device_guard", as_bool, False)
        scope = f"{backend.cpp_namespace}::{backend.class_name}"
        dispatch_keys = {"supported": backend.name, "full_codegen": backend.name, "autograd": f"Autograd{backend.name}"}
        kernels = []
        for list_key, dispatch_key in dispatch_keys.items():
            for f, node in self._lists[list_key].items():
                name = f.func.kernel_name
                if f in self._lists["symint"] and f.func.has_symint:
                    name += "_symint"
                registration = Registration(dispatch_key, f, BackendMetadata(name, scope))
                place = self._document.location(node)
                kernels.append(BackendKernel(registration, place, in_class=True, guarded=guarded))
        return kernels

    def _structured_kernels(self, backend: Backend) -> list[BackendKernel]:
        """Returns a kernel for every form of each operator under `structured`."""
        kernels = []
        for f, node in self._lists["structured"].items():
            group = self._names.groups.get(f)
            if group is None or not group.structured:
                fault = Fault(node, f"'{f.func.name}' is not structured in ATen", "list it under `supported`")
                self._names.report_drift(fault, self._document)
                continue
            metadata = BackendMetadata(group.out.func.name.identifier, backend.cpp_namespace, structured=True)
            place = self._document.location(node)
            for form in group.functions:
                kernels.append(BackendKernel(Registration(backend.name, form, metadata, group), place))
        return kernels


def _fault_at_second(one: Node, other: Node, message: str) -> Fault:
    """Returns a fault at whichever of two nodes comes later in the file. The fault points back to the other."""
    first, second = sorted((one, other), key=lambda node: (node.mark.line, node.mark.column))
    fault = Fault(second, message)
    fault.first = first
    return fault


def _read_backend_name(node: Node) -> str:
    return as_word(node).among(BACKEND_KEYS, "backend")


def _read_list(node: Node) -> list[Node]:
    """Returns the items of a list. A key with no value counts as an empty list."""
    if node.value is None:
        return []
    return as_list(node, "a list")


def _read_names(node: Node) -> list[Node]:
    """Returns the items of a list of operators. Some backends' own generators have a mapping for each."""
    items = _read_list(node)
    mappings = [item for item in items if isinstance(item.value, dict)]
    if are_most(len(mappings), len(items)):
        message = f"expected operators' names, but {len(mappings)} of the {len(items)} items here are mappings"
        help = "write each as in `- add.Tensor`, or move entries that have `func` to an overlay"
        raise Fault(mappings[0], message, help)
    return items


def _read_namespace(node: Node) -> str:
    text = as_text(node).strip()
    if not _NAMESPACE.fullmatch(text):
        raise expected(node, "a C++ namespace")
    check_cpp_name(node, text, is_namespace=True)
    return text


def _read_headers(node: Node) -> tuple[str, ...]:
    """Returns each header with its quotes or brackets: `a.h, #include <b.h>` gives `"a.h"` and `<b.h>`."""
    if node.value is None:
        return ()
    text_nodes = node.value if isinstance(node.value, list) else [node]
    headers = []
    for text_node in text_nodes:
        for item in _HEADER_ITEM.findall(as_text(text_node)):
            if item.strip():
                headers.append(_read_header(item.strip(), text_node))
    return tuple(headers)


def _read_header(item: str, node: Node) -> str:
    match = _HEADER.fullmatch(item)
    if match is None or _MISSING_COMMA.match(match["path"]):
        raise expected(node, "the path of a header, or several with commas between")
    path = match["path"]
    return path if path.startswith(("<", '"')) else f'"{path}"'
