"""A library's ufuncs. The loops are in its own namespace, but a dispatch stub can only be in `at::native`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from torchgen_lib.cpp.conventions import meta_signature
from torchgen_lib.cpp.names import meta_class
from torchgen_lib.emit import reads
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import function, in_namespace, paragraphs
from torchgen_lib.emit.ufunc import cuda
from torchgen_lib.emit.ufunc.stub import Stub
from torchgen_lib.library import cpu_loops as library_cpu
from torchgen_lib.library.file_text import empty_source_text, source_text
from torchgen_lib.library.model import integers_become_float
from torchgen_lib.library.outputs.headers import kernel_declarations
from torchgen_lib.model.registration import Registration

ENTRY_HEADERS = ("ATen/native/DispatchStub.h", "torchgen_lib/detail/shapes.h")
CPU_HEADERS = ("torchgen_lib/detail/cpu_loops.h",)
CUDA_HEADERS = (
    "ATen/Dispatch.h",
    "ATen/OpMathType.h",
    "ATen/native/cuda/Loops.cuh",
    "c10/core/Scalar.h",
    "torchgen_lib/detail/loop_arguments.h",
)
_STUBS = "at::native"


@writes_text(reads.UFUNCS)
def cpu_source(task: Task[Sequence[Registration]]) -> str:
    """Returns `<unit>_ufunc.cpp`, which is compiled for each instruction set."""
    if not task.content:
        return empty_source_text()
    return source_text(CPU_HEADERS, task.includes, cpu_loops(task.content))


@writes_text(reads.UFUNCS)
def cuda_source(task: Task[Sequence[Registration]]) -> str:
    """Returns `<unit>_ufunc_cuda.cu`."""
    if not task.content:
        return empty_source_text()
    return source_text(CUDA_HEADERS, task.includes, cuda_kernels(task.content))


def _stub(registration: Registration) -> Stub:
    group = registration.group
    assert group is not None
    return Stub(group, f"{group.out.namespace}_{group.out.func.name.identifier}", is_generic=True)


def _in_native(registrations: Sequence[Registration], text: Callable[[Registration], str]) -> str:
    return in_namespace(f"{registrations[0].function.cpp_namespace}::native", paragraphs(map(text, registrations)))


def _impl(registration: Registration, callee: str, *first_arguments: str) -> str:
    assert registration.kernel is not None
    return _stub(registration).impl(registration.kernel, callee, *first_arguments)


def _meta_function(stub: Stub) -> str:
    to_float = str(integers_become_float(stub.group.out.ufunc_inner_loop)).lower()
    arguments = ", ".join(["*this", f"/*integers_become_float=*/{to_float}", *(a.name for a in stub.tensors)])
    head = meta_signature(stub.group).definition(f"{meta_class(stub.group)}::meta")
    scalars = [a.name for a in stub.constants if a.type.text == "Scalar"]
    checks = [f'torchgen_lib::check_fits_loop(*this, "{name}", {name});' for name in scalars]
    return function(head, [f"torchgen_lib::build_ufunc({arguments});", *checks])


def entry_points(registrations: Sequence[Registration]) -> str:
    """The meta functions, and the CPU kernels that choose a loop for the processor."""
    if not registrations:
        return ""
    stubs = list(map(_stub, registrations))
    return paragraphs(
        [
            in_namespace(_STUBS, paragraphs(f"{stub.declaration()}\nDEFINE_DISPATCH({stub.name});" for stub in stubs)),
            in_namespace(f"{registrations[0].function.cpp_namespace}::meta", paragraphs(map(_meta_function, stubs))),
            _in_native(registrations, lambda r: _impl(r, f"{_STUBS}::{_stub(r).name}", "this->device_type()")),
        ]
    )


def cpu_loops(registrations: Sequence[Registration]) -> str:
    namespace = f"{registrations[0].function.cpp_namespace}::native"
    stubs = list(map(_stub, registrations))
    loops = [library_cpu.loop_functions(stub, stub.group.functional.qualified_name) for stub in stubs]
    private = in_namespace("", paragraphs(["using at::TensorIteratorBase;", *loops]))
    chosen = [
        f"{stub.declaration()}\nTORCHGEN_LIB_REGISTER_LOOP({stub.name}, &::{namespace}::{stub.switch_name})"
        for stub in stubs
    ]
    return paragraphs([in_namespace(namespace, private), in_namespace(_STUBS, paragraphs(chosen))])


def cuda_kernels(registrations: Sequence[Registration]) -> str:
    def kernel(registration: Registration) -> str:
        stub = _stub(registration)
        launch = cuda.launch_functions(stub, stub.group.functional.qualified_name)
        private = paragraphs(["using at::TensorIteratorBase;\nusing at::native::gpu_kernel;", launch])
        return paragraphs([in_namespace("", private), _impl(registration, stub.switch_name)])

    return paragraphs([kernel_declarations(registrations, with_defaults=False), _in_native(registrations, kernel)])
