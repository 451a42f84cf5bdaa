"""`<shard>_ufunc.cpp`: the CPU loops of the ufuncs. The build compiles it once for each instruction set.

Each loop applies a functor that computes in `opmath_t`. Unlike in ATen, a `Generic` function is called only with plain
numbers, and the compiler vectorises it. So C++'s promotions and conversions hold for every element.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.emit import reads
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import function, in_namespace, paragraphs
from torchgen_lib.emit.ufunc.stub import Stub
from torchgen_lib.emit.writer import Writer
from torchgen_lib.library.file_text import empty_source_text, source_text
from torchgen_lib.library.ufunc_stubs import CpuLoop, computed_type, constant_type, cpu_loops, stored_type, stub_of
from torchgen_lib.model.registration import Registration
from torchgen_lib.model.ufunc import DTYPE_CLASSES

# Every other dtype needs torch_numbers.h.
_PLAIN_DTYPES = frozenset(("Bool", "Half", "BFloat16", *DTYPE_CLASSES["All"]))
_VECTOR = "at::vec::Vectorized<opmath_t>"


class UfuncCpuSource(NamedTuple):
    """The ufuncs of one shard."""

    ufuncs: Sequence[Registration]
    has_plain_headers: bool
    """True if the user's headers for them certainly use nothing of PyTorch but its macros."""


@writes_text(reads.UFUNCS)
def ufunc_cpu_source(task: Task[UfuncCpuSource]) -> str:
    """Returns the source that defines the loops of these ufuncs, in a namespace for the instruction set."""
    ufuncs = task.content.ufuncs
    if not ufuncs:
        return empty_source_text()
    stubs = [stub_of(ufunc) for ufunc in ufuncs]
    namespace = f"{ufuncs[0].function.cpp_namespace}::native::CPU_CAPABILITY"
    body = in_namespace(namespace, paragraphs([_loops(stub) for stub in stubs]))
    return source_text(_headers(stubs, task.content.has_plain_headers), task.includes, body)


def _headers(stubs: Sequence[Stub], has_plain_headers: bool) -> list[str]:
    """Returns as few support headers as will do, since they are most of the time that an edit of a ufunc costs."""
    dtypes = set()
    takes_vectors = False
    checks_floats = False
    for stub in stubs:
        for loop in cpu_loops(stub):
            dtypes.add(loop.dtype)
            if loop.vector_function:
                takes_vectors = True
            if stub.float_argument_checks(loop.scalar_function):
                checks_floats = True

    # cpu_loops.h must know the overloads of <cmath> that PyTorch adds, and must precede every other function.
    if takes_vectors or checks_floats or not has_plain_headers or not dtypes <= _PLAIN_DTYPES:
        headers = ["torchgen_lib/detail/torch_numbers.h", "torchgen_lib/detail/cpu_loops.h"]
    elif "Half" in dtypes:
        headers = ["torchgen_lib/detail/half_batches.h", "torchgen_lib/detail/cpu_loops.h"]
    else:
        headers = ["torchgen_lib/detail/cpu_loops.h"]
    if "BFloat16" in dtypes:
        headers.append("c10/util/BFloat16.h")
    if checks_floats:
        headers.append("torchgen_lib/detail/loop_arguments.h")
    return headers


def _loops(stub: Stub) -> str:
    """Returns one ufunc's functors, and then its loop for each dtype, which its kernel calls."""
    functors: list[str] = []
    loops = []
    # Dtypes that have the same functions share a functor.
    functor_names: dict[tuple[str, str | None], str] = {}
    for loop in cpu_loops(stub):
        functions = (loop.scalar_function, loop.vector_function)
        if functions not in functor_names:
            functor_names[functions] = stub.private_name(f"functor_{len(functors)}")
            functors.append(_functor(stub, functor_names[functions], loop))
        loops.append(_loop(stub, loop, functor_names[functions]))
    return paragraphs([in_namespace("", paragraphs(functors)), *loops])


def _functor(stub: Stub, name: str, loop: CpuLoop) -> str:
    """Returns a struct that holds the arguments that are not tensors, and calls the user's function with them."""
    out = Writer()
    out.line("template <typename opmath_t>")
    with out.block(f"struct {name}", end="};"):
        for a in stub.constants:
            out.line(f"{constant_type(a, 'opmath_t')} {a.name};")
        out.line(_call_operator(stub, loop.scalar_function, "opmath_t"))
        if loop.vector_function:
            out.line(_call_operator(stub, loop.vector_function, _VECTOR))
        if checks := stub.float_argument_checks(loop.scalar_function):
            with out.block(f"void {stub.local('check_arguments')}() const"):
                out.extend(checks)
    return out.text()


def _call_operator(stub: Stub, name: str, type: str) -> str:
    """Returns the functor's `operator()` for elements of one C++ type."""
    parameters = ", ".join(f"{type} {a.name}" for a in stub.tensors)
    arguments = []
    for a in stub.inputs:
        if a.type.text in ("Tensor", "Scalar"):
            arguments.append(f"{type}({a.name})")
        else:
            arguments.append(a.name)
    return f"{type} operator()({parameters}) const {{ return {stub.call(name, type, arguments)}; }}"


def _loop(stub: Stub, loop: CpuLoop, functor_name: str) -> str:
    """Returns the function that applies the functor to every element."""
    elements, *constants = loop.signature.names
    functor = stub.local("functor")
    statements = [
        f"using opmath_t = {computed_type(loop.dtype)};",
        f"const {functor_name}<opmath_t> {functor}{{{', '.join(constants)}}};",
    ]
    if stub.float_argument_checks(loop.scalar_function):
        statements.append(f"{functor}.{stub.local('check_arguments')}();")
    options = f"{stored_type(loop.dtype)}, opmath_t, /*kInputs=*/{len(stub.tensors)}"
    if loop.vector_function:
        options += f", {_VECTOR}"
    statements.append(f"torchgen_lib::cpu_loops::for_each_element<{options}>({elements}, {functor});")
    return function(loop.signature.definition(loop.name), statements)
