"""Gives a library's operators and arguments other names in C++ where theirs are taken. The schemas keep them.

| Taken by                                    | Example                    | In C++                       |
|---------------------------------------------|----------------------------|------------------------------|
| a keyword, a macro or the generated code    | `new`                      | `new_`, or `new_op`          |
| an earlier overload with the same C++ types | `f(int n)`, `f.b(SymInt n)`| `f`, `f_b`                   |
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from torchgen_lib.cpp.conventions import api_overloads, native_signature
from torchgen_lib.load.autogen import derived_kernel_name
from torchgen_lib.load.entry import Entry
from torchgen_lib.load.families import Family
from torchgen_lib.load.reserved import is_helper, why_reserved
from torchgen_lib.load.schema_checks import TAKEN_BY_STRUCT
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import FunctionSchema, OperatorName
from torchgen_lib.model.schema_parser import parse_schema

# Namespaces that generated code opens inside the library's.
_INNER_NAMESPACES = ("_api", "_formulas", "_ops", "functionalization", "meta", "native", "symint", "ufunc")
_TAKEN_BESIDE_STRUCTS = ("torchgen_lib",)
_FUNCTION_SUFFIX = "_op"  # An underscore alone would make it look like an in-place form.


def with_free_cpp_names(func: FunctionSchema) -> FunctionSchema:
    """Returns the schema with C++ names that are no keywords, macros or names of the generated code."""
    taken = {a.name for a in func.arguments}
    renamed = {}
    for argument in func.arguments:
        name = argument.name
        if _is_taken_for_argument(name) or (name == "options" and func.tensor_options):
            renamed[name] = _free_name(name, lambda other: other in taken or _is_taken_for_argument(other))
            taken.add(renamed[name])
    if renamed:
        func = func.with_cpp_names(renamed)

    cpp_name, identifier = func.name.cpp_name, func.name.identifier
    if _is_taken_for_function(cpp_name):
        cpp_name = _free_name(cpp_name, _is_taken_for_function, _FUNCTION_SUFFIX)
    if _is_taken_for_struct(identifier):
        identifier = _free_name(identifier, _is_taken_for_struct)
    return replace(func, name=func.name._replace(cpp_name=cpp_name, identifier=identifier))


def as_declared(derived: FunctionSchema) -> FunctionSchema:
    """Returns a derived form's schema as it would be if the file declared it."""
    return with_free_cpp_names(parse_schema(derived.text))


def _is_taken_for_argument(name: str) -> bool:
    return is_helper(name) or why_reserved(name) is not None


def _is_taken_for_function(name: str) -> bool:
    return name in _INNER_NAMESPACES or why_reserved(name, is_function=True) is not None


def _is_taken_for_struct(name: str) -> bool:
    return name in TAKEN_BY_STRUCT or name in _TAKEN_BESIDE_STRUCTS or why_reserved(name) is not None


def _free_name(name: str, is_taken: Callable[[str], bool], suffix: str = "_") -> str:
    """Returns the name with the suffix after it, as often as it takes to make it free."""
    if why_reserved(f"{name}_", is_function=True):
        name = f"x_{name.lstrip('_')}"  # Macros have taken all names that start like this one.
    else:
        name += suffix
    while is_taken(name):
        name += suffix
    return name


def name_apart(families: Sequence[Family]) -> dict[NativeFunction, Entry]:
    """Returns a renamed entry for each operator that would clash with an earlier one. Derived forms come last."""
    entries = [entry for family in families for entry in family.values()]
    entries.sort(key=lambda entry: entry.function.generated)
    asked_for = {name for entry in entries for name in entry.function.autogen}
    schema_names: set[str] = set()
    declarations: set[Hashable] = set()
    renamed = {}
    for original in entries:
        entry = original
        while entry.name in schema_names and entry.function.generated and entry.name not in asked_for:
            entry = _as_another_overload(entry)
        while not declarations.isdisjoint(_declarations(entry)) and entry.name not in schema_names:
            entry = _with_other_cpp_names(entry, declarations)
        schema_names.add(entry.name)
        declarations.update(_declarations(entry))
        if entry is not original:
            renamed[original.function] = entry
    return renamed


def _declarations(entry: Entry) -> list[Hashable]:
    """Returns a key for each C++ declaration that is named after the operator. The first is its struct's."""
    f = entry.function
    keys: list[Hashable] = [f.func.name.identifier]
    keys += [(overload.name, overload.signature.types) for overload in api_overloads(f)]
    if _names_its_kernel(entry):
        keys += [("native", k.kernel, native_signature(f, k.supports_symint).types) for k in entry.kernels.values()]
    return keys


def _names_its_kernel(entry: Entry) -> bool:
    """True if the operator has a kernel whose name follows from its own."""
    if entry.function.generated:
        return True
    return "dispatch" not in entry.fields and not entry.function.is_structured_variant


def _as_another_overload(entry: Entry) -> Entry:
    """Returns a derived functional form under another overload name, since an unrelated operator has its name."""
    func = entry.function.func
    overload = f"{func.name.overload_name}_functional".removeprefix("_")
    name = OperatorName.parse(f"{func.name.name}.{overload}")
    return _with_schema(entry, as_declared(replace(func, name=name)))


def _with_other_cpp_names(entry: Entry, taken: set[Hashable]) -> Entry:
    func = entry.function.func
    name = func.name
    struct, *functions = _declarations(entry)
    if struct in taken:
        name = name._replace(identifier=f"{name.identifier}_")
    if not taken.isdisjoint(functions):
        is_longer = len(name.identifier) > len(name.cpp_name)
        name = name._replace(cpp_name=name.identifier if is_longer else name.cpp_name + _FUNCTION_SUFFIX)
    return _with_schema(entry, replace(func, name=name))


def _with_schema(entry: Entry, func: FunctionSchema) -> Entry:
    kernels = entry.kernels
    if _names_its_kernel(entry):
        name = derived_kernel_name(func) if entry.function.generated else func.kernel_name
        kernels = {key: kernel._replace(kernel=name) for key, kernel in kernels.items()}
    return Entry(replace(entry.function, func=func), kernels, entry.fields)
