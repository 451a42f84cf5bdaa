"""Where the bindings go: the Python namespaces, and the files of each."""

from __future__ import annotations

from typing import NamedTuple

from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.sharding import shard_names, shard_of


class Namespace(NamedTuple):
    """A Python module or class that has generated functions."""

    name: str
    """The name that `__torch_function__` is told: `torch.nn`."""
    owner: str
    """The object that has the functions: `torch._C._nn`."""
    cpp_object: str
    """The variable in PyTorch's template that holds that object."""
    stem: str
    """The name of its template and its files, without `.cpp`."""
    shard_count: int = 1

    @property
    def is_tensor(self) -> bool:
        """True if its functions are the methods of Tensor."""
        return self.name == "torch.Tensor"

    @property
    def public_name(self) -> str:
        """Returns the name under which a program finds the functions. `torch.nn` itself does not have them."""
        return self.name if self == TORCH else self.owner

    def paths(self) -> list[str]:
        """Returns the file name of each shard."""
        return [f"{name}.cpp" for name in shard_names(self.stem, self.shard_count, always_numbered=False)]

    def path_of(self, f: NativeFunction) -> str:
        """Returns the name of the file that has the operator's binding."""
        return self.paths()[shard_of(f.root_name, self.shard_count)]


def _submodule(name: str, cpp_name: str) -> Namespace:
    return Namespace(
        f"torch.{name}", f"torch._C._{name}", f"THP{cpp_name}VariableFunctionsModule", f"python_{name}_functions"
    )


# PyTorch's hand-written code calls each of the three shards by its number.
TORCH = Namespace("torch", "torch._C._VariableFunctions", "THPVariableFunctionsModule", "python_torch_functions", 3)
TENSOR = Namespace("torch.Tensor", "torch.Tensor", "THPVariableClass", "python_variable_methods")
SUBMODULES = {
    "fft": _submodule("fft", "FFT"),
    "linalg": _submodule("linalg", "Linalg"),
    "nested": _submodule("nested", "Nested"),
    "nn": _submodule("nn", "NN"),
    "sparse": _submodule("sparse", "Sparse"),
    "special": _submodule("special", "Special"),
}
"""The namespace for each value of `python_module`."""
NAMESPACES = (TORCH, TENSOR, *SUBMODULES.values())

NODES = "python_functions"
NODE_SHARD_COUNT = 5
NODES_HEADER = "python_functions.h"
RETURN_TYPES_HEADER = "python_return_types.h"
RETURN_TYPES_SOURCE = "python_return_types.cpp"
TAGS_SOURCE = "python_enum_tag.cpp"
ANNOTATED_ARGUMENTS = "annotated_fn_args.py"
VIEW_META_SOURCE = "ViewMetaClassesPythonBinding.cpp"
