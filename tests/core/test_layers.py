"""The package's folders import each other in one direction only."""

import ast
import sys

from tests.support.trees import ROOT

PACKAGE = ROOT / "torchgen_lib"
PRODUCTS = {"aten", "aten_autograd", "library", "backend", "executorch"}
# A folder imports only from the rows below its own, so no product imports another. The bindings extend autograd.
LAYERS = [
    {"cli"},
    {"explain", "adopt", "building"},
    {"aten_bindings"},
    PRODUCTS,
    {"emit"},
    {"cpp"},
    {"load"},
    {"model"},
    {"support"},
]


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_every_folder_has_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set().union(*LAYERS)


def test_imports_point_down():
    wrong = []
    for row, folders in enumerate(LAYERS):
        for folder in folders:
            forbidden = set().union(*LAYERS[: row + 1]) - {folder}
            prefixes = tuple(f"torchgen_lib.{name}." for name in forbidden)
            for path in (PACKAGE / folder).rglob("*.py"):
                for name in imports_of(path):
                    if f"{name}.".startswith(prefixes):
                        wrong.append(f"{path.relative_to(ROOT)} imports {name}")
    assert wrong == []


def test_the_generator_imports_neither_torch_nor_torchgen():
    packages = {name.partition(".")[0] for path in PACKAGE.rglob("*.py") for name in imports_of(path)}
    for_wheels = {"setuptools", "tomli", "tomllib"}
    assert packages - sys.stdlib_module_names <= {"torchgen_lib", "yaml", "ninja", "pyre_extensions", *for_wheels}
