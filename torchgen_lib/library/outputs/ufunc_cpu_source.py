"""`<shard>_ufunc.cpp`: the CPU loops of the ufuncs. The build compiles it once for each instruction set.

Each loop applies a functor that computes in `opmath_t`. Unlike in ATen, a `Generic` function is called only with plain
numbers, and the compiler vectorises it. So C++'s promotions and conversions hold for every element.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.cpp.types import structured_type
from torchgen_lib.emit import reads
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.emit.ufunc.stub import Stub
from torchgen_lib.emit.writer import Writer
from torchgen_lib.library.file_text import empty_source_text, source_text
from torchgen_lib.library.ufunc_stubs import stub_of
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.ufunc import DTYPES, loop_for


class _ElementFunctions(NamedTuple):
    """The names of the user's functions that serve one dtype."""

    scalar: str
    vector: str | None
    """The `CPUVector` function, if the YAML names one."""


@writes_text(reads.UFUNCS)
def ufunc_cpu_source(task: Task[Sequence[Registration]]) -> str:
    """Returns the source that defines the loops of these ufuncs, in a namespace for the instruction set."""
    ufuncs = task.content
    if not ufuncs:
        return empty_source_text()
    definitions = ["using at::TensorIteratorBase;", *(_loops(stub_of(ufunc)) for ufunc in ufuncs)]
    body = in_namespace(f"{ufuncs[0].function.cpp_namespace}::native::CPU_CAPABILITY", paragraphs(definitions))
    return source_text(["torchgen_lib/detail/cpu_loops.h"], task.includes, body)


def _loops(stub: Stub) -> str:
    """Returns one ufunc's functors and loops, then the switch that chooses a loop by dtype, which its kernel calls."""
    definitions = []
    # Dtypes that have the same functions share a loop template.
    loop_names: dict[_ElementFunctions, str] = {}
    loop_by_dtype: dict[str, str] = {}
    for dtype in DTYPES:
        functions = _element_functions(stub, dtype)
        if functions is None:
            continue
        if functions not in loop_names:
            number = len(loop_names)
            functor_name = stub.private_name(f"functor_{number}")
            loop_names[functions] = stub.private_name(f"loop_{number}")
            definitions.append(_functor(stub, functor_name, functions))
            definitions.append(_loop(stub, loop_names[functions], functor_name, functions))
        loop_by_dtype[dtype] = loop_names[functions]
    switch = stub.switch(stub.group.functional.qualified_name, loop_by_dtype)
    return paragraphs([in_namespace("", paragraphs(definitions)), switch])


def _element_functions(stub: Stub, dtype: str) -> _ElementFunctions | None:
    """Returns the functions that serve the dtype on the CPU, or None if the ufunc does not support it."""
    loops = stub.group.out.ufunc_inner_loop
    scalar = loop_for(loops, dtype, "CPUScalar", "ScalarOnly", "Generic")
    if scalar is None:
        return None
    vector = loop_for(loops, dtype, "CPUVector")
    return _ElementFunctions(scalar.name, vector.name if vector else None)


def _functor(stub: Stub, name: str, functions: _ElementFunctions) -> str:
    """Returns a struct that holds the arguments that are not tensors, and calls the user's function with them."""
    out = Writer()
    out.line("template <typename opmath_t>")
    with out.block(f"struct {name}", end="};"):
        for a in stub.constants:
            type = "opmath_t" if a.type.text == "Scalar" else structured_type(a.type)
            out.line(f"{type} {a.name};")
        out.line(_call_operator(stub, functions.scalar, "opmath_t"))
        if functions.vector:
            out.line(_call_operator(stub, functions.vector, "at::vec::Vectorized<opmath_t>"))
    return out.text()


def _call_operator(stub: Stub, function: str, type: str) -> str:
    """Returns the functor's `operator()` for elements of one C++ type."""
    parameters = ", ".join(f"{type} {a.name}" for a in stub.tensors)
    arguments = []
    for a in stub.inputs:
        if a.type.text in ("Tensor", "Scalar"):
            arguments.append(f"{type}({a.name})")
        else:
            arguments.append(a.name)
    return f"{type} operator()({parameters}) const {{ return {stub.call(function, type, arguments)}; }}"


def _loop(stub: Stub, name: str, functor_name: str, functions: _ElementFunctions) -> str:
    """Returns the function template that applies the functor to every element."""
    members = []
    for a in stub.constants:
        if a.type.text == "Scalar":
            members.append(f"{a.name}.to<opmath_t>()")
        else:
            members.append(a.name)
    functor = f"{functor_name}<opmath_t>{{{', '.join(members)}}}"
    options = f"scalar_t, /*kInputs=*/{len(stub.tensors)}"
    if functions.vector:
        options += ", /*kTakesVectors=*/true"
    statements = [
        "using opmath_t = at::opmath_type<scalar_t>;",
        *stub.float_argument_checks(functions.scalar),
        f"torchgen_lib::cpu_loops::for_each_element<{options}>(",
        f'    "{stub.group.functional.qualified_name}", {stub.iter}, {functor});',
    ]
    return stub.loop_template(name, statements)
