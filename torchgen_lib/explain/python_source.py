"""Finds an operator in PyTorch's Python: its modules, its functional wrappers, and its decompositions."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterable, Iterator, Sequence

from torchgen_lib.explain.report import Finding
from torchgen_lib.explain.source_tree import SourceFile, SourceTree

# The objects through which Python calls an operator, as in `torch._C._nn.gelu`.
_OPERATOR_OWNERS = r"_VF|torch\._C\._\w+|torch\.ops\.\w+|torch|_linalg|_fft|_special|_sparse|_nested"
# These hold `torch.linalg.svd` for the operator `linalg_svd`, and so on.
_SUBPACKAGES = ("linalg", "fft", "special")
_WRAPPER_FILES = ("nn/functional.py", "functional.py", *(f"{name}/__init__.py" for name in _SUBPACKAGES))
# Where operators are implemented again in Python, and what the report calls a function there.
_IMPLEMENTATIONS = {
    "_decomp": "decomposition",
    "_inductor/decomposition.py": "decomposition",
    "_refs": "reference",
    "_meta_registrations.py": "meta kernel",
}
_Definition = ast.FunctionDef | ast.ClassDef | ast.Assign


def python_findings(tree: SourceTree, name: str, is_method: bool) -> list[Finding]:
    """Returns the operator's modules, then its functional wrappers, then its implementations in Python."""
    owners = _OPERATOR_OWNERS
    if is_method:
        owners += "|input"  # Some wrappers call the method: `F.softmax` calls `input.softmax`.
    operator_call = rf"(?:{owners})\.{re.escape(name)}_?"
    wrappers = _callers(_files(tree, _WRAPPER_FILES), name, operator_call, "functional")
    wrappers = _made_for(wrappers, name, is_method)

    # A module calls either the operator or one of its wrappers in `torch.nn.functional`.
    in_functional = sorted({wrapper.name.lstrip("_") for wrapper in wrappers if "nn/" in wrapper.place})
    attributes = "|".join([re.escape(name), *in_functional])
    calls = "|".join([operator_call, *(rf"F\.{wrapper}" for wrapper in in_functional)])
    modules = _callers(_files(tree, ["nn/modules"]), attributes, calls, "module")
    modules = _made_for(modules, name, is_method)

    implementations = []
    for path, kind in _IMPLEMENTATIONS.items():
        for file in _files(tree, [path]):
            implementations += _implementations(file, name, kind)
    return modules + wrappers + implementations


def _files(tree: SourceTree, paths: Sequence[str]) -> Iterator[SourceFile]:
    """Yields the Python files at these paths of the package `torch`. The tree may be that package, or hold it."""
    package = tree.subfolder_or_top("torch")
    for path in paths:
        yield from tree.files(os.path.join(package, path), (".py",))


def _callers(files: Iterable[SourceFile], attribute_pattern: str, call_pattern: str, kind: str) -> list[Finding]:
    """Returns the definitions that use an attribute matching `call_pattern`.

    If `kind` is "module" it searches classes, and otherwise functions and variables.

    To be quick, it parses a file only if `attribute_pattern` matches after a dot somewhere in its text.
    """
    wants_classes = kind == "module"
    findings = []
    for file in files:
        if not re.search(rf"\.(?:{attribute_pattern})", file.text):
            continue
        for name, node in _top_level_definitions(file):
            if isinstance(node, ast.ClassDef) != wants_classes:
                continue
            calls = {attribute for attribute in _attributes(node) if re.fullmatch(call_pattern, attribute)}
            if calls:
                note = f"calls {', '.join(sorted(calls))}"
                findings.append(Finding(kind, name, f"{file.path}:{node.lineno}", [note]))
    return findings


def _made_for(callers: list[Finding], operator: str, is_method: bool) -> list[Finding]:
    """Returns the callers that exist for this operator's sake, and do not merely use it.

    They are those that have its name, as `ReLU` has that of `relu`. If there is none, all the callers count, unless the
    operator is a Tensor method, which much code calls in passing.
    """
    _, name_in_subpackage = _split_subpackage(operator)
    names = {operator.replace("_", ""), name_in_subpackage.replace("_", "")}
    with_its_name = [caller for caller in callers if caller.name.replace("_", "").lower() in names]
    if with_its_name or is_method:
        return with_its_name
    return callers


def _implementations(file: SourceFile, operator: str, kind: str) -> list[Finding]:
    """Returns the functions whose decorator names the operator, and any under `_refs` that has its name."""
    subpackage, own_name = _split_subpackage(operator)
    if own_name not in file.text:
        return []
    # The reference of `linalg_svd` is the `svd` under `_refs/linalg`.
    name_is_enough = kind == "reference" and (subpackage or "_refs") in re.split(r"[/.]", file.path)
    any_overload = re.compile(rf"(?:torch\.ops\.)?aten\.{re.escape(operator)}(\.\w+)?")
    findings = []
    for name, node in _top_level_definitions(file):
        if _is_decorated_with(node, any_overload) or (name_is_enough and name == own_name):
            findings.append(Finding(kind, name, f"{file.path}:{node.lineno}"))
    return findings


def _is_decorated_with(node: _Definition, pattern: re.Pattern[str]) -> bool:
    """True if this is a function, and an attribute in one of its decorators matches the pattern."""
    if not isinstance(node, ast.FunctionDef):
        return False
    for decorator in node.decorator_list:
        if any(pattern.fullmatch(attribute) for attribute in _attributes(decorator)):
            return True
    return False


def _split_subpackage(operator: str) -> tuple[str, str]:
    """Returns `("linalg", "svd")` for `linalg_svd`, and `("", "layer_norm")` for `layer_norm`."""
    subpackage, _, name = operator.partition("_")
    return (subpackage, name) if subpackage in _SUBPACKAGES else ("", operator)


def _top_level_definitions(file: SourceFile) -> Iterator[tuple[str, _Definition]]:
    """Yields each function, class and assigned variable of a module, with its name."""
    try:
        statements = ast.parse(file.text).body
    except (SyntaxError, ValueError):
        return  # The file may be written for a newer Python than this one.
    for node in statements:
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            yield node.name, node
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            yield node.targets[0].id, node


def _attributes(node: ast.AST) -> list[str]:
    """Returns each dotted name in the code, such as `torch.relu`. A search of the text would match docstrings too."""
    return [ast.unparse(inner) for inner in ast.walk(node) if isinstance(inner, ast.Attribute)]
