"""The dispatch stubs of a library's ufuncs, and the structured kernels that lead to their loops.

A stub is the function pointer by which PyTorch chooses the CPU loop for the processor's instruction set.
"""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.conventions import meta_signature
from torchgen_lib.cpp.names import meta_class
from torchgen_lib.emit.text import function, in_namespace, paragraphs
from torchgen_lib.emit.ufunc.stub import Stub
from torchgen_lib.library.model import integers_become_float
from torchgen_lib.model.registration import Registration

STUB_NAMESPACE = "at::native"
"""The namespace of the stubs, the only one that PyTorch's macros allow. The loops are in the library's namespace."""

ENTRY_HEADERS = ("ATen/native/DispatchStub.h", "torchgen_lib/detail/shapes.h")
"""The headers that `entry_points` needs."""


def stub_of(ufunc: Registration) -> Stub:
    """Returns the ufunc's stub. Its name has the library's namespace in it, since all libraries share `at::native`."""
    group = ufunc.group
    assert group is not None
    return Stub(group, f"{group.out.namespace}_{group.out.func.name.identifier}", is_generic=True)


def entry_points(ufuncs: Sequence[Registration]) -> str:
    """Returns the definitions of the stubs, the meta functions, and the CPU kernels, which call the stubs."""
    if not ufuncs:
        return ""
    stubs = []
    meta_functions = []
    kernels = []
    for ufunc in ufuncs:
        assert ufunc.kernel is not None
        stub = stub_of(ufunc)
        stubs.append(f"{stub.declaration()}\nDEFINE_DISPATCH({stub.name});")
        meta_functions.append(_meta_function(stub))
        kernels.append(stub.impl(ufunc.kernel, f"{STUB_NAMESPACE}::{stub.name}", "this->device_type()"))
    namespace = ufuncs[0].function.cpp_namespace
    return paragraphs(
        [
            in_namespace(STUB_NAMESPACE, paragraphs(stubs)),
            in_namespace(f"{namespace}::meta", paragraphs(meta_functions)),
            in_namespace(f"{namespace}::native", paragraphs(kernels)),
        ]
    )


def _meta_function(stub: Stub) -> str:
    to_float = str(integers_become_float(stub.group.out.ufunc_inner_loop)).lower()
    arguments = ["*this", f"/*integers_become_float=*/{to_float}"] + [a.name for a in stub.tensors]
    statements = [f"torchgen_lib::build_ufunc({', '.join(arguments)});"]
    for a in stub.constants:
        if a.type.text == "Scalar":
            statements.append(f'torchgen_lib::check_fits_loop(*this, "{a.name}", {a.name});')
    return function(meta_signature(stub.group).definition(f"{meta_class(stub.group)}::meta"), statements)
