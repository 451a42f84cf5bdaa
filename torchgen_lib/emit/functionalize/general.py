"""The Functionalize kernel of a library's operator whose types or results ATen's operators cannot have.

It finds the tensors in any argument or result. If the operator writes some, it calls the functional form instead.
"""

from __future__ import annotations

from torchgen_lib.cpp.conventions import dispatcher_signature
from torchgen_lib.cpp.types import result_types
from torchgen_lib.emit.functionalize.arguments import call_with, skip_functionalization
from torchgen_lib.emit.text import return_statement, tuple_parts
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.functionalization import MutationKernel
from torchgen_lib.model.operator import NativeFunction


def statements(kernel: MutationKernel) -> list[str]:
    """Returns the body of the kernel."""
    f = kernel.function
    func = f.func
    local = dispatcher_signature(f).local
    holders = [a.name for a in func.arguments if a.type.holds_tensors]
    written = ", ".join(a.name for a in func.mutations)

    out = Writer()
    if written:
        with out.block(f"if (has_plain_tensors({written}))"):
            out.line(f"check_all_plain({', '.join(holders)});")
            out.line(skip_functionalization(f))
            out.line(f"return {call_with(f, {})};")

    values = {name: local(f"{name}_value") for name in holders}
    for name, value in values.items():
        out.line(f"auto {value} = current_values({name});")
    call = call_with(kernel.functional, values)
    if not kernel.functional.func.returns:
        out.extend([skip_functionalization(f), f"{call};"])
        return out.lines

    result = local("result")
    with out.block(f"auto {result} = [&]", "}();"):
        out.extend([skip_functionalization(f), f"return {call};"])
    parts = tuple_parts(result, len(kernel.functional.func.returns))
    new_count = len(parts) - len(func.mutations)
    for argument, new_value in zip(func.mutations, parts[new_count:], strict=True):
        out.line(f"record_values({argument.name}, {new_value});")
    out.extend(_return_results(f, parts[:new_count], holders))
    return out.lines


def _return_results(f: NativeFunction, new_results: list[str], holders: list[str]) -> list[str]:
    """Returns the statement that returns the written arguments themselves, and the `new_results` wrapped."""
    func = f.func
    if func.returns_nothing:
        return ["return {};"] if func.returns else []
    remaining = iter(new_results)
    values = []
    for result, cpp_type in zip(func.returns, result_types(func.returns), strict=True):
        argument = func.returned_argument(result).name if result.is_write else None
        if argument and func.is_conventional:
            values.append(argument)
        elif argument and result not in func.new_results:
            values.append(f"torchgen_lib::as_result<{cpp_type}>({argument})")
        else:
            value = f"wrapped<{cpp_type}>({', '.join([next(remaining), *holders])})"
            values.append(f"torchgen_lib::given_or({argument}, {value})" if argument else value)
    return return_statement(values)
