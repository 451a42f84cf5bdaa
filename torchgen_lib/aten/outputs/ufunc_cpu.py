"""Generates the CPU kernel of one of ATen's ufuncs.

`UfuncCPU_<name>.cpp` is the entry point, and is compiled once. `UfuncCPUKernel_<name>.cpp` has the loops, and is
compiled for each instruction set.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from torchgen_lib.aten.operator_index import OperatorIndex
from torchgen_lib.aten.ufuncs import Ufunc, class_placeholders, ufuncs_of
from torchgen_lib.emit import reads
from torchgen_lib.emit.output import AnyTask, Placeholders, Task, fills_template
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.emit.ufunc.stub import Stub
from torchgen_lib.model.ufunc import DTYPES, UfuncInnerLoop, loop_for


def plan(index: OperatorIndex) -> Iterator[AnyTask]:
    for ufunc in ufuncs_of(index, "CPU"):
        yield Task(f"UfuncCPU_{ufunc.name}.cpp", entry_source, ufunc)
        yield Task(f"UfuncCPUKernel_{ufunc.name}.cpp", loops_source, ufunc)


@fills_template("UfuncCPU.cpp", reads.KERNELS)
def entry_source(task: Task[Ufunc]) -> Placeholders:
    ufunc = task.content
    stub = Stub(ufunc.group)
    definitions = f"""
{stub.declaration()}
DEFINE_DISPATCH({stub.name});

{stub.impl(ufunc.kernel, stub.name, "this->device_type()")}"""
    return {**class_placeholders(ufunc), "native_definitions": definitions}


@fills_template("UfuncCPUKernel.cpp", reads.UFUNCS)
def loops_source(task: Task[Ufunc]) -> Placeholders:
    stub = Stub(task.content.group)
    definitions = f"""\
{in_namespace("", _loop_functions(stub))}

{stub.declaration()}
REGISTER_DISPATCH({stub.name}, &{stub.switch_name})

// Compiled for AVX512, the line above only defines an empty slot. A build may define that here instead.
#ifdef TORCHGEN_LIB_WITHOUT_AVX512
REGISTER_AVX512_DISPATCH({stub.name}, nullptr)
#endif"""
    return {"name": task.content.name, "native_definitions": definitions}


def _loop_functions(stub: Stub) -> str:
    """Returns a function template for each distinct loop, and the switch that picks one by dtype."""
    loops = stub.group.out.ufunc_inner_loop
    templates: dict[str, str] = {}
    name_by_dtype: dict[str, str] = {}
    for dtype in DTYPES:
        scalar = loop_for(loops, dtype, "CPUScalar", "ScalarOnly", "Generic")
        vector = loop_for(loops, dtype, "CPUVector", "Generic")
        if scalar is None:
            continue
        name = f"{scalar.name}_{vector.name}_vector_loop" if vector else f"{scalar.name}_loop"
        name_by_dtype[dtype] = name
        templates[name] = stub.loop_template(name, _loop_body(stub, scalar, vector))
    return paragraphs([*templates.values(), stub.switch(stub.name, name_by_dtype)])


def _loop_body(stub: Stub, scalar: UfuncInnerLoop, vector: UfuncInnerLoop | None) -> list[str]:
    """Returns statements that convert each `Scalar` argument to the loop's type, and then run the loop."""
    converted = [argument.name for argument in stub.constants if argument.type.text == "Scalar"]
    as_scalar = {name: stub.local(f"{name}_scalar") for name in converted}
    statements = [f"const auto {as_scalar[name]} = {name}.to<scalar_t>();" for name in converted]
    scalar_lambda = _lambda(stub, scalar.name, "scalar_t", as_scalar)
    if vector is None:
        statements.append(f"cpu_kernel({stub.iter}, {scalar_lambda});")
        return statements

    as_vector = {name: stub.local(f"{name}_vector") for name in converted}
    statements.append("using vector_t = at::vec::Vectorized<scalar_t>;")
    statements += [f"const vector_t {as_vector[name]}({as_scalar[name]});" for name in converted]
    statements += [
        "cpu_kernel_vec(",
        f"    {stub.iter},",
        f"    {scalar_lambda},",
        f"    {_lambda(stub, vector.name, 'vector_t', as_vector)});",
    ]
    return statements


def _lambda(stub: Stub, function: str, value_type: str, converted: Mapping[str, str]) -> str:
    """Returns a lambda that calls `function` for one element, with the `converted` variables for `Scalar` arguments."""
    parameters = ", ".join(f"{value_type} {tensor.name}" for tensor in stub.tensors)
    arguments = [converted.get(argument.name, argument.name) for argument in stub.inputs]
    return f"[=]({parameters}) -> {value_type} {{ return {stub.call(function, value_type, arguments)}; }}"
