"""A ufunc on CUDA: the functors that compute one element in `opmath_t`, and the functions that launch them.

A binary ufunc has two more functors than the general one, for when either input is a scalar on the CPU. Such a functor
stores the scalar as a member, which saves copying it to the device.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.cpp.types import structured_type
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.emit.ufunc.stub import Stub, is_passed_as_opmath
from torchgen_lib.emit.writer import Writer
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunctionsGroup
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.types import TENSOR
from torchgen_lib.model.ufunc import DTYPES, loop_for

_USING_OPMATH = "using opmath_t = at::opmath_type<scalar_t>;"


class _FunctorKind(NamedTuple):
    """One of the three kinds of functor: the general one, or one for a CPU scalar on either side."""

    loop_kind: str
    """The key of `ufunc_inner_loop` under which an author can supply a functor of this kind."""
    cpu_scalar: int | None = None
    """The position, among the tensor inputs, of the CPU scalar that the functor stores."""


_GENERAL = _FunctorKind("CUDAFunctor")
_FOR_CPU_SCALARS = (_FunctorKind("CUDAFunctorOnOther", cpu_scalar=0), _FunctorKind("CUDAFunctorOnSelf", cpu_scalar=1))


class _Functor(NamedTuple):
    """A C++ class template whose `operator()` computes one element."""

    name: str
    kind: _FunctorKind
    wrapped_function: str | None
    """The function around which it is generated, or None if the ufunc's author supplies the whole functor."""


def kernels(group: NativeFunctionsGroup, kernel: BackendMetadata) -> str:
    """Returns all the CUDA code of one of ATen's ufuncs."""
    stub = Stub(group)
    private = in_namespace("", launch_functions(stub, kernel.kernel, "gpu_kernel"))
    registration = f"{stub.declaration()}\nREGISTER_DISPATCH({stub.name}, &{stub.switch_name})"
    return "\n" + paragraphs([private, registration, stub.impl(kernel, stub.switch_name)])


def launch_functions(stub: Stub, label: str, loop: str) -> str:
    """Returns the functors, the function templates that launch them, and the switch that picks one for the dtype.

    Dtypes with the same functors share a launcher. `label` names the operator in the error for an unsupported dtype.
    `loop` is the C++ function that applies a functor to an iterator's elements.
    """
    structs: dict[str, str] = {}
    launchers: dict[str, str] = {}
    launcher_of_functors: dict[tuple[str, ...], str] = {}
    launcher_of_dtype: dict[str, str] = {}
    for dtype in DTYPES:
        functors = _functors_for(stub, dtype)
        if not functors:
            continue
        for functor in functors:
            if functor.wrapped_function:
                structs[functor.name] = _struct(stub, functor, functor.wrapped_function)
        functor_names = tuple(functor.name for functor in functors)
        name = launcher_of_functors.setdefault(functor_names, f"launch_{stub.operator}_{len(launcher_of_functors)}")
        launchers[name] = _launcher(stub, name, functors, loop)
        launcher_of_dtype[dtype] = name
    return paragraphs([*structs.values(), *launchers.values(), stub.switch(label, launcher_of_dtype)])


def _functors_for(stub: Stub, dtype: str) -> list[_Functor]:
    """Returns a dtype's functors in the order in which they are tried, with the general one last.

    A dtype with no general functor is not supported, and gets none.
    """
    general = _functor(stub, dtype, _GENERAL)
    if general is None:
        return []
    functors = []
    if len(stub.tensors) == 2:
        for kind in _FOR_CPU_SCALARS:
            functor = _functor(stub, dtype, kind)
            if functor:
                functors.append(functor)
    functors.append(general)
    return functors


def _functor(stub: Stub, dtype: str, kind: _FunctorKind) -> _Functor | None:
    """Returns the author's functor of this kind for the dtype, or else one around the author's function, or None."""
    loop = loop_for(stub.group.out.ufunc_inner_loop, dtype, kind.loop_kind, "ScalarOnly", "Generic")
    if loop is None:
        return None
    if loop.kind == kind.loop_kind:
        name = f"ufunc::{loop.name}" if stub.is_generic else loop.name
        return _Functor(name, kind, wrapped_function=None)
    return _Functor(stub.private_name(f"{kind.loop_kind}_{loop.name}"), kind, wrapped_function=loop.name)


def _stored_inputs(stub: Stub, functor: _Functor) -> list[Argument]:
    """Returns the inputs that are members of the functor. The others are parameters of its `operator()`."""
    if functor.kind.cpu_scalar is None:
        return stub.constants
    cpu_scalar = stub.tensors[functor.kind.cpu_scalar]
    return [a for a in stub.inputs if a.type != TENSOR or a == cpu_scalar]


def _struct(stub: Stub, functor: _Functor, wrapped_function: str) -> str:
    """Returns the definition of a generated functor."""
    stored = _stored_inputs(stub, functor)
    parameters = []
    arguments = []
    for argument in stub.inputs:
        if argument in stored:
            arguments.append(argument.name)
        else:
            parameters.append(f"scalar_t {argument.name}")
            arguments.append(f"static_cast<opmath_t>({argument.name})")

    out = Writer()
    out.line("template <typename scalar_t>")
    with out.block(f"struct {functor.name}", end="};"):
        out.line(_USING_OPMATH)
        for argument in stored:
            type = "opmath_t" if is_passed_as_opmath(argument) else structured_type(argument.type)
            out.line(f"{type} {argument.name};")
        out.line()
        with out.block(f"__device__ scalar_t operator()({', '.join(parameters)}) const"):
            out.line(f"return {stub.call(wrapped_function, 'opmath_t', arguments)};")
    return out.text()


def _launcher(stub: Stub, name: str, functors: Sequence[_Functor], loop: str) -> str:
    """Returns the function template that launches the first of these functors that suits the call."""
    out = Writer()
    out.line(_USING_OPMATH)
    general = functors[-1]
    if general.wrapped_function:
        out.extend(stub.float_argument_checks(general.wrapped_function))
    for functor in functors:
        _write_launch(out, stub, functor, loop)
    return stub.loop_template(name, out.lines)


def _write_launch(out: Writer, stub: Stub, functor: _Functor, loop: str) -> None:
    """Writes the launch of one functor. One for a CPU scalar is launched only if the call has that scalar."""
    operand = None
    if functor.kind.cpu_scalar is not None:
        operand = functor.kind.cpu_scalar + 1  # The iterator's operand 0 is the output.

    values = []
    for argument in _stored_inputs(stub, functor):
        if argument.type == TENSOR:
            values.append(f"{stub.iter}.scalar_value<opmath_t>({operand})")
        elif argument.type.text == "Scalar":
            values.append(f"{argument.name}.to<opmath_t>()")
        else:
            values.append(argument.name)
    initializer = f"{{{', '.join(values)}}}"

    if operand is None:
        out.line(f"{loop}({stub.iter}, {functor.name}<scalar_t>{initializer});")
        return
    variable = stub.local("functor")
    with out.block(f"if ({stub.iter}.is_cpu_scalar({operand}))"):
        out.line(f"const {functor.name}<scalar_t> {variable}{initializer};")
        out.line(f"{stub.iter}.remove_operand({operand});")
        out.line(f"return {loop}({stub.iter}, {variable});")
