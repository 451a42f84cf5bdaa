"""Tells PyTorch of a library's custom operators, so that a model that calls them can be exported."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from torchgen_lib.cpp.conventions import concrete_signature
from torchgen_lib.emit import schemas
from torchgen_lib.emit.text import function, in_namespace, library_block, paragraphs
from torchgen_lib.executorch.model import DEFAULT_KEY, EtOperator
from torchgen_lib.executorch.outputs.declarations import kernel_call
from torchgen_lib.model.operator import NativeFunction

HEADERS = ("ATen/core/Tensor.h", "torch/library.h")


def _by_namespace(operators: Iterable[EtOperator]) -> dict[str, list[EtOperator]]:
    found: dict[str, list[EtOperator]] = {}
    for operator in operators:
        found.setdefault(operator.function.namespace, []).append(operator)
    return found


def schema_definitions(operators: Sequence[EtOperator]) -> str:
    return paragraphs(
        function(f"TORCH_LIBRARY_FRAGMENT({namespace}, m)", schemas.definitions([o.function for o in own]))
        for namespace, own in _by_namespace(operators).items()
    )


def cpu_kernels(operators: Sequence[EtOperator], *, as_stubs: bool) -> str:
    """The default kernels, written with ATen's types; or for a library that has none such, kernels that say so."""
    parts = []
    for namespace, own in _by_namespace(o for o in operators if DEFAULT_KEY in o.kernels).items():
        parts += [_wrapper(operator, as_stubs) for operator in own]
        parts.append(library_block(namespace, "CPU", {o.function: f"&{_name(o.function)}" for o in own}))
    return in_namespace("", paragraphs(parts))


def _name(f: NativeFunction) -> str:
    return f"wrapper_CPU_{f.namespace}_{f.func.name.identifier}"


def _wrapper(operator: EtOperator, is_stub: bool) -> str:
    f = operator.function
    sig = concrete_signature(f)
    if not is_stub:
        return function(sig.definition(_name(f)), [f"return {kernel_call(operator, DEFAULT_KEY, '', aten_mode=True)};"])
    message = f"{f.qualified_name} can be exported, but has a kernel only in ExecuTorch"
    return function(
        f"{sig.returns} {_name(f)}({', '.join(sig.types)})", [f'TORCH_CHECK_NOT_IMPLEMENTED(false, "{message}");']
    )
