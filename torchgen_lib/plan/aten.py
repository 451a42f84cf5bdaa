"""The plan of all of ATen's generated files, for the command line and the build rules alike."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from torchgen_lib.load.operators import parse_native_yaml
from torchgen_lib.model.operator import ATEN, NativeFunction, OperatorSet
from torchgen_lib.model.versions import TorchVersion
from torchgen_lib.plan.headers import HeaderPlan, plan_headers
from torchgen_lib.plan.operator_index import OperatorIndex
from torchgen_lib.plan.options import Options
from torchgen_lib.plan.sources import plan_sources
from torchgen_lib.plan.task import Task
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location


class AtenInputs(NamedTuple):
    native_functions: str
    tags: str
    templates: str

    @staticmethod
    def under(folder: str) -> AtenInputs:
        """The layout of `aten/src/ATen` in PyTorch's source, and of `torchgen/packaged/ATen` in its wheel."""
        paths = ("native/native_functions.yaml", "native/tags.yaml", "templates")
        return AtenInputs(*(os.path.join(folder, path) for path in paths))


class AtenPlan(NamedTuple):
    operators: OperatorSet
    headers: HeaderPlan
    sources: list[Task]
    declarations: Task


def plan_aten(inputs: AtenInputs, options: Options) -> AtenPlan:
    operators = parse_native_yaml(inputs.native_functions, inputs.tags, ignore_keys=options.ignored_keys)
    index = OperatorIndex(operators, options)
    headers = plan_headers(index)
    if faults := [*_unsupported(operators, options.version), *_header_clashes(index, headers)]:
        raise InputError(*faults)
    declarations = Task("Declarations.yaml", "Declarations.yaml", index.functions)
    return AtenPlan(operators, headers, plan_sources(index), declarations)


def fault_at(f: NativeFunction, message: str, help: str | None = None) -> Diagnostic:
    return Diagnostic(f.location or Location("<generated>"), message, help)


def _unsupported(operators: OperatorSet, version: TorchVersion) -> Iterator[Diagnostic]:
    for f in operators.native_functions:
        if f.generated:
            continue
        if f.namespace != ATEN:
            message = f"'{f.namespace}::{f.func.name}' is not in the namespace {ATEN}"
            yield fault_at(f, message, "ATen's templates serve its own namespace only")
        if not version.named_tensors and "Dimname" in [a.type.base for a in f.func.positional + f.func.keyword_only]:
            yield fault_at(f, f"'{f.func.name}' takes a Dimname, but torch {version.name} has no named tensors")


def _header_clashes(index: OperatorIndex, headers: HeaderPlan) -> Iterator[Diagnostic]:
    """An operator named `add_ops` would take the place of `add`'s second header."""
    owners: dict[str, str] = {}
    for root, tasks in headers.by_root.items():
        for task in tasks:
            if (first := owners.setdefault(task.path, root)) != root:
                yield fault_at(index.by_root[root][0], f"'{root}' and '{first}' both need the header {task.path}")
