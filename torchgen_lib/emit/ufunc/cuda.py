"""A ufunc on CUDA: functors that compute in `opmath_t`, and the kernel that launches them."""

from __future__ import annotations

from typing import NamedTuple

from torchgen_lib.cpp.types import structured_type
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.emit.ufunc.stub import Stub
from torchgen_lib.model.dispatch import BackendMetadata
from torchgen_lib.model.operator import NativeFunctionsGroup
from torchgen_lib.model.schema import Argument
from torchgen_lib.model.types import TENSOR
from torchgen_lib.model.ufunc import DTYPES, UfuncInnerLoop, loop_for

_OPMATH = "using opmath_t = at::opmath_type<scalar_t>;"


class BinaryScalarSpecializationConfig(NamedTuple):
    """A kind of functor. One that holds an input as a constant serves a CPU scalar, with no copy to the device."""

    loop_kind: str
    held_tensor: int | None = None


_GENERAL = BinaryScalarSpecializationConfig("CUDAFunctor")
_FOR_CPU_SCALARS = (
    BinaryScalarSpecializationConfig("CUDAFunctorOnOther", held_tensor=0),
    BinaryScalarSpecializationConfig("CUDAFunctorOnSelf", held_tensor=1),
)


class _Functor(NamedTuple):
    config: BinaryScalarSpecializationConfig
    loop: UfuncInnerLoop
    stub: Stub

    @property
    def is_hand_written(self) -> bool:
        return self.loop.kind == self.config.loop_kind

    @property
    def name(self) -> str:
        if self.is_hand_written:
            return f"ufunc::{self.loop.name}" if self.stub.is_generic else self.loop.name
        return self.stub.private_name(f"{self.config.loop_kind}_{self.loop.name}")


def kernels(group: NativeFunctionsGroup, kernel: BackendMetadata) -> str:
    stub = Stub(group)
    private = in_namespace("", launch_functions(stub, kernel.kernel))
    registration = f"{stub.declaration()}\nREGISTER_DISPATCH({stub.name}, &{stub.switch_name})"
    return "\n" + paragraphs([private, registration, stub.impl(kernel, stub.switch_name)])


def launch_functions(stub: Stub, label: str) -> str:
    structs: dict[str, str] = {}
    launchers: dict[tuple[str, ...], str] = {}
    templates: dict[str, str] = {}
    by_dtype: dict[str, str] = {}
    for dtype in DTYPES:
        if functors := _functors_for(stub, dtype):
            structs.update({f.name: _struct(stub, f) for f in functors if not f.is_hand_written})
            names = tuple(f.name for f in functors)
            name = by_dtype[dtype] = launchers.setdefault(names, f"launch_{stub.operator}_{len(launchers)}")
            general = functors[-1]
            checks = [] if general.is_hand_written else stub.float_argument_checks(general.loop.name)
            launches = [statement for f in functors for statement in _launch(stub, f)]
            templates[name] = stub.loop_template(name, [_OPMATH, *checks, *launches])
    return paragraphs([*structs.values(), *templates.values(), stub.switch(label, by_dtype)])


def _functors_for(stub: Stub, dtype: str) -> list[_Functor]:
    """In the order in which they are tried; none if the dtype has no general one."""
    configs = (*_FOR_CPU_SCALARS, _GENERAL) if len(stub.tensors) == 2 else (_GENERAL,)
    loops = [loop_for(stub.group.out.ufunc_inner_loop, dtype, c.loop_kind, "ScalarOnly", "Generic") for c in configs]
    return [_Functor(c, loop, stub) for c, loop in zip(configs, loops, strict=True) if loop] if loops[-1] else []


def _held(stub: Stub, functor: _Functor) -> list[Argument]:
    index = functor.config.held_tensor
    return [a for a in stub.inputs if a.type != TENSOR or (index is not None and a == stub.tensors[index])]


def _is_converted(argument: Argument) -> bool:
    return argument.type.text in ("Tensor", "Scalar")


def _struct(stub: Stub, functor: _Functor) -> str:
    held = _held(stub, functor)
    fields = "".join(f"\n  {'opmath_t' if _is_converted(a) else structured_type(a.type)} {a.name};" for a in held)
    parameters = ", ".join(f"scalar_t {a.name}" for a in stub.inputs if a not in held)
    arguments = [a.name if a in held else f"static_cast<opmath_t>({a.name})" for a in stub.inputs]
    return f"""\
template <typename scalar_t>
struct {functor.name} {{
  {_OPMATH}{fields}

  __device__ scalar_t operator()({parameters}) const {{
    return {stub.call(functor.loop.name, "opmath_t", arguments)};
  }}
}};"""


def _launch(stub: Stub, functor: _Functor) -> list[str]:
    index = functor.config.held_tensor
    operand = None if index is None else index + 1  # Operand 0 is the output.
    values = {"Tensor": f"{stub.iter}.scalar_value<opmath_t>({operand})", "Scalar": "{}.to<opmath_t>()"}
    initialisers = ", ".join(values.get(a.type.text, "{}").format(a.name) for a in _held(stub, functor))
    if operand is None:
        return [f"gpu_kernel({stub.iter}, {functor.name}<scalar_t>{{{initialisers}}});"]
    local = stub.local("functor")
    return [
        f"if ({stub.iter}.is_cpu_scalar({operand})) {{",
        f"  const {functor.name}<scalar_t> {local}{{{initialisers}}};",
        f"  {stub.iter}.remove_operand({operand});",
        f"  return gpu_kernel({stub.iter}, {local});",
        "}",
    ]
