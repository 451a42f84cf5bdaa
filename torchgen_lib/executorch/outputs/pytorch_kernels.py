"""Writes the two sources that give the custom operators CPU kernels in PyTorch. A build compiles one of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from torchgen_lib.cpp.conventions import concrete_signature
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import file_text, in_namespace, library_block, paragraphs
from torchgen_lib.executorch.model import DEFAULT_KEY, EtOperator
from torchgen_lib.executorch.namespaces import by_namespace
from torchgen_lib.executorch.outputs.kernel_declarations import PYTORCH_KERNELS_HEADER
from torchgen_lib.executorch.signatures import kernel_call
from torchgen_lib.model.operator import NativeFunction


@writes_text()
def pytorch_kernels_source(task: Task[Sequence[EtOperator]]) -> str:
    """Returns `RegisterCPUCustomOps.cpp`, which registers the default kernels, as written with ATen's types."""
    body = _registered_wrappers(task.content, _calling_wrapper)
    return file_text(task.path, task.includes, [f'"{PYTORCH_KERNELS_HEADER}"'], body)


@writes_text()
def pytorch_stubs_source(task: Task[Sequence[EtOperator]]) -> str:
    """Returns `RegisterCPUStub.cpp`, whose kernels raise an error. It is for a library with no kernels for PyTorch."""
    return file_text(task.path, task.includes, [], _registered_wrappers(task.content, _raising_wrapper))


def _registered_wrappers(operators: Sequence[EtOperator], wrapper_of: Callable[[EtOperator], str]) -> str:
    """Returns a wrapper for each operator that has a default kernel, and their registration for the CPU."""
    with_default_kernel = [operator for operator in operators if DEFAULT_KEY in operator.kernels]
    parts = []
    for namespace, group in by_namespace(with_default_kernel).items():
        pointers = {}
        for operator in group:
            parts.append(wrapper_of(operator))
            pointers[operator.function] = f"&{_wrapper_name(operator.function)}"
        parts.append(library_block(namespace, "CPU", pointers))
    return in_namespace("", paragraphs(parts))


def _wrapper_name(f: NativeFunction) -> str:
    return f"wrapper_CPU_{f.namespace}_{f.func.name.identifier}"


def _calling_wrapper(operator: EtOperator) -> str:
    f = operator.function
    return f"""\
{concrete_signature(f).definition(_wrapper_name(f))} {{
  return {kernel_call(operator, DEFAULT_KEY, aten_mode=True)};
}}"""


def _raising_wrapper(operator: EtOperator) -> str:
    f = operator.function
    sig = concrete_signature(f)
    return f"""\
{sig.returns} {_wrapper_name(f)}({", ".join(sig.types)}) {{
  TORCH_CHECK_NOT_IMPLEMENTED(false, "{f.qualified_name} can be exported, but has a kernel only in ExecuTorch");
}}"""
