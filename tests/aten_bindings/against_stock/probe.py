"""Records calls with all that a binding decides, and counts those that go through our bindings."""

import ctypes
import gc
import json
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

import torch
from method_tables import Library, definition_of
from outcome import Call, Outcome, observe, without_places
from recorder import Case, Recorder

_ALIASES = {"dsmm": "mm", "hsmm": "hspmm", "saddmm": "sspaddmm", "spmm": "mm"}


class Probe:
    """Stands in for a `Recorder`. On our side of a comparison, it puts our bindings in the place of the wheel's."""

    def __init__(self, recorder: Recorder, library: Library) -> None:
        self.begin = recorder.begin
        self.write = recorder.write
        self.library = library
        self._cases_through_ours: Counter[str] = Counter()
        self._our_node_classes = ModuleType("torch._C._functions")
        self._nodes_read: Counter[str] = Counter()
        native = library.native
        native.counted.restype = ctypes.c_void_p
        native.set_counting.restype = native.calls_in.restype = ctypes.c_int64
        if not recorder.library:
            return
        for slot, binding in enumerate(library.bindings):
            binding.stock.pointer = native.counted(ctypes.c_void_p(binding.ours.pointer), ctypes.c_size_t(slot))
        # The wheel's hand-written code gives these functions the pointers of others, which makes them equal in Python.
        for alias, name in _ALIASES.items():
            definition_of(getattr(torch, alias)).pointer = definition_of(getattr(torch, name)).pointer
        if self.has_node_classes:
            native.add_node_classes(ctypes.py_object(self._our_node_classes))

    @property
    def has_node_classes(self) -> bool:
        return hasattr(self.library.native, "add_node_classes")

    def call(self, case: Case, call: Call) -> Any:
        """As `Recorder.call`, but it also records the warnings, the whole of an error, and the result's type."""
        self.begin(case)
        details: Outcome = {}

        def function(*args: Any, **kwargs: Any) -> Any:
            return self.run(case, Call(call.function, args, kwargs), details)

        outcome, result = observe(replace(call, function=function))
        self.write(case, outcome | details)
        return result

    def run(self, case: Case, call: Call, details: Outcome) -> Any:
        """Makes the call, and adds to `details`. Only here are calls counted, so that making inputs does not count."""
        native = self.library.native
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            # Finalizers call into torch too, and the two sides would collect garbage at different moments.
            gc.disable()
            before = native.set_counting(True)
            try:
                result = call.function(*call.args, **call.kwargs)
            except Exception as error:
                details["raised"] = f"{type(error).__name__}: {without_places(str(error))}"
                raise
            finally:
                if native.set_counting(False) > before:
                    self._cases_through_ours[case.variant] += 1
                gc.enable()
                for index, warning in enumerate(caught):
                    details[f"warning {index}"] = f"{warning.category.__name__}: {without_places(str(warning.message))}"
        details["type"] = _describe_type(result)
        return result

    def count_node(self, node: Any) -> None:
        name = type(node).__name__
        if type(node) is getattr(self._our_node_classes, name, None):
            self._nodes_read[name] += 1

    def write_counts(self, path: Path) -> None:
        calls_in = self.library.native.calls_in
        calls = {str(binding): calls_in(ctypes.c_size_t(slot)) for slot, binding in enumerate(self.library.bindings)}
        path.write_text(json.dumps({"calls": calls, "cases": self._cases_through_ours, "nodes": self._nodes_read}))


def _describe_type(value: Any) -> str:
    """A named tuple's class is ours on our side, so it is told by its name and fields."""
    kind = type(value)
    return f"{kind.__module__}.{kind.__qualname__}{getattr(kind, '__match_args__', '')}"
