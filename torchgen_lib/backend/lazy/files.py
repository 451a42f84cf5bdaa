"""The bodies of a lazy backend's own files."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.backend.lazy.ir import GenLazyIR, GenTSLazyIR
from torchgen_lib.backend.lazy.ir_schema import LazyIrSchema
from torchgen_lib.backend.lazy.native_functions import GenLazyNativeFuncDefinition
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.own_templates import own_template

_CORE = "torch/csrc/lazy/core"
_TORCHSCRIPT = "torch/csrc/lazy/ts_backend"
NON_NATIVE_HEADERS = (f"{_CORE}/shape_inference.h",)
KERNEL_HEADERS = (
    "ATen/EmptyTensor.h",
    "ATen/Tensor.h",  # The wheel's `_dispatch.h` headers need the class, and do not include it.
    *(f"{_CORE}/{name}.h" for name in ("lazy_graph_executor", "metrics", "shape")),
)
FALLBACK_HEADERS = ("ATen/native/CPUFallback.h", f"{_TORCHSCRIPT}/ts_eager_fallback.h")
_NULL_VALUE = """\
using at::operator<<;

// Stands for an absent operand, so that its position counts in the node's hash.
static const torch::lazy::Value kNullValue = torch::lazy::Value();"""


def _fragment(name: str) -> str:
    return own_template(f"backend/lazy/{name}.inc").pattern.rstrip()


def _in_backend(namespace: str, *parts: str) -> str:
    """The default names of the base class and the helpers are those that they have inside torch::lazy."""
    visible = "" if namespace == "torch::lazy" else "using namespace torch::lazy;"
    return in_namespace(namespace, paragraphs([visible, *parts]))


def node_headers(generator: GenLazyIR) -> list[str]:
    headers = ["ATen/core/Formatting.h", "ATen/core/Generator.h"]
    headers += [f"{_CORE}/{n}.h" for n in ("hash", "internal_ops/ltc_ops", "ir_builder")]
    headers += [f"{_TORCHSCRIPT}/{n}.h" for n in ("ts_node", "ts_node_lowering") if isinstance(generator, GenTSLazyIR)]
    return [*headers, "algorithm", "set", "sstream"]


def operator_nodes(namespace: str, schemas: Sequence[LazyIrSchema], generator: GenLazyIR) -> str:
    support = [_fragment("nodes"), _fragment("torchscript") if isinstance(generator, GenTSLazyIR) else ""]
    return paragraphs([*support, _in_backend(namespace, _NULL_VALUE, *map(generator.gen, schemas))])


def non_native_nodes(namespace: str, schemas: Sequence[LazyIrSchema], generator: GenLazyIR) -> str:
    return _in_backend(namespace, *map(generator.gen, schemas))


def kernels(
    namespace: str, operators: Sequence[tuple[NativeFunction, LazyIrSchema]], generator: GenLazyNativeFuncDefinition
) -> str:
    return _in_backend(namespace, in_namespace("", _fragment("meta")), *(generator(*each) for each in operators))
