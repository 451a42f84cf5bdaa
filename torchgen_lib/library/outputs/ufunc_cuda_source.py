"""`<shard>_ufunc_cuda.cu`: the CUDA kernels of the ufuncs."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.emit import reads
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.emit.ufunc import cuda
from torchgen_lib.library.file_text import empty_source_text, source_text
from torchgen_lib.library.kernel_declarations import kernel_declarations
from torchgen_lib.library.ufunc_stubs import stub_of
from torchgen_lib.model.registration import Registration

_HEADERS = (
    "torchgen_lib/detail/cuda_loops.h",
    "ATen/Dispatch.h",
    "ATen/OpMathType.h",
    "c10/core/Scalar.h",
    "torchgen_lib/detail/loop_arguments.h",
)
_LOOP = "torchgen_lib::cuda_loops::launch"


@writes_text(reads.UFUNCS)
def ufunc_cuda_source(task: Task[Sequence[Registration]]) -> str:
    """Returns the source that defines the CUDA kernel of each of these ufuncs."""
    ufuncs = task.content
    if not ufuncs:
        return empty_source_text()
    kernels = paragraphs([_kernel(ufunc) for ufunc in ufuncs])
    parts = [kernel_declarations(ufuncs), in_namespace(f"{ufuncs[0].function.cpp_namespace}::native", kernels)]
    return source_text(_HEADERS, task.includes, paragraphs(parts))


def _kernel(ufunc: Registration) -> str:
    """Returns the functions that launch one ufunc, and the structured kernel that calls them."""
    assert ufunc.kernel is not None
    stub = stub_of(ufunc)
    usings = "using at::TensorIteratorBase;"
    launch = cuda.launch_functions(stub, stub.group.functional.qualified_name, _LOOP)
    return paragraphs([in_namespace("", paragraphs([usings, launch])), stub.impl(ufunc.kernel, stub.switch_name)])
