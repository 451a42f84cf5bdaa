"""Reads ExecuTorch's `functions.yaml` and `custom_ops.yaml`."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from torchgen_lib.executorch.load_kernels import (
    KERNEL_NAMESPACE,
    Warn,
    check_kernels,
    has_specialised_kernel,
    read_kernels,
)
from torchgen_lib.executorch.model import DEFAULT_KEY, EtOperator, boxing_problems
from torchgen_lib.load.aten_names import AtenNames
from torchgen_lib.load.aten_operators import AtenOperators
from torchgen_lib.load.failed_operators import field_of
from torchgen_lib.load.kernels import implicit_kernel, read_dispatch
from torchgen_lib.load.keys import KEYS, Taken, Warned
from torchgen_lib.load.reserved import why_no_inner_namespace
from torchgen_lib.load.schema_checks import read_schema
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.layouts import entries_of
from torchgen_lib.load.yaml.node import Fault, Node, key_of, raise_together, texts_in
from torchgen_lib.load.yaml.values import as_mapping, as_text, both, check_keys, together
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import ATEN, NativeFunction, fault_at
from torchgen_lib.model.schema import FunctionSchema
from torchgen_lib.support.diagnostics import Diagnostic, InputError

# An entry may have these beside the keys of `native_functions.yaml`.
_EXECUTORCH_KEYS = ("op", "kernels", "type_alias", "dim_order_alias")
_ALL_KEYS = frozenset((*_EXECUTORCH_KEYS, *KEYS))
_EXECUTORCH_NAMESPACES = ("executorch", "torch")
_NAME_IN_WRAPPERS = re.compile(r"EValue|profiler|to_array|to_none|(?:ET|EXECUTORCH)_\w+")


class EtFiles(NamedTuple):
    """The paths of the input files. Each is optional."""

    functions: str | None
    fallback: str | None
    """A second functions file, which serves the operators that the first one lacks."""
    custom_ops: str | None


def load_executorch(
    files: EtFiles, aten: AtenOperators, *, aten_mode: bool
) -> tuple[list[EtOperator], list[Diagnostic]]:
    """Returns the operators of all the files, and warnings. Raises `InputError` with the faults of every file."""
    reader = _Reader(aten, aten_mode)
    functions = reader.read(files.functions, is_custom=False)
    fallback = reader.read(files.fallback, is_custom=False)
    custom = reader.read(files.custom_ops, is_custom=True)
    operators = {**fallback, **functions}
    for name, operator in custom.items():
        if name in operators:
            help = f"the first is at {operators[name].function.location}"
            reader.faults.append(fault_at(operator.function, f"'{name}' is declared twice", help))
    if reader.faults:
        raise InputError(*reader.faults)
    return [*operators.values(), *custom.values()], reader.warnings


def served_by_aten(f: NativeFunction) -> EtOperator:
    """Returns an operator whose kernel is ATen's own, as in ATen mode."""
    kernel = BackendMetadata(f.func.kernel_name, f"{f.cpp_namespace}::native")
    return EtOperator(f, {DEFAULT_KEY: kernel}, calls_aten=True)


class _Reader:
    """Reads one file after another, and collects their faults in `faults` and their warnings in `warnings`."""

    def __init__(self, aten: AtenOperators, aten_mode: bool) -> None:
        self.faults: list[Diagnostic] = []
        self.warnings: list[Diagnostic] = []
        self._aten = aten
        self._aten_mode = aten_mode

    def read(self, path: str | None, *, is_custom: bool) -> dict[str, EtOperator]:
        """Returns the file's operators that have no fault, by their qualified names."""
        if not path:
            return {}
        try:
            document = Document(path, may_be_empty=True)
            nodes = entries_of(document, "operators", "op", "func")
        except InputError as error:
            self.faults += error.diagnostics
            return {}
        written = [field_of(node, "op") or field_of(node, "func") for node in nodes]
        self._names = AtenNames(self._aten, texts_in(filter(None, written)), skip_unknown=False)
        self._aten_by_schema = {f.func: f for f in self._names.operators.native_functions} if self._aten_mode else {}
        file_uses_kernels = any(isinstance(node.value, dict) and "kernels" in node.value for node in nodes)
        operators: dict[str, EtOperator] = {}
        for node in nodes:
            try:
                if operator := self._read_operator(node, document, is_custom, file_uses_kernels):
                    _add_operator(operators, operator, node)
            except Fault as fault:
                document.report(fault)
        self.faults += document.diagnostics
        self.warnings += self._names.warnings
        return operators

    def _read_operator(
        self, node: Node, document: Document, is_custom: bool, file_uses_kernels: bool
    ) -> EtOperator | None:
        """Returns an entry's operator, or None if it names one that this torch lacks. Raises its faults."""
        fields = as_mapping(node, "an entry that starts with `- op:` or `- func:`")
        if ("op" in fields) == ("func" in fields):
            check_keys(fields, _ALL_KEYS)
            raise Fault(node, "an entry has either 'op', for one of ATen's operators, or 'func', with a schema")
        name = fields.get("op") or fields["func"]
        if is_custom and "op" in fields:
            raise Fault(name, "a custom operator needs its schema, under 'func'", "ATen's go in the functions file")
        f, _ = both(
            lambda: self._read_function(fields, document),
            lambda: together(lambda: check_keys(fields, _ALL_KEYS), lambda: check_kernels(fields)),
        )
        if f is None:
            return None
        if not is_custom and f.namespace == ATEN and f.func in self._aten_by_schema:
            operator = served_by_aten(dataclasses.replace(self._aten_by_schema[f.func], location=f.location))
        else:
            warn = partial(self._names.warn, document=document)
            operator = EtOperator(f, _read_any_kernels(fields, f, file_uses_kernels, warn), is_custom)
            # A custom operator needs no kernel to be exported.
            if not is_custom and not operator.kernels:
                warn(Fault(name, f"'{f.func.name}' has no kernel, so it is not registered", "list one under `kernels`"))
            for fault in _keys_with_no_effect(fields, f):
                warn(fault)
        if operator.kernels:
            raise_together(Fault(name, problem) for problem in boxing_problems(f.func, aten_mode=self._aten_mode))
        return operator

    def _read_function(self, fields: dict[str, Node], document: Document) -> NativeFunction | None:
        """Returns the function that an entry declares or names, or None if this torch lacks it.

        For one of ATen's operators it takes only the schema, since a kernel's types follow from that alone.
        """
        if "op" in fields:
            # An `op` with no `kernels` is an item of an operator list. Such lists serve several versions of torch.
            found = self._names.find(fields["op"], document, skip_unknown="kernels" not in fields)
            if found is None:
                return None
            func = found.func
        else:
            func = _read_own_schema(fields["func"])
        return NativeFunction(
            func.namespace or ATEN,
            dataclasses.replace(func, namespace=None),
            location=document.location(fields.get("op") or fields["func"]),
            **_taken_values(fields),
        )


