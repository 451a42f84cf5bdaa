"""Reads ExecuTorch's `functions.yaml` and `custom_ops.yaml`."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from torchgen_lib.executorch.load_kernels import (
    KERNEL_NAMESPACE,
    Warn,
    check_kernels,
    has_specialised_kernel,
    read_kernels,
)
from torchgen_lib.executorch.model import DEFAULT_KEY, EtOperator, boxing_problems
from torchgen_lib.load import entry_reader
from torchgen_lib.load.aten_names import AtenNames
from torchgen_lib.load.kernels import implicit_kernel, read_dispatch
from torchgen_lib.load.reserved import why_no_inner_namespace
from torchgen_lib.load.schema_checks import read_schema
from torchgen_lib.load.yaml.document import Document, Fault, Node, key_of
from torchgen_lib.load.yaml.node import raise_together
from torchgen_lib.load.yaml.values import as_bool, as_mapping, as_text, both, check_keys, entries_of, together
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import ATEN, NativeFunction, OperatorSet, fault_at
from torchgen_lib.model.schema import FunctionSchema
from torchgen_lib.support.diagnostics import Diagnostic, InputError

KEYS = ("op", "func", "kernels", "type_alias", "dim_order_alias")
_ALL_KEYS = frozenset((*KEYS, *entry_reader.KEYS))
# These would generate something for PyTorch. The other keys of its file only describe the operator.
_ONLY_IN_PYTORCH = ("autogen", "functionalize", "manual_kernel_registration", "structured", "ufunc_inner_loop", "vmap")
_OWN_NAMESPACES = ("executorch", "torch")
_IN_WRAPPERS = re.compile(r"EValue|profiler|to_array|to_none|(?:ET|EXECUTORCH)_\w+")


class EtFiles(NamedTuple):
    functions: str | None
    fallback: str | None
    custom_ops: str | None


def load_executorch(files: EtFiles, aten: OperatorSet, *, aten_mode: bool) -> tuple[list[EtOperator], list[Diagnostic]]:
    """The operators, and warnings. An entry of `functions` hides that of `fallback`. Raises `InputError`."""
    reader = _Reader(aten, aten_mode)
    functions, fallback, custom = (
        reader.read(path, is_custom=role == "custom_ops") if path else {} for role, path in files._asdict().items()
    )
    operators = {**fallback, **functions}
    for name in custom.keys() & operators.keys():
        help = f"the first is at {operators[name].function.location}"
        reader.faults.append(fault_at(custom[name].function, f"'{name}' is declared twice", help))
    if reader.faults:
        raise InputError(*reader.faults)
    return list({**operators, **custom}.values()), reader.names.warnings


def served_by_aten(f: NativeFunction) -> EtOperator:
    return EtOperator(
        f, {DEFAULT_KEY: BackendMetadata(f.func.kernel_name, f"{f.cpp_namespace}::native")}, calls_aten=True
    )


class _Reader:
    def __init__(self, aten: OperatorSet, aten_mode: bool) -> None:
        self.faults: list[Diagnostic] = []
        self.names = AtenNames(aten, skip_unknown=False)
        self._in_aten = {f.func: f for f in aten.native_functions} if aten_mode else {}
        self._aten_mode = aten_mode

    def read(self, path: str, *, is_custom: bool) -> dict[str, EtOperator]:
        operators: dict[str, EtOperator] = {}
        try:
            document = Document(path, may_be_empty=True)
        except InputError as error:
            self.faults += error.diagnostics
            return operators
        nodes = entries_of(document, "a list of operators, each starting with `- op:` or `- func:`")
        names_kernels = any(isinstance(node.value, dict) and "kernels" in node.value for node in nodes)
        for node in nodes:
            try:
                if operator := self._operator(node, document, is_custom, names_kernels):
                    _add(operators, operator, node)
            except Fault as fault:
                document.report(fault)
        self.faults += document.diagnostics
        return operators

    def _operator(self, node: Node, document: Document, is_custom: bool, names_kernels: bool) -> EtOperator | None:
        fields = as_mapping(node, "an entry that starts with `- op:` or `- func:`")
        if ("op" in fields) == ("func" in fields):
            check_keys(fields, _ALL_KEYS)
            raise Fault(node, "an entry has either 'op', for one of ATen's operators, or 'func', with a schema")
        name = fields.get("op") or fields["func"]
        if is_custom and "op" in fields:
            raise Fault(name, "a custom operator needs its schema, under 'func'", "ATen's go in the functions file")
        f, _ = both(
            lambda: self._function(fields, document),
            lambda: together(lambda: check_keys(fields, _ALL_KEYS), lambda: check_kernels(fields)),
        )
        if f is None:
            return None
        if not is_custom and f.namespace == ATEN and f.func in self._in_aten:
            operator = served_by_aten(dataclasses.replace(self._in_aten[f.func], location=f.location))
        else:
            warn = partial(self.names.warn, document=document)
            operator = EtOperator(f, _kernels(fields, f, names_kernels, warn), is_custom)
            # A custom operator with no kernel is of use, for exporting.
            if not is_custom and not operator.kernels:
                warn(Fault(name, f"'{f.func.name}' has no kernel, so it is not registered", "list one under `kernels`"))
            for fault in _keys_with_no_effect(fields):
                warn(fault)
        if operator.kernels:
            raise_together(Fault(name, problem) for problem in boxing_problems(f.func, aten_mode=self._aten_mode))
        return operator

    def _function(self, fields: dict[str, Node], document: Document) -> NativeFunction | None:
        """Of one of ATen's operators only the schema counts, since a kernel's types follow from that alone."""
        if "op" in fields:
            # A bare name is an item of an operator list, and such lists serve several versions.
            found = self.names.find(fields["op"], document, skip_unknown="kernels" not in fields)
            if found is None:
                return None
            func = found.func
        else:
            func = _schema(fields["func"])
        const_ref = fields.get("use_const_ref_for_mutable_tensors")
        return NativeFunction(
            func.namespace or ATEN,
            dataclasses.replace(func, namespace=None),
            use_const_ref_for_mutable_tensors=bool(const_ref and as_bool(const_ref)),
            location=document.location(fields.get("op") or fields["func"]),
        )


def _keys_with_no_effect(fields: dict[str, Node]) -> Iterator[Fault]:
    for key in _ONLY_IN_PYTORCH:
        if key in fields:
            yield Fault(key_of(fields[key]), f"`{key}` has no effect on an ExecuTorch kernel", "remove it")
    if "kernels" in fields and "dispatch" in fields and fields["dispatch"].value:
        yield Fault(key_of(fields["dispatch"]), "`dispatch` has no effect beside `kernels`", "keep one of them")
    if "type_alias" in fields and not has_specialised_kernel(fields):
        message = "no `arg_meta` uses these aliases, so they limit no kernel to their dtypes"
        yield Fault(key_of(fields["type_alias"]), message, "give a kernel an `arg_meta`, or remove them")


def _schema(node: Node) -> FunctionSchema:
    if "(" not in as_text(node):
        raise Fault(node, "'func' needs a whole schema", "to name one of ATen's operators, write `op`")
    func = read_schema(node)
    # It is opened inside torch::executor.
    namespace = func.namespace or ATEN
    why = f"'{namespace}' is ExecuTorch's own" if namespace in _OWN_NAMESPACES else why_no_inner_namespace(namespace)
    if why:
        raise Fault(node, f"{why}, and cannot name an operator's namespace", "rename it", 0, len(namespace))
    taken = (a.name for a in func.arguments if _IN_WRAPPERS.fullmatch(a.name))
    raise_together(Fault(node, f"'{name}' is a name in the generated code", "rename the argument") for name in taken)
    return func


def _add(operators: dict[str, EtOperator], operator: EtOperator, node: Node) -> None:
    """An entry that only repeats an earlier one does no harm."""
    f = operator.function
    first = operators.setdefault(f.qualified_name, operator)
    if (first.function.func, first.kernels) != (f.func, operator.kernels):
        raise Fault(node, f"'{f.qualified_name}' is declared twice", f"the first is at {first.function.location}")


def _kernels(fields: dict[str, Node], f: NativeFunction, names_kernels: bool, warn: Warn) -> dict[str, BackendMetadata]:
    """Without `kernels` an entry has what `native_functions.yaml` would give it, or among others that do, none."""
    if "kernels" in fields:
        return read_kernels(fields, f.func, warn)
    if "dispatch" in fields:
        by_key = read_dispatch(fields["dispatch"], KERNEL_NAMESPACE, False, ())
    else:
        by_key = {} if names_kernels else implicit_kernel(f.func, KERNEL_NAMESPACE)
    kernel = by_key.get("CPU") or next(iter(by_key.values()), None)
    return {DEFAULT_KEY: kernel} if kernel else {}
