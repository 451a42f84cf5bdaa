"""Small calls of every command that writes files."""

from tests.support.libraries import QUICKSTART, flags_for, write_files
from tests.support.random_operators import random_operators
from tests.support.trees import ATEN, contents, source_tree
from torchgen_lib.cli.main import main

WRITERS = ["library", "ninja", "aten", "autograd", "backend", "lazy", "executorch"]
OUT = "the output folder"
OPERATORS = """
- func: first(Tensor self) -> Tensor
  dispatch: {CPU: first}
- func: second(Tensor self) -> Tensor
  dispatch: {CPU: second}
- func: second.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
  dispatch: {CPU: second_out}
"""


def calls_of_writers(root):
    """Returns two calls of each command, whose outputs differ."""
    aten = source_tree(root / "aten", OPERATORS + random_operators(1, 6))
    write_files(
        root,
        {
            "backend.yaml": "{backend: PrivateUse1, cpp_namespace: mine, supported: [first]}",
            "lazy.yaml": "{backend: Lazy, cpp_namespace: mine, supported: [first]}",
            "functions.yaml": "- {op: second.out, kernels: [{arg_meta: null, kernel_name: mine::second_out}]}",
        },
    )
    library = [*flags_for(QUICKSTART), "--namespace", "myops"]
    flags = {
        "library": [*library, "-d"],
        "ninja": [*library, "-d"],
        "aten": ["--per-operator-headers", "-d"],
        "backend": ["-s", root / "backend.yaml", "-o"],
        "lazy": ["-s", root / "lazy.yaml", "-o"],
        "executorch": ["--functions-yaml-path", root / "functions.yaml", "-d"],
    }
    flags = {name: ["--aten", aten, *rest, OUT] for name, rest in flags.items()}
    autograd = write_files(
        root / "autograd", {"derivatives.yaml": "- {name: first(Tensor self) -> Tensor, self: grad}"}
    )
    (autograd / "templates").symlink_to(ATEN.parent / "autograd/templates")
    flags["autograd"] = [aten / "native/native_functions.yaml", aten / "native/tags.yaml", OUT, autograd]
    return {name: [[name, "--shards", count, *map(str, rest)] for count in "21"] for name, rest in flags.items()}


def into(call, folder):
    return [str(folder) if word == OUT else word for word in call]


def generate(call, folder):
    assert main(into(call, folder)) == 0
    return contents(folder, hidden=True)
