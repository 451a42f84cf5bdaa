"""The suite for a library of bindings: OpInfo's samples in every spelling, then every signature, then the nodes."""

import itertools
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import node_suite
import opinfo_inputs
import opinfo_suite
import signature_suite
import torch
from bindings_case import COUNTS, LIBRARY, SAMPLES
from method_tables import Library
from opinfo_inputs import OpInfo
from outcome import Call
from probe import Probe
from recorder import Case, Recorder
from torch.overrides import TorchFunctionMode, resolve_name


def record(recorder: Recorder) -> None:
    probe = Probe(recorder, Library(Path(os.environ[LIBRARY])))
    limit = int(os.environ[SAMPLES]) if SAMPLES in os.environ else None
    for entry in _entries(probe):
        opinfo_suite.record_entry(probe, entry, limit)
        for case, call in itertools.islice(opinfo_inputs.samples(probe, entry, torch.float32), limit):
            for other, function in _other_spellings(entry, case, call):
                probe.call(other, replace(call.fresh(), function=function))
    signature_suite.record(probe)
    if probe.has_node_classes:
        node_suite.record(probe)
    if recorder.library:
        probe.write_counts(Path(os.environ[COUNTS]))


def _entries(probe: Probe) -> list[OpInfo]:
    """A library with only some of the bindings gets the entries that are named after one of them."""
    if probe.has_node_classes:
        return opinfo_inputs.entries()
    names = {binding.name for binding in probe.library.bindings}
    return [entry for entry in opinfo_inputs.entries() if {entry.aten_name, entry.name.rpartition(".")[2]} & names]


def _other_spellings(entry: OpInfo, case: Case, call: Call) -> Iterator[tuple[Case, Any]]:
    spellings = {
        "method": entry.method_variant,
        "operator": entry.operator_variant,
        "in-place operator": entry.inplace_operator_variant,
        "__torch_function__": lambda *args, **kwargs: _under_a_mode(Call(call.function, args, kwargs)),
    }
    for variant, function in spellings.items():
        if function is not None:
            yield case._replace(variant=variant), function
    for alias in entry.aliases:
        for variant, function in (("alias", alias.op), ("method alias", alias.method_variant)):
            if function is not None:
                yield case._replace(operator=f"{case.operator} as {alias.name}", variant=variant), function


class _Logging(TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()
        self.log: list[str] = []

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.log.append(f"{resolve_name(function)} with {len(args)} arguments and {list(kwargs or ())}")
        return function(*args, **(kwargs or {}))


def _under_a_mode(call: Call) -> tuple[Any, str]:
    with _Logging() as mode:
        result = call.function(*call.args, **call.kwargs)
    return result, "; ".join(mode.log)
