"""`variable_factories.h`: `torch::zeros` and the like, which heed `requires_grad` in their options."""

from __future__ import annotations

from torchgen_lib.cpp.conventions import api_overloads
from torchgen_lib.cpp.signature import Signature
from torchgen_lib.cpp.types import TENSOR_OPTIONS
from torchgen_lib.emit.text import function, paragraphs
from torchgen_lib.model.operator import NativeFunction


def definitions(f: NativeFunction) -> str:
    convenient: dict[str, Signature] = {}
    for overload in api_overloads(f):
        convenient.setdefault(overload.name, overload.signature)
    return paragraphs([_definition(f, name, signature) for name, signature in convenient.items()])


def _definition(f: NativeFunction, name: str, signature: Signature) -> str:
    # ATen's own factories refuse options that say anything of gradients.
    arguments = [p.name + ".requires_grad(::std::nullopt)" * (p.type == TENSOR_OPTIONS) for p in signature.parameters]
    requires_grad = "options.requires_grad()" if f.func.tensor_options else "false"
    statements = [
        f"const at::AutoDispatchBelowADInplaceOrView {signature.local('guard')};",
        f"return autograd::make_variable({f.cpp_namespace}::{name}({', '.join(arguments)}), {requires_grad});",
    ]
    return function(f"inline at::Tensor {name}({signature.declared})", statements)
