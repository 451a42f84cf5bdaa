"""One of ATen's ufuncs on the CPU: an entry point compiled once, and loops compiled for each instruction set."""

from __future__ import annotations

from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.emit.ufunc.stub import Stub
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunctionsGroup
from torchgen_lib.model.ufunc import DTYPES, UfuncInnerLoop, loop_for


def entry_point(group: NativeFunctionsGroup, kernel: BackendMetadata) -> str:
    stub = Stub(group)
    impl = stub.impl(kernel, stub.name, "this->device_type()")
    return f"\n{stub.declaration()}\nDEFINE_DISPATCH({stub.name});\n\n{impl}"


def loops(group: NativeFunctionsGroup) -> str:
    stub = Stub(group)
    private = in_namespace("", _loop_functions(stub))
    return f"{private}\n\n{stub.declaration()}\nREGISTER_DISPATCH({stub.name}, &{stub.switch_name})"


def _loop_functions(stub: Stub) -> str:
    templates: dict[str, str] = {}
    by_dtype: dict[str, str] = {}
    for dtype in DTYPES:
        scalar = loop_for(stub.group.out.ufunc_inner_loop, dtype, "CPUScalar", "ScalarOnly", "Generic")
        vector = loop_for(stub.group.out.ufunc_inner_loop, dtype, "CPUVector", "Generic")
        if scalar:
            name = f"{scalar.name}_{vector.name}_vector_loop" if vector else f"{scalar.name}_loop"
            by_dtype[dtype] = name
            templates[name] = stub.loop_template(name, _statements(stub, scalar.name, vector))
    return paragraphs([*templates.values(), stub.switch(stub.name, by_dtype)])


def _statements(stub: Stub, scalar_function: str, vector: UfuncInnerLoop | None) -> list[str]:
    converted = [a.name for a in stub.constants if a.type.text == "Scalar"]
    scalars = {name: stub.local(f"{name}_scalar") for name in converted}
    statements = [f"const auto {local} = {name}.to<scalar_t>();" for name, local in scalars.items()]
    scalar_lambda = _lambda(stub, scalar_function, "scalar_t", scalars)
    if vector is None:
        return [*statements, f"cpu_kernel({stub.iter}, {scalar_lambda});"]
    vectors = {name: stub.local(f"{name}_vector") for name in converted}
    vector_lambda = _lambda(stub, vector.name, "vector_t", vectors)
    statements += [
        "using vector_t = at::vec::Vectorized<scalar_t>;",
        *(f"const vector_t {local}({scalars[name]});" for name, local in vectors.items()),
    ]
    return [*statements, "cpu_kernel_vec(", f"    {stub.iter},", f"    {scalar_lambda},", f"    {vector_lambda});"]


def _lambda(stub: Stub, function: str, type: str, converted: dict[str, str]) -> str:
    parameters = ", ".join(f"{type} {a.name}" for a in stub.tensors)
    call = stub.call(function, type, [converted.get(a.name, a.name) for a in stub.inputs])
    return f"[=]({parameters}) -> {type} {{ return {call}; }}"
