"""The boxed functions through which the dispatcher calls a library's stable kernels.

Each takes the arguments off the stack with the schema's types, applies the rules that `library/guards.py` and
`library/devices.py` apply without the stable ABI, and calls the kernel.
"""

from __future__ import annotations

from torchgen_lib.emit.dispatch import adapter_name, wrapper_name
from torchgen_lib.emit.text import schema_comment, tuple_parts
from torchgen_lib.emit.writer import Writer
from torchgen_lib.library.described import cpp as described
from torchgen_lib.library.shapes import kept
from torchgen_lib.library.stable.signatures import kernel_signature, value_type
from torchgen_lib.model.derivative import takes_formulas
from torchgen_lib.model.dispatch import COMPOSITE_KEYS, accelerator_of
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import Registration


def definition(registration: Registration) -> str:
    """Returns the wrapper of one kernel. It must stand inside the namespace `torchgen_lib::stable`."""
    f = registration.function
    stack = kernel_signature(f).local("stack")
    error = kernel_signature(f).local("error")
    out = Writer()
    out.line(schema_comment(f))
    with out.block(f"void {wrapper_name(registration)}([[maybe_unused]] StableIValue* {stack}, uint64_t, uint64_t)"):
        with out.block("try", end=f"}} catch (const std::runtime_error& {error}) {{"):
            for position, a in enumerate(f.func.arguments):
                out.line(f"auto {a.name} = stable::unbox<{value_type(a.type)}>({stack}[{position}]);")
            out.extend(_before_kernel(registration))
            out.extend(_call(registration, stack))
        out.line(f'  stable::rethrow_with_cause("{f.qualified_name}", {error});')
        out.line("}")
    return out.text()


def _before_kernel(registration: Registration) -> list[str]:
    f = registration.function
    statements = described.check_inputs(f)
    if accelerator_of(registration.key):
        statements += _device_statements(f)
    if takes_formulas(f) and f.func.mutations:
        written = ", ".join(a.name for a in f.func.mutations)
        kind = _kind_of_tensors(registration)
        for a in f.func.tensors:
            if not a.is_write:
                statements.append(f"stable::copy_if_overwritten<{kind}>({a.name}, {written});")
    return statements + kept.before_stable_kernel(f)


def _kind_of_tensors(registration: Registration) -> str:
    return "stable::Tensors::Any" if registration.key in COMPOSITE_KEYS else "stable::Tensors::Dense"


def _device_statements(f: NativeFunction) -> list[str]:
    """Returns statements that check the devices, and make the call's device the current one."""
    signature = kernel_signature(f)
    tensors = [*f.func.out, *f.func.tensors]
    statements = []
    # As in ATen, keyword inputs may be on any device.
    checked = [a for a in tensors if a not in f.func.keyword_only]
    if f.device_check and (len(checked) > 1 or any(a.type.is_list for a in checked)):
        common = signature.local("common_device")
        statements.append(f'stable::CommonDevice {common}("{f.qualified_name}");')
        statements += [f'{common}.check({a.name}, "{a.schema_name}");' for a in checked]
    candidates = sorted(tensors, key=lambda a: a.name != "self")
    if f.func.device_argument:
        candidates.append(f.func.device_argument)
    if f.device_guard and candidates:
        names = ", ".join(a.name for a in candidates)
        statements.append(f"const auto {signature.local('guard')} = stable::guard_first_accelerator({names});")
    return statements


def _call(registration: Registration, stack: str) -> list[str]:
    """Returns statements that call the kernel, and put its results on the stack."""
    f = registration.function
    signature = kernel_signature(f)
    if registration.kernel and not registration.is_existing:
        kernel = registration.kernel.qualified_name
    else:
        kernel = f"{f.cpp_namespace}::{adapter_name(registration)}"
    call = f"::{kernel}({', '.join(signature.names)})"
    if not f.func.returns:
        return [f"{call};", *kept.after_kernel(f)]

    result = signature.local("result")
    values = tuple_parts(result, len(f.func.returns))
    statements = [f"auto {result} = {call};", *kept.after_kernel(f)]
    new = [value for r, value in zip(f.func.returns, values, strict=True) if r.type.holds_tensors and not r.annotation]
    if takes_formulas(f) and new:
        arguments = [f"std::tie({', '.join(new)})", *(a.name for a in f.func.tensors)]
        statements.append(f"stable::copy_shared_results<{_kind_of_tensors(registration)}>({', '.join(arguments)});")
    statements += described.check_results(f, result)
    return statements + [f"{stack}[{position}] = stable::box({value});" for position, value in enumerate(values)]
