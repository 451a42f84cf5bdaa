"""An operator's signature in each calling convention.

| Convention | Used by                                | Out arguments | Tensor options      | Defaults |
|------------|----------------------------------------|---------------|---------------------|----------|
| dispatcher | `_ops::name::call`, registered kernels | last          | four parameters     | no       |
| native     | hand-written kernels                   | last          | four parameters     | yes      |
| API        | `at::name`, `Tensor::name`             | first         | one `TensorOptions` | yes      |
| batch rule | vmap's rules                           | none          | four parameters     | no       |
| structured | `meta` and `impl`                      | last (`impl`) | none                | no       |
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from torchgen_lib.cpp.literals import default_value
from torchgen_lib.cpp.signature import Parameter, Signature, parameter
from torchgen_lib.cpp.translate import TENSOR_OPTION_TYPES, translate
from torchgen_lib.cpp.types import TENSOR_OPTIONS, TypeStyle, argument_type, result_type, returns_type, structured_type
from torchgen_lib.model.operator import NativeFunction, NativeFunctionsGroup
from torchgen_lib.model.schema import Argument

_BATCH_DIM = "::std::optional<int64_t>"
_NATIVE_OPTIONS = {name: parameter(name, type, "{}") for name, type in TENSOR_OPTION_TYPES.items()}


class ApiOverload(NamedTuple):
    """One of the C++ functions that users call."""

    name: str
    signature: Signature
    symint: bool
    arguments: str
    """Its parameters as the arguments of a dispatcher call."""


@cache
def _parameter(argument: Argument, style: TypeStyle, with_default: bool) -> Parameter:
    name, type, default, _ = argument
    value = default_value(default, type, style.symint) if with_default and default is not None else None
    return parameter(name, argument_type(type, argument.is_write, style), value)


def _style(f: NativeFunction, symint: bool) -> TypeStyle:
    return TypeStyle(symint and f.func.has_symint, f.use_const_ref_for_mutable_tensors, f.is_structured_variant)


def _returns(f: NativeFunction) -> str:
    return returns_type(f.func.returns, f.use_const_ref_for_mutable_tensors)


@cache
def dispatcher_signature(f: NativeFunction) -> Signature:
    return _in_schema_order(f, _style(f, True))


@cache
def concrete_signature(f: NativeFunction) -> Signature:
    """The dispatcher's, with `int64_t` for SymInt."""
    return _in_schema_order(f, _style(f, False)) if f.func.has_symint else dispatcher_signature(f)


def _in_schema_order(f: NativeFunction, style: TypeStyle) -> Signature:
    return Signature(_returns(f), [_parameter(a, style, False) for a in f.func.arguments])


def backend_signature(f: NativeFunction, symint: bool) -> Signature:
    """Of an out-of-tree backend's kernel, and of the API overload that follows the schema."""
    return dispatcher_signature(f) if symint else concrete_signature(f)


@cache
def native_signature(f: NativeFunction, symint: bool) -> Signature:
    if f.func.out or not (f.func.tensor_options or any(a.default for a in f.func.inputs)):
        return backend_signature(f, symint)
    style = _style(f, symint)
    options = f.func.tensor_options
    parameters = [_NATIVE_OPTIONS[a.name] if a in options else _parameter(a, style, True) for a in f.func.inputs]
    return Signature(_returns(f), parameters)


@cache
def api_overloads(f: NativeFunction) -> list[ApiOverload]:
    """Up to four: with `int64_t` and with `SymInt`, each in the convenient order and in the schema's."""
    func = f.func
    target = dispatcher_signature(f)
    overloads = []
    for symint in (False, True) if func.has_symint else (False,):
        stem = f"{func.name.name}_symint" if symint else func.name.name
        signatures = [(f"{stem}_out" if func.out else stem, _convenient_signature(f, symint))]
        if func.out or func.tensor_options:
            signatures.append((f"{stem}_outf" if func.out else stem, backend_signature(f, symint)))
        overloads += [ApiOverload(name, sig, symint, translate(sig, target)) for name, sig in signatures]
    return overloads


@cache
def method_overloads(f: NativeFunction) -> list[ApiOverload]:
    target = dispatcher_signature(f)
    this = {"self": "const_cast<Tensor&>(*this)" if f.func.self_argument and f.func.self_argument.is_write else "*this"}
    overloads = []
    for name, function, symint, _ in api_overloads(f):
        method = Signature(function.returns, [p for p in function.parameters if p.name != "self"])
        overloads.append(ApiOverload(name, method, symint, translate(method, target, this)))
    return overloads


def _convenient_signature(f: NativeFunction, symint: bool) -> Signature:
    func = f.func
    options = func.tensor_options
    if not (func.out or options or f.cpp_no_default_args):
        return native_signature(f, symint)
    style = _style(f, symint)
    parameters = []
    for argument in func.out + func.inputs:
        if argument not in options:
            parameters.append(_parameter(argument, style, argument.name not in f.cpp_no_default_args))
        elif argument is options[0]:
            parameters.append(parameter("options", TENSOR_OPTIONS, _options_default(options)))
    return Signature(_returns(f), parameters)


def _options_default(options: tuple[Argument, ...]) -> str | None:
    dtype = options[0]
    if dtype.default not in (None, "None"):
        return default_value(dtype.default or "", dtype.type, False)
    return "{}" if all(a.default == "None" for a in options) else None


@cache
def structured_parameter(argument: Argument) -> Parameter:
    return parameter(argument.name, structured_type(argument.type))


@cache
def meta_signature(group: NativeFunctionsGroup) -> Signature:
    returns = "meta_return_ty" if group.out.precomputed else "void"
    return Signature(returns, map(structured_parameter, group.functional.func.inputs))


@cache
def impl_signature(group: NativeFunctionsGroup) -> Signature:
    out = group.out
    replacements = {item.replaces: item.values for item in out.precomputed if item.replaces}
    arguments = [value for a in out.func.inputs for value in replacements.get(a.name, (a,))]
    arguments += [value for item in out.precomputed if item.replaces is None for value in item.values]
    return Signature("void", map(structured_parameter, (*arguments, *out.func.out)))


def has_batch_dim(argument: Argument) -> bool:
    """A rule gets a list as it is, since each of its tensors has a batch dimension of its own."""
    return argument.type.text in ("Tensor", "Tensor?")


@cache
def batch_rule_signature(f: NativeFunction) -> Signature:
    """Each tensor is followed by its batch dimension, among the results too."""
    sig = dispatcher_signature(f)
    parameters = []
    for argument, own in zip(f.func.arguments, sig.parameters, strict=True):
        parameters += [own, parameter(sig.local(f"{own.name}_bdim"), _BATCH_DIM)] if has_batch_dim(argument) else [own]
    results = []
    for r in f.func.returns:
        if r.is_write:
            continue
        results.append(result_type(r.type))
        if r.type.is_tensor_like:
            results.append(_BATCH_DIM)
    return Signature(f"::std::tuple<{','.join(results)}>" if results else "void", parameters)
