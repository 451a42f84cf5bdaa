"""Adds to a report what a source tree has of the operator."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from torchgen_lib.explain.cpp_index import CppIndex
from torchgen_lib.explain.cpp_source import CppSources
from torchgen_lib.explain.python_source import python_findings
from torchgen_lib.explain.report import Finding, Report
from torchgen_lib.explain.source_tree import SourceTree
from torchgen_lib.model.operator import NativeFunction

_WRITTEN_BY_HAND = ("direct", "composite", "structured", "structured delegate")
_META_MACROS = ("TORCH_META_FUNC", "TORCH_PRECOMPUTE_META_FUNC")


def with_sources(
    report: Report, functions: Sequence[NativeFunction], folder: str, operators: Collection[str]
) -> Report:
    tree = SourceTree(folder)
    sources = CppSources(CppIndex(tree), operators)
    cpp, missing = list(_shared_findings(sources, functions)), []
    for (qualified, is_structured), keys in _kernels(report).items():
        name = qualified.rpartition("::")[2]
        found = (
            sources.written_with("kernel", ["TORCH_IMPL_FUNC"], name) if is_structured else sources.kernels(qualified)
        )
        cpp += [finding._replace(keys=list(keys)) for finding in found]
        missing += [] if found else [name]
    python = python_findings(tree, functions[0].func.name.plain_name, any("method" in f.variants for f in functions))
    return report._replace(python=python, cpp=cpp, not_found=missing)


def _kernels(report: Report) -> dict[tuple[str, bool], dict[str, None]]:
    """The keys of each kernel that somebody wrote, by its name and whether it is structured."""
    found: dict[tuple[str, bool], dict[str, None]] = {}
    for key, name, why in (kernel for overload in report.overloads for kernel in overload.kernels):
        if name and why in _WRITTEN_BY_HAND:
            found.setdefault((name, why.startswith("structured")), {})[key] = None
    return found


def _shared_findings(sources: CppSources, functions: Sequence[NativeFunction]) -> Iterator[Finding]:
    for f in (f for f in dict.fromkeys(functions) if f.structured_delegate and not f.func.name.inplace):
        name, overload = f.func.name[:2]
        macros = [macro + "2" * bool(overload) for macro in _META_MACROS]
        yield from sources.written_with("meta function", macros, *filter(None, (name, overload)))
    for name in dict.fromkeys(loop.name for f in functions for loop in f.ufunc_inner_loop):
        yield from sources.ufuncs(name)
