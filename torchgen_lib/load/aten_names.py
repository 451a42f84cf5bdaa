"""Looks up the ATen operators that a backend's files name. PyTorch drops and changes some in every release."""

from __future__ import annotations

import dataclasses
import re

from torchgen_lib.load.schema_checks import parse_at
from torchgen_lib.load.yaml.document import Document, Fault, Node
from torchgen_lib.load.yaml.values import as_text
from torchgen_lib.model.dispatch import ATEN_KEYS, BackendMetadata
from torchgen_lib.model.operator import ATEN, NativeFunction, OperatorSet
from torchgen_lib.support.diagnostics import Diagnostic, did_you_mean

_MARK = re.compile(r"(\.|::)")
_AS_IN_PYTHON = re.compile(r"^(?:torch\.)?(?:ops\.)?(?:aten\.)?|\.default$")


def written_name(text: str) -> str:
    """Returns the name in a name or a schema, without ATen's namespace."""
    return "".join(map(str.strip, _MARK.split(text.partition("(")[0]))).removeprefix(f"{ATEN}::")


class AtenNames:
    def __init__(self, operators: OperatorSet, *, skip_unknown: bool) -> None:
        self.groups = {f: group for group in operators.groups for f in group.functions}
        self.warnings: list[Diagnostic] = []
        self.declared_count = sum(not f.generated for f in operators.native_functions)
        self._by_name = {str(f.func.name): f for f in operators.native_functions}
        self._kernels = operators.backend_indices
        self._skip_unknown = skip_unknown

    def find(self, node: Node, document: Document, *, skip_unknown: bool = False) -> NativeFunction | None:
        """The operator with this name, or this whole schema. None once its absence is reported."""
        text = as_text(node).strip()
        written = text.partition("(")[0].strip()
        name = written_name(text)
        f = self._by_name.get(name)
        if f is None and re.fullmatch(r"[\w.:]+[\s,][\w.:\s,]*", name, re.A):
            help = "start each on a line of its own with `- `"
            raise Fault(node, f"expected the name of one operator, not '{name}'", help, 0, len(written))
        if f is None:
            fault = Fault(node, f"this torch has no operator '{name}'", self._nearest(name), 0, len(written))
        elif "(" in text and dataclasses.replace(parse_at(node), namespace=None) != f.func:
            fault = Fault(node, f"'{name}' has another schema in this torch", f"it is: {f.func}")
        else:
            return f
        self.report_drift(fault, document, skip_unknown=skip_unknown)
        return None

    def has_kernel(self, f: NativeFunction, key: str, kernel: BackendMetadata) -> bool:
        """Whether ATen's own entry says the same."""
        own = self._kernels[key].index.get(f.func.name) if key in self._kernels else None
        return own is not None and (own.cpp_namespace, own.kernel) == (kernel.cpp_namespace, kernel.kernel)

    def ships_kernel(self, f: NativeFunction, kernel: BackendMetadata) -> bool:
        """Whether ATen has it under a key that every build of PyTorch generates."""
        return any(self.has_kernel(f, key.name, kernel) for key in ATEN_KEYS.values() if not key.opt_in)

    def report_drift(
        self, fault: Fault, document: Document, outcome: str = "it is skipped", *, skip_unknown: bool = False
    ) -> None:
        """For what may be right with another version of PyTorch."""
        if self._skip_unknown or skip_unknown:
            fault.message += f", so {outcome}"
            self.warn(fault, document)
        else:
            document.report(fault)

    def warn(self, fault: Fault, document: Document) -> None:
        self.warnings.append(document.diagnose(fault)._replace(severity="warning"))

    def _nearest(self, name: str) -> str | None:
        if "::" in name:
            return "only ATen's operators are known by name"
        name = _AS_IN_PYTHON.sub("", name)
        overloads = [known for known in self._by_name if known.partition(".")[0] == name.partition(".")[0]]
        if overloads and name not in overloads and "." not in name:
            return f"name an overload: {', '.join(overloads)}"
        return did_you_mean(name, overloads or self._by_name, cutoff=0)
