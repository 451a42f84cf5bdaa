"""Writes the wrapper that the runtime calls for a kernel.

The runtime passes a stack of `EValue`s: the arguments in the schema's order, then the places for the results. The
wrapper takes each argument out of its `EValue`, calls the kernel, and stores the results. The helpers that it uses are
in `templates/executorch/unboxing.inc` and `aten_mode.inc`.
"""

from __future__ import annotations

from torchgen_lib.emit.text import function, schema_comment, tuple_parts
from torchgen_lib.executorch.model import EtOperator
from torchgen_lib.executorch.signatures import is_written_tensor, kernel_call, kernel_signature, value_type
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import Argument

# The types in this namespace are ATen's in ATen mode, and ExecuTorch's own otherwise.
_TYPES_OF_EITHER_MODE = "::executorch::aten"


def unboxing_wrapper(name: str, operator: EtOperator, key: str, *, aten_mode: bool, catches_exceptions: bool) -> str:
    """Returns the definition of the wrapper `name`, which calls the operator's kernel for a kernel key."""
    f = operator.function
    sig = kernel_signature(f, aten_mode=aten_mode)
    context = sig.local("context")
    stack = sig.local("stack")

    stack_size = len(sig.names) + _result_place_count(f)
    statements = [f'if (!has_size({context}, {stack}, {stack_size}, "{f.qualified_name}")) return;']
    for index, argument in enumerate(f.func.arguments):
        value = _unboxed(argument, f"{stack}[{index}]", aten_mode)
        statements.append(f"auto&& {argument.name} = {value};")

    tracer = f"{context}.internal_event_tracer()"
    traced_call = [
        f'runtime::internal::EventTracerProfileOpScope {sig.local("scope")}({tracer}, "native_call_{f.func.name}");',
        f'EXECUTORCH_SCOPE_PROF("native_call_{f.func.name}");',
    ]
    call = kernel_call(operator, key, aten_mode=aten_mode, context=context)
    traced_call += _call_and_store(f, call, stack, sig.local("result"), aten_mode)
    for index in _written_places(f):
        traced_call.append(f"runtime::internal::event_tracer_log_evalue({tracer}, *{stack}[{index}]);")

    if catches_exceptions:
        statements += _catching_exceptions(traced_call, f, context)
    else:
        statements += traced_call
    head = f"void {name}(Context& {context}, Stack {stack})"
    return f"{schema_comment(f)}\n{function(head, statements)}"


def _result_place_count(f: NativeFunction) -> int:
    """Returns how many stack slots follow the arguments. An out= form has one slot for all its results."""
    if f.func.out or not f.func.returns:
        return 1
    return len(f.func.returns)


def _unboxed(argument: Argument, boxed: str, aten_mode: bool) -> str:
    """Returns the C++ expression that takes an argument out of the `EValue*` named `boxed`."""
    type = argument.type
    if type.text == "Tensor" or (is_written_tensor(argument) and not aten_mode):
        return f"{boxed}->toTensor()"
    if aten_mode:
        if type.text == "Tensor?[]":
            return f"c10::List<std::optional<at::Tensor>>({boxed}->toListOptionalTensor())"
        if type.base == "Generator":
            return f"to_none(*{boxed})"
        if type.base == "bool" and type.is_list:
            return f"to_array<{type.size}>(*{boxed})"
    if type.is_optional and type.elem:
        return f"{boxed}->toOptional<{value_type(type.elem, _TYPES_OF_EITHER_MODE)}>()"
    return f"{boxed}->to<{value_type(type, _TYPES_OF_EITHER_MODE)}>()"


def _call_and_store(f: NativeFunction, call: str, stack: str, result: str, aten_mode: bool) -> list[str]:
    """Returns the statements that make the call and leave its results on the stack."""
    first_result_place = len(f.func.arguments)
    if f.func.out and not f.func.returns:
        first_out_place = len(f.func.inputs)
        return [f"{call};", f"{stack}[{first_result_place}] = {stack}[{first_out_place}];"]
    if f.func.out or not f.func.returns:
        return [f"{call};"]

    statements = [f"auto&& {result} = {call};"]
    for index, value in enumerate(tuple_parts(result, len(f.func.returns))):
        if aten_mode and f.func.returns[index].type.base == "SymInt":
            value += ".expect_int()"
        statements.append(f"*{stack}[{first_result_place + index}] = EValue({value});")
    return statements


def _written_places(f: NativeFunction) -> list[int]:
    """Returns the stack slots that the call has written."""
    arguments = f.func.arguments
    if f.func.out:
        return [arguments.index(argument) for argument in f.func.out]
    if not f.func.returns:
        return [arguments.index(argument) for argument in f.func.mutations]
    return [len(arguments) + index for index in range(len(f.func.returns))]


def _catching_exceptions(statements: list[str], f: NativeFunction, context: str) -> list[str]:
    """Returns the lines of a `try` block around the statements, which turns an exception into a failed call."""
    text = f"""\
{function("try", statements)} catch ([[maybe_unused]] const std::exception& error) {{
  ET_LOG(Error, "{f.qualified_name} threw: %s", error.what());
  {context}.fail(Error::Internal);
}}"""
    return text.split("\n")
