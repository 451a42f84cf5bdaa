"""Finds an operator in PyTorch's Python: its modules, its functional wrappers, and its decompositions."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterable, Iterator

from torchgen_lib.explain.report import Finding
from torchgen_lib.explain.source_tree import SourceFile, SourceTree

_BRIDGES = r"_VF|torch\._C\._\w+|torch\.ops\.\w+|torch|_linalg|_fft|_special|_sparse|_nested"
# These hold `torch.linalg.svd` for the operator `linalg_svd`, and so on.
_SUBPACKAGES = ("linalg", "fft", "special")
_WRAPPERS = ("nn/functional.py", "functional.py", *(f"{name}/__init__.py" for name in _SUBPACKAGES))
_RULES = {
    "_decomp": "decomposition",
    "_inductor/decomposition.py": "decomposition",
    "_refs": "reference",
    "_meta_registrations.py": "meta kernel",
}
_Definition = ast.FunctionDef | ast.ClassDef | ast.Assign


def python_findings(tree: SourceTree, name: str, is_method: bool) -> list[Finding]:
    """Much uses a Tensor method in passing, so for one only the wrapper and module of its name count."""
    package = tree.first_of("torch")

    def files(*paths: str) -> list[SourceFile]:
        return [file for path in paths for file in tree.files(os.path.join(package, path), (".py",))]

    def nearest(users: list[Finding]) -> list[Finding]:
        return _namesakes(users, name) or ([] if is_method else users)

    # Some wrappers, such as `F.softmax`, call the method.
    bridge = rf"(?:{_BRIDGES}{'|input' * is_method})\.{re.escape(name)}_?"
    wrappers = nearest(_users(files(*_WRAPPERS), name, bridge, "functional"))
    public = sorted({wrapper.name.lstrip("_") for wrapper in wrappers if "nn/" in wrapper.place})
    calls = "|".join([bridge, *(rf"F\.{each}" for each in public)])
    modules = _users(files("nn/modules"), "|".join([re.escape(name), *public]), calls, "module")
    rules = [finding for path, kind in _RULES.items() for file in files(path) for finding in _rules(file, name, kind)]
    return [*nearest(modules), *wrappers, *rules]


def _namesakes(findings: Iterable[Finding], operator: str) -> list[Finding]:
    """Such as `ReLU` for `relu`. If there is one, the others merely use the operator."""
    names = {each.replace("_", "") for each in (operator, _in_subpackage(operator)[1])}
    return [finding for finding in findings if finding.name.replace("_", "").lower() in names]


def _in_subpackage(operator: str) -> tuple[str, str]:
    subpackage, _, name = operator.partition("_")
    return (subpackage, name) if subpackage in _SUBPACKAGES else ("", operator)


def _definitions(file: SourceFile) -> Iterator[tuple[str, _Definition]]:
    try:
        statements = ast.parse(file.text).body
    except (SyntaxError, ValueError):
        return  # Written for a newer Python than this.
    for node in statements:
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            yield node.name, node
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            yield node.targets[0].id, node


def _attributes(node: ast.AST) -> Iterator[str]:
    """Not from the text, where a docstring mentions what the code does not call."""
    return (ast.unparse(each) for each in ast.walk(node) if isinstance(each, ast.Attribute))


def _users(files: Iterable[SourceFile], word: str, call: str, kind: str) -> list[Finding]:
    """Only the files in which an attribute starts with `word` are parsed."""
    findings = []
    for file in (file for file in files if re.search(rf"\.(?:{word})", file.text)):
        for name, node in _definitions(file):
            calls = sorted({text for text in _attributes(node) if re.fullmatch(call, text)})
            if calls and isinstance(node, ast.ClassDef) == (kind == "module"):
                findings.append(Finding(kind, name, f"{file.path}:{node.lineno}", [f"calls {', '.join(calls)}"]))
    return findings


def _rules(file: SourceFile, operator: str, kind: str) -> Iterator[Finding]:
    pattern = re.compile(rf"(?:torch\.ops\.)?aten\.{re.escape(operator)}(\.\w+)?")
    subpackage, own_name = _in_subpackage(operator)
    is_namesake = kind == "reference" and (subpackage or "_refs") in re.split(r"[/.]", file.path)
    for name, node in _definitions(file) if own_name in file.text else ():
        decorators = node.decorator_list if isinstance(node, ast.FunctionDef) else ()
        is_decorated = any(pattern.fullmatch(text) for each in decorators for text in _attributes(each))
        if is_decorated or (is_namesake and name == own_name):
            yield Finding(kind, name, f"{file.path}:{node.lineno}")
