"""The meta functions of a library's ufuncs, and the structured kernels that lead to their CPU loops."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.conventions import impl_signature, meta_signature
from torchgen_lib.cpp.names import meta_class
from torchgen_lib.emit.text import function, in_namespace, paragraphs
from torchgen_lib.emit.ufunc.stub import Stub
from torchgen_lib.library.model import integers_become_float
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.registration import Registration

ENTRY_HEADERS = ("torchgen_lib/detail/instruction_sets.h", "torchgen_lib/detail/shapes.h")
"""The headers that `entry_points` needs."""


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
    """Returns the structured kernel, which calls the loops that were compiled for the processor's instruction set."""
    loops = stub.local("loops")
    arguments = ", ".join(["*this", *(a.name for a in stub.constants)])
    parameters = ", ".join(["at::TensorIteratorBase&", *stub.signature.types[1:]])
    return f"""\
TORCHGEN_LIB_DECLARE_LOOPS(void {stub.switch_name}({parameters}))

TORCH_IMPL_FUNC({kernel.kernel})({impl_signature(stub.group).plain}) {{
  static const auto {loops} = TORCHGEN_LIB_BEST_LOOPS({stub.switch_name});
  {loops}({arguments});
}}"""


def _meta_function(stub: Stub) -> str:
    to_float = str(integers_become_float(stub.group.out.ufunc_inner_loop)).lower()
    arguments = ["*this", f"/*integers_become_float=*/{to_float}"] + [a.name for a in stub.tensors]
    statements = [f"torchgen_lib::build_ufunc({', '.join(arguments)});"]
    for a in stub.constants:
        if a.type.text == "Scalar":
            statements.append(f'torchgen_lib::check_fits_loop(*this, "{a.name}", {a.name});')
    return function(meta_signature(stub.group).definition(f"{meta_class(stub.group)}::meta"), statements)
