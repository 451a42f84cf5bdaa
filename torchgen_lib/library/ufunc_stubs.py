"""The meta functions of a library's ufuncs, and the structured kernels that lead to their CPU loops."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.cpp.conventions import impl_signature, meta_signature
from torchgen_lib.cpp.names import meta_class
from torchgen_lib.cpp.signature import Signature, parameter
from torchgen_lib.cpp.types import structured_type
from torchgen_lib.emit.text import function, in_namespace, paragraphs
from torchgen_lib.emit.ufunc.stub import Stub
from torchgen_lib.emit.writer import Writer
from torchgen_lib.library.model import integers_become_float
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.ufunc import DTYPES, loop_for

ENTRY_HEADERS = tuple(f"torchgen_lib/detail/{name}.h" for name in ("instruction_sets", "shapes", "tensor_elements"))
"""The headers that `entry_points` needs."""

_BUILT_IN_TYPES = {
    "Bool": "bool",
    "Byte": "std::uint8_t",
    "Char": "std::int8_t",
    "Short": "std::int16_t",
    "Int": "std::int32_t",
    "Long": "std::int64_t",
    "Float": "float",
    "Double": "double",
}
_COMPLEX_PARTS = {"ComplexHalf": "c10::Half", "ComplexFloat": "float", "ComplexDouble": "double"}


class CpuLoop(NamedTuple):
    """A ufunc's CPU loop for one dtype."""

    dtype: str
    scalar_function: str
    vector_function: str | None
    """The `CPUVector` function, if the YAML names one."""
    name: str
    signature: Signature
    """It has the elements, and then the arguments that are not tensors."""


def stored_type(dtype: str) -> str:
    """Returns the C++ type of an element in memory."""
    if dtype in _COMPLEX_PARTS:
        return f"c10::complex<{_COMPLEX_PARTS[dtype]}>"
    return _BUILT_IN_TYPES.get(dtype, f"c10::{dtype}")


def computed_type(dtype: str) -> str:
    """Returns the C++ type in which the user's function computes, which PyTorch calls `opmath_t`."""
    if dtype in _COMPLEX_PARTS:
        return "c10::complex<double>" if dtype == "ComplexDouble" else "c10::complex<float>"
    return _BUILT_IN_TYPES.get(dtype, "float")


def cpu_loops(stub: Stub) -> list[CpuLoop]:
    """Returns a loop for each dtype that the ufunc supports on the CPU."""
    lines = stub.group.out.ufunc_inner_loop
    loops = []
    for dtype in DTYPES:
        scalar = loop_for(lines, dtype, "CPUScalar", "ScalarOnly", "Generic")
        if scalar is None:
            continue
        vector = loop_for(lines, dtype, "CPUVector")
        parameters = [parameter(stub.local("elements"), "const torchgen_lib::cpu_loops::Elements&")]
        for a in stub.constants:
            parameters.append(parameter(a.name, constant_type(a, computed_type(dtype))))
        name = stub.private_name(f"loop_{dtype}")
        loops.append(CpuLoop(dtype, scalar.name, vector.name if vector else None, name, Signature("void", parameters)))
    return loops


def constant_type(argument: Argument, computed: str) -> str:
    """Returns the C++ type in which a loop that computes in `computed` has an argument that is not a tensor."""
    return computed if argument.type.text == "Scalar" else structured_type(argument.type)


def stub_of(ufunc: Registration) -> Stub:
    """Returns the ufunc's stub. Its names start with the library's namespace, to differ from the user's kernels."""
    group = ufunc.group
    assert group is not None
    return Stub(group, f"{group.out.namespace}_{group.out.func.name.identifier}", is_generic=True)


def entry_points(ufuncs: Sequence[Registration]) -> str:
    """Returns the definitions of the meta functions and of the CPU kernels."""
    if not ufuncs:
        return ""
    meta_functions = []
    kernels = []
    for ufunc in ufuncs:
        assert ufunc.kernel is not None
        stub = stub_of(ufunc)
        meta_functions.append(_meta_function(stub))
        kernels.append(_cpu_kernel(stub, ufunc.kernel))
    namespace = ufuncs[0].function.cpp_namespace
    return paragraphs(
        [
            in_namespace(f"{namespace}::meta", paragraphs(meta_functions)),
            in_namespace(f"{namespace}::native", paragraphs(kernels)),
        ]
    )


def _cpu_kernel(stub: Stub, kernel: BackendMetadata) -> str:
    """Returns the structured kernel, which calls the loop for the dtype and for the processor's instruction set."""
    loops = cpu_loops(stub)
    elements = stub.local("elements")
    out = Writer()
    for loop in loops:
        out.line(f"TORCHGEN_LIB_DECLARE_LOOPS(void {loop.name}({', '.join(loop.signature.types)}))")
    out.line("")
    with out.block(f"TORCH_IMPL_FUNC({kernel.kernel})({impl_signature(stub.group).plain})"):
        name = stub.group.functional.qualified_name
        out.line(f'const torchgen_lib::cpu_loops::TensorElements {elements}("{name}", *this);')
        with out.block("switch (this->common_dtype())"):
            for loop in loops:
                arguments = ", ".join([elements, *(_converted(a, loop.dtype) for a in stub.constants)])
                out.line(f"case at::ScalarType::{loop.dtype}:")
                out.line(f"  return TORCHGEN_LIB_BEST_LOOPS({loop.name})({arguments});")
            out.line("default:")
            out.line(f"  {elements}.refuse_dtype();")
    return out.text()


def _converted(argument: Argument, dtype: str) -> str:
    if argument.type.text == "Scalar":
        return f"{argument.name}.to<{computed_type(dtype)}>()"
    return argument.name


def _meta_function(stub: Stub) -> str:
    to_float = str(integers_become_float(stub.group.out.ufunc_inner_loop)).lower()
    arguments = ["*this", f"/*integers_become_float=*/{to_float}"] + [a.name for a in stub.tensors]
    statements = [f"torchgen_lib::build_ufunc({', '.join(arguments)});"]
    for a in stub.constants:
        if a.type.text == "Scalar":
            statements.append(f'torchgen_lib::check_fits_loop(*this, "{a.name}", {a.name});')
    return function(meta_signature(stub.group).definition(f"{meta_class(stub.group)}::meta"), statements)
