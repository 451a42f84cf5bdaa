"""Finds an operator in PyTorch's Python: its modules, its functional wrappers, and its decompositions."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterator

from torchgen_lib.explain.report import Finding
from torchgen_lib.explain.source_tree import SourceFile, SourceTree

_BRIDGES = r"_VF|torch\._C\._\w+|torch\.ops\.\w+|torch"
_RULES = {
    "_decomp": "decomposition",
    "_inductor/decomposition.py": "decomposition",
    "_refs": "reference",
    "_meta_registrations.py": "meta kernel",
}
_Definition = ast.FunctionDef | ast.ClassDef | ast.Assign


def python_findings(tree: SourceTree, name: str) -> list[Finding]:
    package = tree.first_of("torch")
    bridge = re.compile(rf"(?<![\w.])(?:{_BRIDGES})\.{re.escape(name)}_?\b(?!\.[A-Z]\w*\.)")
    wrappers = [
        f
        for file in tree.files(os.path.join(package, "nn/functional.py"), (".py",))
        for f in _users(file, bridge, "functional")
    ]
    # The wrapper of this name, if there is one, is what a module would call. The others merely use the operator.
    own = [wrapper for wrapper in wrappers if wrapper.name.rstrip("_") == name.rstrip("_")] or wrappers
    calls = re.compile("|".join([bridge.pattern, *(rf"\bF\.{wrapper.name}\b" for wrapper in own)]))
    modules = [
        f for file in tree.files(os.path.join(package, "nn/modules"), (".py",)) for f in _users(file, calls, "module")
    ]
    rules = [
        finding
        for path, kind in _RULES.items()
        for file in tree.files(os.path.join(package, path), (".py",))
        for finding in _rules(file, name, kind)
    ]
    return [*modules, *own, *rules]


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


def _users(file: SourceFile, pattern: re.Pattern[str], kind: str) -> Iterator[Finding]:
    for name, node in _definitions(file) if pattern.search(file.text) else ():
        calls = sorted({text for text in _attributes(node) if pattern.fullmatch(text)})
        if calls and isinstance(node, ast.ClassDef) == (kind == "module"):
            yield Finding(kind, name, f"{file.path}:{node.lineno}", [f"calls {', '.join(calls)}"])


def _rules(file: SourceFile, operator: str, kind: str) -> Iterator[Finding]:
    pattern = re.compile(rf"(?:torch\.ops\.)?aten\.{re.escape(operator)}(\.\w+)?")
    for name, node in _definitions(file) if operator in file.text else ():
        if isinstance(node, ast.FunctionDef):
            decorated = any(pattern.fullmatch(text) for each in node.decorator_list for text in _attributes(each))
            if decorated or (kind == "reference" and name == operator):
                yield Finding(kind, name, f"{file.path}:{node.lineno}")
