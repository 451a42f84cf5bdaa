"""`variable_factories.h`: `torch::zeros` and the like, which heed `requires_grad` in their options."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.cpp.conventions import api_overloads
from torchgen_lib.cpp.signature import Signature
from torchgen_lib.cpp.types import TENSOR_OPTIONS
from torchgen_lib.emit.output import Placeholders, Task, fills_template
from torchgen_lib.emit.text import include_lines, paragraphs
from torchgen_lib.model.operator import NativeFunction


@fills_template("variable_factories.h")
def factories_header(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    """Defines a function in the namespace `torch` for each C++ name of each factory."""
    definitions = []
    for f in task.content:
        # The first overload of a name is the one that takes a `TensorOptions`.
        signatures: dict[str, Signature] = {}
        for overload in api_overloads(f):
            signatures.setdefault(overload.name, overload.signature)
        for name, signature in signatures.items():
            definitions.append(_definition(f, name, signature))
    return {"function_definitions": paragraphs(definitions), "ops_headers": include_lines(task.includes)}


def _definition(f: NativeFunction, name: str, signature: Signature) -> str:
    arguments = []
    for p in signature.parameters:
        if p.type == TENSOR_OPTIONS:
            # ATen's own factories refuse options that say anything about gradients.
            arguments.append(f"{p.name}.requires_grad(::std::nullopt)")
        else:
            arguments.append(p.name)
    requires_grad = "options.requires_grad()" if f.func.tensor_options else "false"
    return f"""\
inline at::Tensor {name}({signature.declared}) {{
  const at::AutoDispatchBelowADInplaceOrView {signature.local("guard")};
  return autograd::make_variable({f.cpp_namespace}::{name}({", ".join(arguments)}), {requires_grad});
}}"""
