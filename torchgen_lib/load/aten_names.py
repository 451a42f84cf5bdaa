"""Looks up the ATen operators that a backend's files name. PyTorch drops and changes some in every release."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable

from torchgen_lib.load.aten_operators import AtenOperators
from torchgen_lib.load.schema_checks import parse_at
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.load.yaml.values import as_text
from torchgen_lib.model.dispatch import ATEN_KEYS, BackendMetadata
from torchgen_lib.model.operator import ATEN, NativeFunction
from torchgen_lib.support.diagnostics import Diagnostic, did_you_mean
from torchgen_lib.support.lazy_attribute import lazy_attribute

_SEPARATOR = re.compile(r"(\.|::)")
# What Python writes around a name, as in `torch.ops.aten.add.default`.
_PYTHON_AFFIXES = re.compile(r"^(?:torch\.)?(?:ops\.)?(?:aten\.)?|\.default$")
_SEVERAL_NAMES = re.compile(r"[\w.:]+[\s,][\w.:\s,]*", re.A)
_KEYS_OF_EVERY_BUILD = frozenset(key.name for key in ATEN_KEYS.values() if not key.opt_in)


def written_name(text: str) -> str:
    """Returns the name in a name or a schema, without ATen's namespace: `aten::add.out(...)` gives `add.out`."""
    parts = _SEPARATOR.split(text.partition("(")[0])
    return "".join([part.strip() for part in parts]).removeprefix(f"{ATEN}::")


class AtenNames:
    """Finds ATen's operators by name, and collects the warnings about the files that name them.

    *Drift* is a line that does not fit this PyTorch but may fit another version. It is an error, or with `skip_unknown`
    a warning.

    It loads only the operators among `names`, which must have every text that `find` will be given.
    """

    def __init__(self, aten: AtenOperators, names: Iterable[str], *, skip_unknown: bool) -> None:
        self.aten = aten
        self.operators = operators = aten.including(map(written_name, set(names)))
        """The operators that `find` can return."""
        self.groups = {f: group for group in operators.groups for f in group.functions}
        self.warnings: list[Diagnostic] = []
        self._by_name = {str(f.func.name): f for f in operators.native_functions}
        self._kernels = operators.backend_indices
        self._skip_unknown = skip_unknown

    def find(self, node: Node, document: Document, *, skip_unknown: bool = False) -> NativeFunction | None:
        """Returns the operator with the node's name or whole schema. If there is none, reports it and returns None."""
        text = as_text(node).strip()
        name = written_name(text)
        f = self._by_name.get(name)
        if f is None:
            width = len(text.partition("(")[0].strip())
            if _SEVERAL_NAMES.fullmatch(name):
                help = "start each on a line of its own with `- `"
                raise Fault(node, f"expected the name of one operator, not '{name}'", help, 0, width)
            fault = Fault(node, f"this torch has no operator '{name}'", self._nearest(name), 0, width)
        elif "(" in text and dataclasses.replace(parse_at(node), namespace=None) != f.func:
            fault = Fault(node, f"'{name}' has another schema in this torch", f"it is: {f.func}")
        else:
            return f
        self.report_drift(fault, document, skip_unknown=skip_unknown)
        return None

    def has_kernel(self, f: NativeFunction, key: str, kernel: BackendMetadata) -> bool:
        """True if ATen's own entry names this kernel for this dispatch key."""
        if key not in self._kernels:
            return False
        own = self._kernels[key].index.get(f.func.name)
        return own is not None and own.cpp_namespace == kernel.cpp_namespace and own.kernel == kernel.kernel

    def ships_kernel(self, f: NativeFunction, kernel: BackendMetadata) -> bool:
        """True if ATen has this kernel under a dispatch key that every build of PyTorch generates."""
        return any(self.has_kernel(f, key, kernel) for key in f.dispatch_keys if key in _KEYS_OF_EVERY_BUILD)

    def report_drift(
        self, fault: Fault, document: Document, outcome: str = "it is skipped", *, skip_unknown: bool = False
    ) -> None:
        """Reports a line that may be right for another version of PyTorch. A warning ends with the `outcome`."""
        if self._skip_unknown or skip_unknown:
            fault.message += f", so {outcome}"
            self.warn(fault, document)
        else:
            document.report(fault)

    def warn(self, fault: Fault, document: Document) -> None:
        """Adds the fault to `warnings`."""
        self.warnings.append(document.diagnose(fault)._replace(severity="warning"))

    def _nearest(self, name: str) -> str | None:
        """Returns advice for a name that ATen lacks."""
        if "::" in name:
            return "only ATen's operators are known by name"
        name = _PYTHON_AFFIXES.sub("", name)
        overloads = [known for known in self._all_names if known.partition(".")[0] == name.partition(".")[0]]
        if overloads and name not in overloads and "." not in name:
            return f"name an overload: {', '.join(overloads)}"
        return did_you_mean(name, overloads or self._all_names, cutoff=0)

    @lazy_attribute
    def _all_names(self) -> list[str]:
        return [str(f.func.name) for f in self.aten.all().native_functions]
