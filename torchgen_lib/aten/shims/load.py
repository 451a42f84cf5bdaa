"""Reads `torchgen/aoti/fallback_ops.py`, which lists the operators that have shims. The file is parsed, and never run.

inductor_fallback_ops = {
    "aten.abs.default": {},
    "aten.mm.dtype_out": {"since": "TORCH_VERSION_2_11_0", "v2": {"new_args": ["alpha"]}},
}
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from torchgen_lib.aten.shims.model import ListedOperator, Revision, ShimLists
from torchgen_lib.support.diagnostics import Diagnostic, InputError, Location, collecting, did_you_mean
from torchgen_lib.support.source_text import read_source

_LISTS = ("inductor_fallback_ops", "aten_shimified_ops")
_OPERATOR = re.compile(r"\w+\.\w+\.\w+", re.A)
_RELEASE = re.compile(r"TORCH_VERSION_\d+_\d+_\d+", re.A)
_LATER_REVISION = re.compile(r"v([2-9]|[1-9]\d{1,3})", re.A)
_REVISION_KEYS = ("new_args", "since")
_AS_DATA = "this file is read as data, and is not run"


def load_shim_lists(path: str) -> ShimLists:
    """Returns the file's lists. Raises `InputError` with every fault."""
    return _Reader(path).read()


class _Reader:
    def __init__(self, path: str) -> None:
        self._path = path
        self._text = read_source(path).encode(errors="replace").decode()
        self._lines = self._text.split("\n")

    def read(self) -> ShimLists:
        values = self._assigned_values(self._parse())
        faults: list[Diagnostic] = []
        lists: list[list[ListedOperator]] = []
        for name in _LISTS:
            operators = []
            with collecting(faults):
                if name not in values:
                    raise InputError(Diagnostic(Location(self._path, 0), f"this file does not define `{name}`"))
                for operator, key, value in self._items(values[name]):
                    with collecting(faults):
                        operators.append(self._operator(operator, key, value))
            lists.append(operators)
        if faults:
            raise InputError(*faults)
        return ShimLists(*lists)

    def _parse(self) -> ast.Module:
        try:
            return ast.parse(self._text)
        except SyntaxError as error:
            place = Location(self._path, error.lineno or 0, error.offset or 1, (error.text or "").rstrip("\n"))
            raise InputError(Diagnostic(place, f"this is not Python: {error.msg}")) from None
        except (ValueError, RecursionError, MemoryError):  # A NUL character, or brackets that are nested too deeply.
            raise InputError(Diagnostic(Location(self._path, 0), "this file cannot be parsed as Python")) from None

    def _assigned_values(self, module: ast.Module) -> dict[str, ast.expr]:
        """Returns what is assigned to each list. Any other use of a list is refused, since it might change the list."""
        values: dict[str, ast.expr] = {}
        for statement in module.body:
            match statement:
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                ) if name in _LISTS and name not in values:
                    values[name] = value
                    continue
            for node in ast.walk(statement):
                if isinstance(node, ast.Name) and node.id in _LISTS:
                    raise self._fault(node, f"`{node.id}` must be assigned once, and not be used again", _AS_DATA)
        return values

    def _operator(self, name: str, key: ast.expr, settings: ast.expr) -> ListedOperator:
        if not _OPERATOR.fullmatch(name):
            raise self._fault(key, f"'{name}' is not an overload's name, such as aten.abs.default")
        since = None
        revisions = []
        for setting, setting_key, value in self._items(settings):
            if setting == "since":
                since = self._release(value)
            elif _LATER_REVISION.fullmatch(setting):
                revisions.append(self._revision(int(setting.removeprefix("v")), value))
            else:
                raise self._fault(setting_key, f"unknown key '{setting}'", "expected since, or v2, v3 and so on")
        revisions.append(Revision(1, {}, since))
        revisions.sort(key=lambda revision: revision.number, reverse=True)
        return ListedOperator(name, revisions, self._place(key))

    def _revision(self, number: int, settings: ast.expr) -> Revision:
        new_arguments = {}
        since = None
        for setting, key, value in self._items(settings):
            if setting not in _REVISION_KEYS:
                help = did_you_mean(setting, _REVISION_KEYS) or f"expected {' or '.join(_REVISION_KEYS)}"
                raise self._fault(key, f"unknown key '{setting}'", help)
            if setting == "since":
                since = self._release(value)
            elif isinstance(value, ast.List):
                new_arguments = {self._string(item): self._place(item) for item in value.elts}
            else:
                raise self._fault(value, "expected a list of the arguments' names")
        return Revision(number, new_arguments, since)

    def _release(self, node: ast.expr) -> str:
        macro = self._string(node)
        if not _RELEASE.fullmatch(macro):
            raise self._fault(node, f"'{macro}' is not a release's macro, such as TORCH_VERSION_2_13_0")
        return macro

    def _items(self, node: ast.expr) -> Iterator[tuple[str, ast.expr, ast.expr]]:
        """Yields each key of a dictionary as text, then as a node, and then its value."""
        if not isinstance(node, ast.Dict):
            raise self._fault(node, "expected a dictionary in braces", _AS_DATA)
        seen = set()
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                raise self._fault(value, "`**` cannot be used here", _AS_DATA)
            text = self._string(key)
            if text in seen:
                raise self._fault(key, f"'{text}' is listed twice")
            seen.add(text)
            yield text, key, value

    def _string(self, node: ast.expr) -> str:
        if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
            raise self._fault(node, "expected a string in quotes", _AS_DATA)
        return node.value

    def _place(self, node: ast.expr) -> Location:
        line = self._lines[node.lineno - 1]
        before = line.encode()[: node.col_offset].decode()  # `ast` counts bytes.
        return Location(self._path, node.lineno, len(before) + 1, line)

    def _fault(self, node: ast.expr, message: str, help: str | None = None) -> InputError:
        return InputError(Diagnostic(self._place(node), message, help))
