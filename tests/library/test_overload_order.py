"""PyTorch picks the overload that takes a tensor, given the schemas in the order that a library defines them."""

import itertools

import pytest

from torchgen_lib.library.overload_order import in_definition_order
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema_parser import parse_schema

pytestmark = pytest.mark.reference

# The arguments of some overloads, and a call with the number of the one that it must reach. `t` has one element.
CASES = [
    (["Scalar a", "int a", "bool a", "Tensor a"], "t", 3),
    (["int[] a", "Tensor[] a", "Tensor? a"], "t", 2),
    (["float[] a", "Tensor[] a"], "[t]", 1),
    (["float a, float b", "float a, Tensor b", "Tensor a, float b", "Tensor a, Tensor b"], "t, t", 3),
    (["int a, float b", "float a, Tensor b", "Tensor a, Tensor b"], "1, t", 1),
    (["float a", "Tensor a, float b=1, float c=1", "Tensor a, Tensor b, Tensor c"], "t", 1),
    (["*, float a", "*, int b=0, Tensor a"], "a=t", 1),
]


@pytest.mark.parametrize(("overloads", "call", "expected"), CASES)
def test_a_tensor_reaches_its_overload_from_any_order(overloads, call, expected):
    import torch

    reached = []

    def kernel(name):
        return lambda *_, **__: reached.append(name)

    for order in itertools.permutations(range(len(overloads))):
        functions = [NativeFunction("order", parse_schema(f"f.n{i}({overloads[i]}) -> ()")) for i in order]
        with torch.library._scoped_library("order", "FRAGMENT") as library:
            for f in in_definition_order(functions):
                library.define(str(f.func))
                library.impl(str(f.func.name), kernel(str(f.func.name)), "CompositeImplicitAutograd")
            eval(f"torch.ops.order.f({call})", {"torch": torch, "t": torch.tensor([1])})
        assert reached.pop() == f"f.n{expected}", order


def test_overloads_that_do_not_differ_in_tensors_keep_their_order():
    schemas = ["f.a(Tensor x, float y) -> ()", "f.b(Tensor x) -> ()", "f.c(Tensor x, int y, Tensor? z=None) -> ()"]
    for order in itertools.permutations(schemas):
        functions = [NativeFunction("order", parse_schema(schema)) for schema in order]
        assert in_definition_order(functions) == functions
