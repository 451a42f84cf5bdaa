"""An invented library that is defined from Python, for `torchgen-lib adopt` to load."""

import contextlib
import importlib
import random

import torch

from tests.support.grammar import CLASS, Drawer

# Schemas that PyTorch does not print as it reads them.
SCHEMAS = [
    "aliases(Tensor! a, Tensor!? b, Tensor![] c, Tensor[]! d, Tensor(e!)[]? e, Tensor(f!)?[] f) -> ()",
    "containers(Dict(str, Tensor) table, (Tensor, int)? pair=None) -> ((Tensor, Tensor))",
    "enums(ScalarType a=bfloat16, ScalarType? b=long, Layout? c=strided, MemoryFormat? d=contiguous_format) -> ()",
    "lists(int[] a=[1, 1], int[2] b=3, SymInt[2] c=1, float[] d=[0.1, 2.0], bool[2] e=[True, False], int[] f=[]) -> ()",
    "nested(Tensor(items0!)[][] rows) -> Tensor(items0!)[][]",  # PyTorch prints no name here.
    "numbers(float a=1e-5, float b=-0.0, float c=1e30, Scalar d=1, Scalar e=1.0, Scalar f=True, complex g=2j) -> ()",
    "results(Tensor x, *, Device device='cuda:1', Tensor(out!) out) -> (Tensor(out!), Tensor count)",
    r"""strings(str a='it\'s "so": #1\n\\', str? b="", str c="größe, (x)=[", str d="($0! -> )") -> None""",
]


def kernel(*args):
    raise AssertionError("adopt calls no kernel")


print("- the garden is open")
# A module of torch that defines operators when it is first imported. They are not this library's.
importlib.import_module("torch.ao.quantization.fx._decomposed")

garden = torch.library.Library("garden", "FRAGMENT")
garden.define("grow(Tensor x, float rate=1e-5) -> Tensor", tags=[torch.Tag.pointwise, torch.Tag.pt2_compliant_tag])
garden.impl("grow", kernel, "CUDA")
garden.impl("grow", kernel, "CPU")

garden.define("water.with_can(Tensor x, Tensor can) -> Tensor")
garden.define("water(Tensor x) -> Tensor")
garden.define("water.amount(Tensor x, float litres) -> Tensor")
garden.impl("water", kernel)

torch.library.define("garden::prune", "(Tensor x) -> Tensor")
torch.library.impl("garden::prune", "XLA", kernel)
torch.library.register_fake("garden::prune", kernel)
torch.library.register_autograd("garden::prune", kernel)
torch.library.register_autocast("garden::prune", "cpu", torch.float32)
torch.library.register_vmap("garden::prune", kernel)
garden.impl("prune", torch.library.fallthrough_kernel, "Conjugate")

garden.define("twins(Tensor x, Tensor x) -> Tensor")
garden.impl("harvest", kernel, "CPU")


@torch.library.custom_op("garden::weed", mutates_args=["bed"], device_types="cpu")
def weed(bed: torch.Tensor) -> None:
    kernel()


torch.library.define("_Shed::rake", "(Tensor x) -> Tensor")

spelling = torch.library.Library("spelling", "DEF")
for schema in SCHEMAS:
    spelling.define(schema)

drawer = Drawer(random.Random(0))
DRAWN = []
drawn = torch.library.Library("drawn", "DEF")
for number in range(600):
    schema = drawer.operator(number).schema.replace(CLASS, "Future(int)")
    with contextlib.suppress(RuntimeError):  # PyTorch refuses a few.
        drawn.define(schema)
        DRAWN.append(schema)
