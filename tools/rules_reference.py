"""Writes docs/rules-reference.md from the rules. Run it as `python -m tools.rules_reference`.

A macro's section is its docstring, which is Markdown with links that start from docs/. The table of attributes comes
from the `attributes.bzl` beside the macro, and goes before the docstring's first heading. `${NAME}` in a docstring
stands for the entry NAME of that file's `DOC_VALUES`.
"""

from __future__ import annotations

import ast
import inspect
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import starlark

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/rules-reference.md"

PUBLIC_FILES = ("defs.bzl", "generate.bzl", "repositories.bzl")

# The page follows this order of the folders in rules/private.
_FOLDERS = ("library", "backend", "executorch", "aten", "selection", "repositories")

_INTRODUCTION = """\
<!-- Generated from the docstrings in rules/private. To update it, run: .venv/bin/python -m tools.rules_reference -->

# Reference of the rules

This page lists every macro and attribute. [The set-up guide](rules.md) shows how to add the rules to a Bazel workspace,
and [Buck2](buck2.md) has the same macros.

| Macro | What it does | Load it from `@rules_torchgen//rules` |
|---|---|---|
{index}

`generate.bzl` loads no C++ rules. Every macro for a `BUILD` file also takes `visibility`, `tags`, `testonly`,
`compatible_with` and `target_compatible_with`, and passes them on to its targets. The column `select()` says whether an
attribute is configurable; the other attributes are read before analysis.
"""


@dataclass(frozen=True)
class Attribute:
    """Holds what `required` or `optional` of rules/private/attributes.bzl declared."""

    doc: str
    default: object
    is_required: bool
    configurable: bool


@dataclass(frozen=True)
class Macro:
    """Holds all that the page says of one macro."""

    name: str
    file: Path
    """The file that defines the macro."""
    public_files: list[str]
    """The files from which a user can load it."""
    doc: str
    attributes: dict[str, Attribute]


def resolve_label(label: str, loading_file: Path) -> Path:
    """Returns the file that a `load` statement in `loading_file` names."""
    package, _, name = label.partition(":")
    if not package:
        return loading_file.parent / name
    return ROOT / package.removeprefix("//") / name


def loaded_names(file: Path) -> dict[str, tuple[Path, str]]:
    """Maps each name that a .bzl file loads from this repository to the file and the name from which it comes."""
    names = {}
    for load in starlark.parse(str(file), file.read_text(), starlark.Dialect.extended()).loads():
        if not load.module_id.startswith("@"):
            for local_name, name in load.symbols.items():
                names[local_name] = (resolve_label(load.module_id, file), name)
    return names


def exported_macros(public_file: Path) -> dict[str, Path]:
    """Maps each macro that a public .bzl file offers to the file that defines it."""
    loaded = loaded_names(public_file)
    macros = {}
    for statement in ast.parse(public_file.read_text()).body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Name(id=local_name)):
                macros[name] = loaded[local_name][0]
    return macros


def evaluate(file: Path) -> starlark.Module:
    """Runs a .bzl file that uses nothing of Bazel's, and returns its globals."""
    return evaluate_text(file.read_text(), file)


def evaluate_text(text: str, file: Path) -> starlark.Module:
    """Runs Starlark code as if it were in this file, and returns its globals."""
    module = starlark.Module()
    starlark.eval(
        module,
        starlark.parse(str(file), text, starlark.Dialect.extended()),
        starlark.Globals.extended_by([starlark.LibraryExtension.StructType]),
        starlark.FileLoader(lambda label: evaluate(resolve_label(label, file)).freeze()),
    )
    return module


def read_macros() -> list[Macro]:
    """Returns every public macro, in the order of the page."""
    exports = {name: exported_macros(ROOT / "rules" / name) for name in PUBLIC_FILES}
    files: dict[str, Path] = {}
    for exported in exports.values():
        files |= exported

    macros = []
    for name, file in files.items():
        public_files = [public_file for public_file in PUBLIC_FILES if name in exports[public_file]]
        macros.append(_read_macro(name, file, public_files))
    return sorted(macros, key=lambda macro: (_FOLDERS.index(macro.file.parent.name), macro.name))


def _read_macro(name: str, file: Path, public_files: list[str]) -> Macro:
    declarations = evaluate(file.with_name("attributes.bzl"))
    signature: Any = declarations[name.upper()]
    doc_values: Any = declarations["DOC_VALUES"]
    doc = re.sub(r"\$\{(\w+)\}", lambda match: doc_values[match[1]], _docstring(name, file))
    attributes = {key: Attribute(**fields) for key, fields in signature["attributes"].items()}
    return Macro(name, file, public_files, doc, attributes)


def _docstring(name: str, file: Path) -> str:
    """Returns a macro's docstring, or a rule's `doc`. Starlark's syntax is also Python's."""
    for statement in ast.parse(file.read_text()).body:
        match statement:
            case ast.FunctionDef() if statement.name == name:
                if doc := ast.get_docstring(statement):
                    return doc
            case ast.Assign(targets=[ast.Name(id=target)], value=ast.Call(keywords=keywords)) if target == name:
                arguments = {keyword.arg: keyword.value for keyword in keywords}
                return inspect.cleandoc(ast.literal_eval(arguments["doc"]))
    raise LookupError(f"{file} has no docstring for {name}")


def render_page() -> str:
    """Returns the text of the whole page."""
    macros = read_macros()
    introduction = _INTRODUCTION.format(index="\n".join(_index_row(macro) for macro in macros))
    return "\n".join([introduction, *(_section(macro) for macro in macros)])


def _index_row(macro: Macro) -> str:
    summary = macro.doc.partition("\n")[0]
    files = " or ".join(f"`:{name}`" for name in macro.public_files)
    return f"| [`{macro.name}`](#{macro.name}) | {summary} | {files} |"


def _section(macro: Macro) -> str:
    opening, heading_mark, rest = macro.doc.partition("\n### ")
    lines = [f"## `{macro.name}`", "", opening.strip(), ""]
    lines += ["| Attribute | Default | `select()` | Meaning |", "|---|---|---|---|"]
    lines += [_attribute_row(name, attribute) for name, attribute in macro.attributes.items()]
    if heading_mark:
        lines.append(heading_mark + rest.strip())
    return "\n".join(lines) + "\n"


def _attribute_row(name: str, attribute: Attribute) -> str:
    default = "required" if attribute.is_required else f"`{_starlark_literal(attribute.default)}`"
    configurable = "yes" if attribute.configurable else "no"
    doc_on_one_line = " ".join(attribute.doc.split())
    return f"| `{name}` | {default} | {configurable} | {doc_on_one_line} |"


def _starlark_literal(value: object) -> str:
    if value is None or isinstance(value, bool):
        return repr(value)
    return json.dumps(value)


if __name__ == "__main__":
    PAGE.write_text(render_page())
