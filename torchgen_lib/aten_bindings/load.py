"""Reads the operators that the bindings need, and `deprecated.yaml`, which has the old signatures that still work.

- name: add(Tensor self, Scalar alpha, Tensor other) -> Tensor
  aten: add(self, other, alpha)
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence

from torchgen_lib.aten_bindings.model import Call, Deprecated, namespaces_of
from torchgen_lib.load.dialect import NATIVE_FUNCTIONS
from torchgen_lib.load.entry import Entry
from torchgen_lib.load.families import Family
from torchgen_lib.load.operators import read_operators
from torchgen_lib.load.schema_checks import parse_at
from torchgen_lib.load.tags import parse_tags_yaml
from torchgen_lib.load.yaml.document import Document
from torchgen_lib.load.yaml.fields import Fields
from torchgen_lib.load.yaml.layouts import entries_of
from torchgen_lib.load.yaml.node import Fault, Node
from torchgen_lib.load.yaml.values import Word, as_text, each, split_words
from torchgen_lib.model.operator import ATEN, NativeFunction, OperatorSet
from torchgen_lib.model.schema import Argument, FunctionSchema, SchemaKind
from torchgen_lib.model.schema_parser import parse_aten_schema

KEYS = ("name", "aten")
_CALL = re.compile(r"\s*(\w+)\s*\((.*)\)\s*", re.S | re.A)
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})")
_NUMBER_TYPES = ("Scalar", "int", "SymInt", "float")


def parse_operators(path: str, tags_path: str) -> OperatorSet:
    """Does what `parse_native_yaml` does, but saves the time of deriving out= forms that get no binding."""
    tags = parse_tags_yaml(tags_path)
    document = Document(path)
    operators, _ = read_operators(document, ATEN, tags, NATIVE_FUNCTIONS._replace(derive=_derive_needed_forms))
    document.raise_if_faulty()
    return operators


def _derive_needed_forms(family: Family, tags: Collection[str]) -> list[Entry]:
    """Derives a functional form, which may have a node, and the forms of a view's copy, which have bindings."""
    functional = family.get(SchemaKind.functional)
    if functional and not any("view_copy" in entry.function.tags for entry in family.values()):
        return []
    return NATIVE_FUNCTIONS.derive(family, tags)


def parse_deprecated(path: str, functions: Iterable[NativeFunction]) -> list[Deprecated]:
    """Returns the entries in this file, or raises `InputError` with every fault in it."""
    document = Document(path, may_be_empty=True)
    bound: dict[str, list[NativeFunction]] = {}
    for f in functions:
        if namespaces_of(f):
            bound.setdefault(f.func.kernel_name, []).append(f)

    entries = []
    for node in entries_of(document, "signatures", "name"):
        fields = Fields(document, node, "an entry with `name` and `aten`", KEYS)
        schema = fields.required("name", lambda node: parse_at(node, parse_aten_schema))
        words = fields.required("aten", _read_call)
        if schema is None or words is None:
            continue
        try:
            call = _resolve(schema, words[0], words[1:], bound)
        except Fault as fault:
            document.report(fault)
        else:
            entries.append(Deprecated(schema, call, document.location(fields.nodes["name"])))
    document.raise_if_faulty()
    return entries


def _read_call(node: Node) -> list[Word]:
    """Returns the function's name and then its arguments."""
    call = _CALL.fullmatch(as_text(node))
    if call is None:
        raise Fault(node, "expected a call of an operator", "write it as in `add(self, other, alpha)`")
    arguments = split_words(node, call[2], call.start(2)) if call[2].strip() else []
    return [Word(call[1], node, call.start(1)), *arguments]


def _resolve(
    schema: FunctionSchema, name: Word, arguments: Sequence[Word], bound: dict[str, list[NativeFunction]]
) -> Call:
    """Returns the call of the one overload that takes these arguments and returns what the schema does."""
    name.among(bound, "function")
    if name.text != schema.kernel_name:
        raise name.fault(f"this signature must call '{schema.kernel_name}'", "an entry only reorders the arguments")
    if schema.tensor_options:
        raise name.fault("a deprecated signature cannot have tensor options")
    parameters = {a.name: a for a in schema.arguments}
    each(lambda word: word.among(parameters, "argument"), [w for w in arguments if not _NUMBER.fullmatch(w.text)])
    values = [word.text for word in arguments]
    for unused in parameters:
        if unused not in values:
            raise name.fault(f"the call does not pass '{unused}'", "Python would accept it, and then ignore it")

    # C++ takes the out arguments first.
    out_names = [a.name for a in schema.out]
    if values[: len(out_names)] != out_names:
        raise name.fault(f"the call must start with {', '.join(out_names)}")
    for f in bound[name.text]:
        if f.func.returns == schema.returns and _takes(f, values, parameters):
            given = values[len(out_names) :]
            return Call(f, given + [str(a.default) for a in f.func.inputs[len(given) :]])
    overloads = "; ".join(str(f.func) for f in bound[name.text])
    message = f"no overload of '{name.text}' takes these arguments and has these results"
    raise name.fault(message, f"it has {overloads}")


def _takes(f: NativeFunction, values: Sequence[str], parameters: dict[str, Argument]) -> bool:
    """True if the values have the types of the operator's first arguments, and the other arguments have defaults."""
    wanted = f.func.out + f.func.inputs
    if f.func.tensor_options or len(values) > len(wanted):
        return False
    for value, argument in zip(values, wanted, strict=False):
        given = parameters.get(value)
        if given is None:
            fits = argument.type.text in _NUMBER_TYPES
        else:
            fits = (given.type, given.annotation) == (argument.type, argument.annotation)
        if not fits:
            return False
    if "method" in f.variants and parameters.get("self") is None:
        return False
    return all(argument.default is not None for argument in wanted[len(values) :])
