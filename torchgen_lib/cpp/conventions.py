"""An operator's C++ signature in each calling convention.

| Convention | Used by                                | Out arguments | Tensor options      | Defaults |
|------------|----------------------------------------|---------------|---------------------|----------|
| dispatcher | `_ops::name::call`, registered kernels | last          | four parameters     | no       |
| native     | hand-written kernels                   | last          | four parameters     | yes      |
| API        | `at::name`, `Tensor::name`             | first         | one `TensorOptions` | yes      |
| batch rule | vmap's rules                           | none          | four parameters     | no       |
| structured | `meta` and `impl`                      | last (`impl`) | none                | no       |

The tensor options are the arguments `dtype`, `layout`, `device` and `pin_memory`. Where a function takes `symint`, it
says whether a schema's SymInt is `c10::SymInt` or `int64_t`.

The results are cached, and conventions that agree on an operator share one `Signature`. Do not change a result.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from torchgen_lib.cpp.defaults import default_argument
from torchgen_lib.cpp.signature import Parameter, Signature, parameter
from torchgen_lib.cpp.translate import TENSOR_OPTION_TYPES, translate
from torchgen_lib.cpp.types import TENSOR_OPTIONS, TypeStyle, argument_type, result_type, returns_type, structured_type
from torchgen_lib.model.operator import ATEN, NativeFunction, NativeFunctionsGroup
from torchgen_lib.model.schema import Argument

_BATCH_DIM = "::std::optional<int64_t>"
_NATIVE_TENSOR_OPTIONS = {name: parameter(name, type, "{}") for name, type in TENSOR_OPTION_TYPES.items()}
# Many operators differ only in their names.
_shared_signature = cache(Signature)
_shared_translation = cache(translate)


class ApiOverload(NamedTuple):
    """One of the C++ functions that users call."""

    name: str
    """The function's name, such as `add`, `add_out` or `sum_symint_outf`."""
    signature: Signature
    symint: bool
    """True if it takes `c10::SymInt` where the schema has SymInt."""
    arguments: str
    """The arguments with which it calls the dispatcher."""


@cache
def dispatcher_signature(f: NativeFunction) -> Signature:
    """Returns the signature that the dispatcher uses. Its parameters are the schema's arguments, in their order."""
    return _in_schema_order(f, symint=True)


@cache
def concrete_signature(f: NativeFunction) -> Signature:
    """Returns the dispatcher's signature with `int64_t` in place of `c10::SymInt`."""
    if not f.func.has_symint:
        return dispatcher_signature(f)
    return _in_schema_order(f, symint=False)


def backend_signature(f: NativeFunction, symint: bool) -> Signature:
    """Returns the signature of an out-of-tree backend's kernel: the dispatcher's, with or without SymInt."""
    return dispatcher_signature(f) if symint else concrete_signature(f)


@cache
def native_signature(f: NativeFunction, symint: bool) -> Signature:
    """Returns the signature of a hand-written kernel. It has the schema's defaults, unless it has out arguments."""
    sig = _with_defaults(f, symint)
    if f.func.returns and f.func.returns_nothing:
        return Signature("void", sig.parameters)
    return sig


@cache
def _with_defaults(f: NativeFunction, symint: bool) -> Signature:
    func = f.func
    has_defaults = bool(func.tensor_options) or any(a.default for a in func.inputs)
    if func.out or not has_defaults:
        return backend_signature(f, symint)
    style = _style(f, symint)
    parameters = []
    for argument in func.inputs:
        if argument in func.tensor_options:
            parameters.append(_NATIVE_TENSOR_OPTIONS[argument.name])
        else:
            parameters.append(_parameter(argument, style, with_default=True))
    return _shared_signature(_returns(f), tuple(parameters))


@cache
def api_overloads(f: NativeFunction) -> list[ApiOverload]:
    """Returns the one to four C++ functions of an operator. The last has the dispatcher's own signature.

    An operator with SymInt arguments has each function twice: `sum` takes `int64_t`, and `sum_symint` takes SymInt.
    """
    overloads = _api_overloads_for(f, symint=False)
    if f.func.has_symint:
        overloads += _api_overloads_for(f, symint=True)
    return overloads


def _api_overloads_for(f: NativeFunction, symint: bool) -> list[ApiOverload]:
    """Returns the convenient function, and then the one in the schema's order if its parameters differ."""
    name = f.func.name.cpp_name
    if symint:
        name += "_symint"
    convenient = _convenient_signature(f, symint)
    if f.func.out:
        return [
            _api_overload(f, f"{name}_out", convenient, symint),
            _api_overload(f, f"{name}_outf", backend_signature(f, symint), symint),
        ]
    if f.func.tensor_options:
        return [
            _api_overload(f, name, convenient, symint),
            _api_overload(f, name, backend_signature(f, symint), symint),
        ]
    return [_api_overload(f, name, convenient, symint)]


def _api_overload(f: NativeFunction, name: str, sig: Signature, symint: bool) -> ApiOverload:
    return ApiOverload(name, sig, symint, _shared_translation(sig, dispatcher_signature(f)))


