"""A ufunc on the CPU: an entry point compiled once, and loops compiled for each instruction set."""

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
    private = in_namespace("", loop_functions(stub, stub.name))
    return f"{private}\n\n{stub.declaration()}\nREGISTER_DISPATCH({stub.name}, &{stub.switch_name})"


def loop_functions(stub: Stub, label: str) -> str:
    templates: dict[str, str] = {}
    by_dtype: dict[str, str] = {}
    for dtype in DTYPES:
        scalar = loop_for(stub.group.out.ufunc_inner_loop, dtype, "CPUScalar", "ScalarOnly", "Generic")
        vector = loop_for(stub.group.out.ufunc_inner_loop, dtype, "CPUVector", "Generic")
        if scalar:
            name = stub.private_name(f"{scalar.name}_{vector.name}_vector_loop" if vector else f"{scalar.name}_loop")
            by_dtype[dtype] = name
            templates[name] = stub.loop_template(name, _statements(stub, scalar.name, vector))
    return paragraphs([*templates.values(), stub.switch(label, by_dtype)])


def _statements(stub: Stub, scalar_function: str, vector: UfuncInnerLoop | None) -> list[str]:
    number = "opmath_t" if stub.is_generic else "scalar_t"
    converted = [a.name for a in stub.constants if a.type.text == "Scalar"]
    scalars = {name: stub.local(f"{name}_scalar") for name in converted}
    statements = ["using opmath_t = at::opmath_type<scalar_t>;"] if stub.is_generic else []
    statements += [f"const auto {local} = {name}.to<{number}>();" for name, local in scalars.items()]
    widened = {a.name: f"static_cast<{number}>({a.name})" for a in stub.tensors if stub.is_generic}
    scalar_lambda = _lambda(stub, "scalar_t", _call(stub, scalar_function, number, {**scalars, **widened}))
    if vector is None:
        return [*statements, f"cpu_kernel({stub.iter}, {scalar_lambda});"]
    vectors = {name: stub.local(f"{name}_vector") for name in converted}
    vector_lambda = _lambda(stub, "vector_t", _call(stub, vector.name, "vector_t", vectors))
    vector_class = "Lanes" if stub.is_generic and vector.kind == "Generic" else "at::vec::Vectorized"
    statements += [
        f"using vector_t = {vector_class}<{number}>;",
        *(f"const vector_t {local}({scalars[name]});" for name, local in vectors.items()),
    ]
    if stub.is_generic:
        function = stub.local("function")
        statements.append(f"const auto {function} = {vector_lambda};")
        call = f"in_opmath<scalar_t>({function}, {', '.join(a.name for a in stub.tensors)})"
        vector_lambda = _lambda(stub, "at::vec::Vectorized<scalar_t>", call)
    return [*statements, "cpu_kernel_vec(", f"    {stub.iter},", f"    {scalar_lambda},", f"    {vector_lambda});"]


def _call(stub: Stub, function: str, type: str, converted: dict[str, str]) -> str:
    return stub.call(function, type, [converted.get(a.name, a.name) for a in stub.inputs])


def _lambda(stub: Stub, type: str, result: str) -> str:
    parameters = ", ".join(f"{type} {a.name}" for a in stub.tensors)
    return f"[=]({parameters}) -> {type} {{ return {result}; }}"
