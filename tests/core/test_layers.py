import ast
import sys

from tests.support.trees import ROOT

LAYERS = ["cli", "explain", "plan", "emit", "cpp", "load", "model", "support"]
PACKAGE = ROOT / "torchgen_lib"


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_down():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)
    upward = [
        f"{path.relative_to(ROOT)} imports {name}"
        for index, layer in enumerate(LAYERS)
        for path in (PACKAGE / layer).rglob("*.py")
        for name in imports_of(path)
        if name.startswith(tuple(f"torchgen_lib.{above}" for above in LAYERS[:index]))
    ]
    assert upward == []


def test_the_generator_imports_neither_torch_nor_torchgen():
    packages = {name.partition(".")[0] for path in PACKAGE.rglob("*.py") for name in imports_of(path)}
    assert packages - sys.stdlib_module_names <= {"torchgen_lib", "yaml", "ninja"}