def _taken_values(fields: dict[str, Node]) -> dict[str, Any]:
    """Returns the values of the entry's keys that `keys.py` marks as `Taken` for ExecuTorch, by field name."""
    values = {}
    for key in KEYS.values():
        if key.name in fields and isinstance(key.executorch, Taken) and key.name not in ("func", "dispatch"):
            values[key.name] = key.kind.read(fields[key.name])
    return values


def _keys_with_no_effect(fields: dict[str, Node], f: NativeFunction) -> Iterator[Fault]:
    """Yields a warning for each key of the entry that changes nothing, though its writer may expect it to."""
    for name in sorted(fields.keys() & KEYS.keys()):
        use = KEYS[name].executorch
        if isinstance(use, Warned):
            yield Fault(key_of(fields[name]), use.message.format(key=name, operator=f.func.name), use.help)
    if "kernels" in fields and "dispatch" in fields and fields["dispatch"].value:
        yield Fault(key_of(fields["dispatch"]), "`dispatch` has no effect beside `kernels`", "keep one of them")
    if "type_alias" in fields and not has_specialised_kernel(fields):
        message = "no `arg_meta` uses these aliases, so they limit no kernel to their dtypes"
        yield Fault(key_of(fields["type_alias"]), message, "give a kernel an `arg_meta`, or remove them")


def _read_own_schema(node: Node) -> FunctionSchema:
    """Returns the schema under `func`, after checking that its names fit into ExecuTorch's wrappers."""
    if "(" not in as_text(node):
        raise Fault(node, "'func' needs a whole schema", "to name one of ATen's operators, write `op`")
    func = read_schema(node)
    namespace = func.namespace or ATEN
    if why := _why_no_namespace(namespace):
        raise Fault(node, f"{why}, and cannot name an operator's namespace", "rename it", 0, len(namespace))
    taken = [a.name for a in func.arguments if _NAME_IN_WRAPPERS.fullmatch(a.name)]
    raise_together(Fault(node, f"'{name}' is a name in the generated code", "rename the argument") for name in taken)
    return func


def _why_no_namespace(namespace: str) -> str | None:
    """Returns why generated code cannot open this namespace inside `torch::executor`, or None if it can."""
    if namespace in _EXECUTORCH_NAMESPACES:
        return f"'{namespace}' is ExecuTorch's own"
    return why_no_inner_namespace(namespace)


def _add_operator(operators: dict[str, EtOperator], operator: EtOperator, node: Node) -> None:
    """Adds an operator, or raises a `Fault` if an earlier entry declares it differently. A plain repeat is harmless."""
    f = operator.function
    first = operators.setdefault(f.qualified_name, operator)
    if first.function.func != f.func or first.kernels != operator.kernels:
        raise Fault(node, f"'{f.qualified_name}' is declared twice", f"the first is at {first.function.location}")


def _read_any_kernels(
    fields: dict[str, Node], f: NativeFunction, file_uses_kernels: bool, warn: Warn
) -> dict[str, BackendMetadata]:
    """Returns an entry's kernels by their kernel keys, from `kernels` or else from `dispatch`.

    An entry with neither gets a kernel named like the operator, as in `native_functions.yaml`, unless other entries of
    its file use `kernels`.
    """
    if "kernels" in fields:
        return read_kernels(fields, f.func, warn)
    if "dispatch" in fields:
        by_dispatch_key = read_dispatch(
            fields["dispatch"], KERNEL_NAMESPACE, structured=False, ignored_keys=(), allows_existing=False
        )
    elif file_uses_kernels:
        return {}
    else:
        by_dispatch_key = implicit_kernel(f.func, KERNEL_NAMESPACE)
    if not by_dispatch_key:
        return {}
    first_kernel = next(iter(by_dispatch_key.values()))
    return {DEFAULT_KEY: by_dispatch_key.get("CPU", first_kernel)}
