"""The adapters through which wrappers call a library's existing functions, which `dispatch` names as `::ns::f`.

An *adapter* has the signature that a `native::` kernel would have. The generator never parses the function's own
signature. `detail/adapters.h` reads it in the compiler, and converts each argument and result.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from torchgen_lib.cpp.conventions import native_signature
from torchgen_lib.cpp.signature import Signature
from torchgen_lib.emit.dispatch import adapter_name
from torchgen_lib.emit.text import function, in_namespace, paragraphs
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.schema import Return
from torchgen_lib.model.types import TENSOR

HEADER = "torchgen_lib/detail/adapters.h"


def _aten_signature(f: NativeFunction) -> Signature:
    return native_signature(f, True)


def definitions(
    registrations: Sequence[Registration], signature_of: Callable[[NativeFunction], Signature] = _aten_signature
) -> str:
    """Returns an adapter for each of the registrations that has an existing function."""
    adapters = [
        _adapter(r, r.kernel, signature_of(r.function)) for r in registrations if r.kernel and r.kernel.existing
    ]
    if not adapters:
        return ""
    return in_namespace(registrations[0].function.cpp_namespace, in_namespace("", paragraphs(adapters)))


def _adapter(registration: Registration, kernel: BackendMetadata, sig: Signature) -> str:
    f = registration.function
    name = adapter_name(registration)
    call = sig.local("call")
    template_arguments = [f"decltype({name})"]
    if sig.returns != "void":
        template_arguments += [_position_of_argument(f, result) for result in f.func.returns]
    statements = [
        f"constexpr auto {call} = torchgen_lib::adapters::adapt<{', '.join(template_arguments)}>(",
        f"    TORCHGEN_LIB_FUNCTION({kernel.qualified_name}));",
    ]
    for test, problem in _requirements(f).items():
        message = f"{f.qualified_name}: {kernel.qualified_name} {problem}"
        statements.append(f'static_assert({call}.{test}, "{message}");')
    names = ", ".join(f'"{a.schema_name}"' for a in f.func.arguments)
    arguments = [f'"{f.qualified_name}"', f"{{{names}}}", *sig.names]
    statements.append(f"return {call}({', '.join(arguments)});")
    # A wrapper has one adapter, which should cost it no call.
    return function(f"C10_ALWAYS_INLINE {sig.definition(name)}", statements)


def _position_of_argument(f: NativeFunction, result: Return) -> str:
    """Returns the C++ for the position of the written tensor that a result is, or for no position."""
    if result.is_write and result.type == TENSOR:
        argument = f.func.returned_argument(result)
        if argument.type == TENSOR:
            return str(f.func.arguments.index(argument))
    return "torchgen_lib::adapters::kNew"


def _requirements(f: NativeFunction) -> dict[str, str]:
    """Returns each test that the function must pass to compile, with what is wrong if it fails."""
    requirements = {}
    for position, argument in enumerate(f.func.arguments):
        problem = f"cannot take `{argument.type} {argument.schema_name}` as its parameter {position + 1}"
        requirements[f"has_parameter<{position}>"] = problem
    names = ", ".join(a.schema_name for a in f.func.arguments)
    requirements["has_no_more_parameters()"] = f"needs more arguments than ({names})"
    requirements["has_overload()"] = f"has no single overload that takes ({names})"
    results = ", ".join(str(result.type) for result in f.func.returns)
    requirements["has_result()"] = f"returns a type that cannot give the results ({results})"
    return requirements
