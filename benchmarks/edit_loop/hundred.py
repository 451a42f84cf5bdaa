"""A library of 100 operators with formulas, in YAML and also written by hand with `torch::autograd::Function`.

Each operator multiplies one to three tensors and up to two numbers, which gives 39 different signatures. Both versions
have the same kernels.
"""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import NamedTuple

_TENSORS = ("self", "other", "third")
_CPP_TYPES = {"float": "double", "int": "int64_t", "bool": "bool"}
_GETTERS = {"float": "toDouble", "int": "toInt", "bool": "toBool"}


class Operator(NamedTuple):
    name: str
    tensors: tuple[str, ...]
    numbers: dict[str, str]
    """The schema type of each argument that is not a tensor, by its name."""

    @property
    def arguments(self) -> list[str]:
        return [*self.tensors, *self.numbers]

    @property
    def schema(self) -> str:
        parts = [f"Tensor {name}" for name in self.tensors] + [f"{kind} {name}" for name, kind in self.numbers.items()]
        return f"{self.name}({', '.join(parts)}) -> Tensor"

    @property
    def parameters(self) -> str:
        tensors = [f"const at::Tensor& {name}" for name in self.tensors]
        return ", ".join(tensors + [f"{_CPP_TYPES[kind]} {name}" for name, kind in self.numbers.items()])

    def gradient(self, tensor: str) -> str:
        return " * ".join(["grad", *(name for name in self.arguments if name != tensor)])


def operators() -> list[Operator]:
    kinds = [chosen for count in range(3) for chosen in itertools.product(_CPP_TYPES, repeat=count)]
    signatures = itertools.cycle(itertools.product(kinds, (1, 2, 3)))
    return [
        Operator(f"product{number}", _TENSORS[:count], dict(zip(("alpha", "beta"), chosen, strict=False)))
        for number, (chosen, count) in zip(range(100), signatures, strict=False)
    ]


def with_new_argument(library: list[Operator], position: int) -> list[Operator]:
    """Returns the library with one more argument for one operator. Its kernel and its formulas use it."""
    edited = library[position]._replace(numbers={**library[position].numbers, "added": "float"})
    return [*library[:position], edited, *library[position + 1 :]]


def write_ours(folder: Path, library: list[Operator]) -> None:
    entries = [f"- func: {op.schema}\n  dispatch:\n    CPU: {op.name}_cpu\n" for op in library]
    (folder / "products.yaml").write_text("\n".join(entries))
    formulas = []
    for op in library:
        formulas.append(f"- name: {op.name}")
        formulas += [f"  {tensor}: {op.gradient(tensor)}" for tensor in op.tensors]
    (folder / "derivatives.yaml").write_text("\n".join(formulas) + "\n")
    kernels = "\n".join(_kernel(op) for op in library)
    (folder / "kernels.cpp").write_text(
        f'#include "products_native.h"\n\nnamespace myops::native {{\n\n{kernels}\n}}\n'
    )


def by_hand(library: list[Operator]) -> str:
    """Returns the peer. It is one source, which is the quickest to build."""
    definitions = "\n".join(_kernel(op) + _function(op) for op in library)
    registrations = "".join(_registration(op) for op in library)
    return f"""\
#include <ATen/ATen.h>
#include <torch/autograd.h>
#include <torch/library.h>

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

namespace {{

{definitions}
}}

TORCH_LIBRARY(by_hand, m) {{
{registrations}}}
"""


def _kernel(op: Operator) -> str:
    product = "self.clone()" + "".join(f".mul({name})" for name in op.arguments[1:])
    return f"at::Tensor {op.name}_cpu({op.parameters}) {{\n  return {product};\n}}\n"


def _function(op: Operator) -> str:
    arguments = ", ".join(op.arguments)
    saves = [f'ctx->saved_data["{name}"] = {name};' for name in op.numbers]
    loads = [f'const auto {name} = ctx->saved_data["{name}"].{_GETTERS[kind]}();' for name, kind in op.numbers.items()]
    if len(op.tensors) > 1:
        saves.append(f"ctx->save_for_backward({{{', '.join(op.tensors)}}});")
        loads.append("const auto saved = ctx->get_saved_variables();")
        loads += [f"const auto& {name} = saved[{index}];" for index, name in enumerate(op.tensors)]
    gradients = [op.gradient(tensor) for tensor in op.tensors] + ["at::Tensor()"] * len(op.numbers)
    return f"""
struct {op.name}_function : torch::autograd::Function<{op.name}_function> {{
  static at::Tensor forward(AutogradContext* ctx, {op.parameters}) {{
    static const auto op =
        c10::Dispatcher::singleton().findSchemaOrThrow("by_hand::{op.name}", "").typed<decltype({op.name}_cpu)>();
    {" ".join(saves)}
    at::AutoDispatchBelowADInplaceOrView below;
    return op.call({arguments});
  }}

  static variable_list backward(AutogradContext* ctx, const variable_list& grads) {{
    const auto& grad = grads[0];
    {" ".join(loads)}
    return {{{", ".join(gradients)}}};
  }}
}};

at::Tensor {op.name}_autograd({op.parameters}) {{
  return {op.name}_function::apply({arguments});
}}
"""


def _registration(op: Operator) -> str:
    return f"""\
  m.def("{op.schema}");
  m.impl("{op.name}", c10::DispatchKey::CPU, &{op.name}_cpu);
  m.impl("{op.name}", c10::DispatchKey::Autograd, &{op.name}_autograd);
"""
