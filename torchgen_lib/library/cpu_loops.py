"""A library's ufunc on the CPU: functors that compute in `opmath_t`, and the loops that apply them.

Unlike ATen's, a `Generic` function is called with plain numbers alone, and the compiler vectorises it. So C++'s
promotions and conversions hold for every element.
"""

from __future__ import annotations

from torchgen_lib.cpp.types import structured_type
from torchgen_lib.emit.text import paragraphs
from torchgen_lib.emit.ufunc.stub import Stub
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.ufunc import DTYPES, loop_for

_VECTOR = "at::vec::Vectorized<opmath_t>"


def loop_functions(stub: Stub, label: str) -> str:
    """Errors at run time have `label`."""
    loops: dict[tuple[str, str | None], str] = {}
    definitions: list[str] = []
    by_dtype: dict[str, str] = {}
    for dtype in DTYPES:
        scalar = loop_for(stub.group.out.ufunc_inner_loop, dtype, "CPUScalar", "ScalarOnly", "Generic")
        vector = loop_for(stub.group.out.ufunc_inner_loop, dtype, "CPUVector")
        if scalar is None:
            continue
        functions = (scalar.name, vector.name if vector else None)
        if functions not in loops:
            functor = stub.private_name(f"functor_{len(loops)}")
            loops[functions] = stub.private_name(f"loop_{len(loops)}")
            definitions.append(_functor(stub, functor, *functions))
            definitions.append(stub.loop_template(loops[functions], _statements(stub, label, functor, *functions)))
        by_dtype[dtype] = loops[functions]
    return paragraphs([*definitions, stub.switch(label, by_dtype)])


def _is_scalar(argument: Argument) -> bool:
    return argument.type.text == "Scalar"


def _functor(stub: Stub, name: str, scalar_function: str, vector_function: str | None) -> str:
    members = [f"{'opmath_t' if _is_scalar(a) else structured_type(a.type)} {a.name};" for a in stub.constants]
    members.append(_call_operator(stub, scalar_function, "opmath_t"))
    if vector_function:
        members.append(_call_operator(stub, vector_function, _VECTOR))
    body = "".join(f"  {member}\n" for member in members)
    return f"template <typename opmath_t>\nstruct {name} {{\n{body}}};"


def _call_operator(stub: Stub, function: str, type: str) -> str:
    parameters = ", ".join(f"{type} {a.name}" for a in stub.tensors)
    arguments = [a.name if a.type.text not in ("Tensor", "Scalar") else f"{type}({a.name})" for a in stub.inputs]
    return f"{type} operator()({parameters}) const {{ return {stub.call(function, type, arguments)}; }}"


def _statements(stub: Stub, label: str, functor: str, scalar_function: str, vector_function: str | None) -> list[str]:
    members = ", ".join(f"{a.name}.to<opmath_t>()" if _is_scalar(a) else a.name for a in stub.constants)
    options = f"scalar_t, /*kInputs=*/{len(stub.tensors)}"
    if vector_function:
        options += ", /*kTakesVectors=*/true"
    return [
        "using opmath_t = at::opmath_type<scalar_t>;",
        *stub.float_argument_checks(scalar_function),
        f"torchgen_lib::cpu_loops::for_each_element<{options}>(",
        f'    "{label}", {stub.iter}, {functor}<opmath_t>{{{members}}});',
    ]