def _convenient_signature(f: NativeFunction, symint: bool) -> Signature:
    """Returns the API signature that has defaults, the out arguments first, and one `TensorOptions`."""
    func = f.func
    options = func.tensor_options
    if not (func.out or options or f.cpp_no_default_args):
        return _with_defaults(f, symint)
    style = _style(f, symint)
    parameters = []
    for argument in func.out + func.inputs:
        if argument not in options:
            parameters.append(_parameter(argument, style, with_default=argument.name not in f.cpp_no_default_args))
        elif argument is options[0]:
            parameters.append(parameter("options", TENSOR_OPTIONS, _options_default(options, f.namespace == ATEN)))
    return _shared_signature(_returns(f), tuple(parameters))


def _options_default(options: tuple[Argument, ...], is_aten: bool) -> str | None:
    """Returns the default of the `TensorOptions` parameter, such as `{}` or `at::kLong`, or None if it has none."""
    dtype = options[0]
    if dtype.default is not None and dtype.default != "None":
        others_have_none = all(a.default in (None, "None") for a in options[1:])
        return default_argument(dtype, symint=False) if others_have_none or is_aten else None
    if all(a.default == "None" for a in options):
        return "{}"
    return None


@cache
def method_overloads(f: NativeFunction) -> list[ApiOverload]:
    """Returns the operator's Tensor methods. They are its `api_overloads` with `*this` in place of `self`."""
    self_argument = f.func.self_argument
    this = "*this"
    if self_argument and self_argument.is_write:
        this = "const_cast<Tensor&>(*this)"  # Every Tensor method is const.
    methods = []
    for function in api_overloads(f):
        parameters = [p for p in function.signature.parameters if p.name != "self"]
        sig = Signature(function.signature.returns, parameters)
        arguments = translate(sig, dispatcher_signature(f), {"self": this})
        methods.append(ApiOverload(function.name, sig, function.symint, arguments))
    return methods


@cache
def structured_parameter(argument: Argument) -> Parameter:
    """Returns an argument as a parameter of a structured operator's `meta` or `impl`."""
    return parameter(argument.name, structured_type(argument.type))


@cache
def meta_signature(group: NativeFunctionsGroup) -> Signature:
    """Returns the signature of a structured operator's `meta`, which takes the inputs."""
    returns = "meta_return_ty" if group.out.precomputed else "void"
    return Signature(returns, [structured_parameter(a) for a in group.functional.func.inputs])


@cache
def impl_signature(group: NativeFunctionsGroup) -> Signature:
    """Returns the signature of a structured operator's `impl`, which takes the inputs and then the outputs.

    A precomputed value takes the place of the input that it replaces. If it replaces none, it follows the inputs.
    """
    replacements = {}
    added: list[Argument] = []
    for item in group.out.precomputed:
        if item.replaces is None:
            added += item.values
        else:
            replacements[item.replaces] = item.values

    arguments: list[Argument] = []
    for argument in group.out.func.inputs:
        arguments += replacements.get(argument.name, [argument])
    arguments += added
    arguments += group.out.func.out
    return Signature("void", [structured_parameter(a) for a in arguments])


def has_batch_dim(argument: Argument) -> bool:
    """True if a batch rule gets a batch dimension after this argument.

    A list of tensors is passed as it is, because each of its tensors has a batch dimension of its own.
    """
    return argument.type.text in ("Tensor", "Tensor?")


@cache
def batch_rule_signature(f: NativeFunction) -> Signature:
    """Returns the signature of a vmap batch rule. A batch dimension follows each tensor, among the results too."""
    sig = dispatcher_signature(f)
    parameters = []
    for argument, usual_parameter in zip(f.func.arguments, sig.parameters, strict=True):
        parameters.append(usual_parameter)
        if has_batch_dim(argument):
            parameters.append(parameter(sig.local(f"{argument.name}_bdim"), _BATCH_DIM))

    result_types = []
    for result in f.func.returns:
        if result.is_write or f.func.returns_nothing:
            continue
        result_types.append(result_type(result.type))
        if result.type.is_tensor_like:
            result_types.append(_BATCH_DIM)
    returns = f"::std::tuple<{','.join(result_types)}>" if result_types else "void"
    return Signature(returns, parameters)


def _in_schema_order(f: NativeFunction, symint: bool) -> Signature:
    return _plain_signature(_returns(f), f.func.arguments, _style(f, symint))


@cache
def _plain_signature(returns: str, arguments: tuple[Argument, ...], style: TypeStyle) -> Signature:
    return Signature(returns, [_parameter(a, style, with_default=False) for a in arguments])


def _style(f: NativeFunction, symint: bool) -> TypeStyle:
    symint = symint and f.func.has_symint
    return _shared_style(symint, f.use_const_ref_for_mutable_tensors, f.is_structured_variant, f.namespace != ATEN)


@cache
def _shared_style(symint: bool, const_mutable: bool, list_ref: bool, fills_lists: bool) -> TypeStyle:
    return TypeStyle(
        symint, const_mutable=const_mutable, list_ref=list_ref, is_registered=True, fills_lists=fills_lists
    )


def _returns(f: NativeFunction) -> str:
    return returns_type(f.func.returns, f.use_const_ref_for_mutable_tensors, f.func.is_conventional)


@cache
def _parameter(argument: Argument, style: TypeStyle, with_default: bool) -> Parameter:
    default = default_argument(argument, style.symint, style.fills_lists) if with_default else None
    return parameter(argument.name, argument_type(argument.type, argument.is_write, style), default)
