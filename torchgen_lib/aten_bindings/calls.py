"""The C++ statements that run one signature of a Python function. `templates/aten_bindings/` has what they call."""

from __future__ import annotations

from functools import cache

from torchgen_lib.aten_bindings.model import Call, Overload, result_names, takes_options_from_tensor
from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.literals import default_value
from torchgen_lib.cpp.names import operator_struct
from torchgen_lib.cpp.types import TypeStyle, argument_type, without_reference
from torchgen_lib.emit.text import schema_comment
from torchgen_lib.model.derivative import is_foreach
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.types import Type


def overload_statements(overload: Overload, is_method: bool) -> list[str]:
    """Returns the statements that call the signature's operator, or its out= form if `out` is given."""
    sources = _sources(tuple(overload.parameters), is_method)
    out_position = len(overload.parameters)
    options_position = out_position + 1 if overload.out else out_position
    f = overload.plain.function
    has_options = bool(f.func.tensor_options)

    statements = []
    if has_options:
        statements.append(f"const FactoryOptions options = {_read_options(f, options_position)};")
    if overload.out:
        statements.append(f"if (!r.isNone({out_position})) {{")
        statements += ["  " + line for line in _out_statements(overload.out, sources, out_position, has_options)]
        statements.append("}")

    statements.append(schema_comment(f))
    arguments = _arguments(overload.plain, sources)
    if has_options:
        return statements + _factory_statements(f, arguments, is_method)
    if not f.func.returns and f.func.name.inplace and is_foreach(f):
        return [*statements, _returned("call_and_return_list(r", f, arguments)]
    return [*statements, _returned(_call_head(f), f, arguments)]


def callee(f: NativeFunction) -> str:
    """Returns a pointer to the function that runs the operator."""
    if not f.manual_cpp_binding:
        return f"{operator_struct(f)}::call"
    # PyTorch's hand-written function is quicker than the dispatcher, and does not always reach it.
    signature = dispatcher_signature(f)
    if "method" in f.variants:
        body = f"self.{f.func.kernel_name}({', '.join(name for name in signature.names if name != 'self')})"
    else:
        body = f"{f.cpp_namespace}::{f.func.kernel_name}({', '.join(signature.names)})"
    return f"+[]({signature.plain}) {{ return {body}; }}"


def named_tuple_getter(f: NativeFunction) -> str:
    """Returns the name of the function that gives the class of the operator's named tuple."""
    return f"get_{f.func.kernel_name}_structseq"


@cache
def _sources(parameters: tuple[Argument, ...], is_method: bool) -> dict[str, str]:
    """Returns the source of each parameter of a Python signature, by its name. Do not change the result."""
    sources = {a.name: _position(a, position) for position, a in enumerate(parameters)}
    if is_method:
        sources["self"] = "self"
    return sources


def _position(parameter: Argument, position: int) -> str:
    """Returns the source that reads a parameter of the Python signature."""
    if parameter.default not in (None, "None") and parameter.type.is_optional and parameter.type.elem:
        return f"WithDefault<{_value_type(parameter.type.elem)}>{{{position}}}"
    return str(position)


def _value_type(type: Type) -> str:
    return without_reference(argument_type(type, is_write=False, style=TypeStyle(symint=True)))


def _call_head(f: NativeFunction) -> str:
    if result_names(f):
        return f"call(r, generated::{named_tuple_getter(f)}()"
    return "call(r"


def _returned(head: str, f: NativeFunction, arguments: list[str]) -> str:
    return f"return {', '.join([head, callee(f), *arguments])});"


def _arguments(call: Call, sources: dict[str, str]) -> list[str]:
    """Returns the source of each of the operator's inputs: a position, `self`, an option or a constant."""
    func = call.function.func
    arguments = []
    for argument, value in zip(func.inputs, call.values, strict=True):
        if value in sources:
            arguments.append(sources[value])
        elif argument in func.tensor_options:
            arguments.append(f"options.{argument.name}")
        else:
            arguments.append(_constant(argument, value))
    return arguments


def _constant(argument: Argument, value: str) -> str:
    """Returns a value with its C++ type, so that a number is not taken for a position."""
    cpp_type = _value_type(argument.type)
    if value == "None":
        return f"{cpp_type}()"
    return f"{cpp_type}({default_value(value, argument.type, symint=True)})"


def _out_statements(call: Call, sources: dict[str, str], position: int, has_options: bool) -> list[str]:
    f = call.function
    statements = [schema_comment(f)]
    arguments = _arguments(call, sources)
    count = len(f.func.out)
    if count == 1:
        arguments.append(str(position))
    else:
        statements.append(f"auto out = read_outs<{count}>(r, {position});")
        arguments += [f"&out.value[{item}]" for item in range(count)]
    if not has_options:
        return [*statements, _returned(_call_head(f), f, arguments)]
    # The options follow `out`, in the order dtype, layout, device.
    return [
        *statements,
        "torch::utils::check_out_type_matches(",
        f"    r.tensor({position}), options.dtype, r.isNone({position + 1}), options.layout, options.device, "
        f"r.isNone({position + 3}));",
        _returned("call_and_set_requires_grad(r, options.requires_grad", f, arguments),
    ]


def _read_options(f: NativeFunction, position: int) -> str:
    """Returns the call that reads a factory's options, with the schema's defaults for its dtype and layout."""
    if takes_options_from_tensor(f):
        return f"read_given_options(r, {position})"
    dtype, layout = (default_value(a.default or "None", a.type, symint=False) for a in f.func.tensor_options[:2])
    arguments = ["r", str(position), dtype, layout]
    while arguments[-1] == "::std::nullopt":
        arguments.pop()
    return f"read_options({', '.join(arguments)})"


def _factory_statements(f: NativeFunction, arguments: list[str], is_method: bool) -> list[str]:
    if not is_method:
        return ["initialize_device(options.device);", _returned("call_factory(r, options.requires_grad", f, arguments)]
    return [
        # A subclass such as FakeTensor may stand for a device that this machine lacks.
        "if (!at::impl::tensor_has_dispatch(*self)) {",
        "  initialize_device(options.device);",
        "}",
        _returned("call_and_set_requires_grad(r, options.requires_grad", f, arguments),
    ]
