"""Adds to a report what a source tree has of the operator."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from torchgen_lib.explain.cpp_source import CppSources
from torchgen_lib.explain.python_source import python_findings
from torchgen_lib.explain.report import Finding, Kernel, Report
from torchgen_lib.explain.source_tree import SourceTree
from torchgen_lib.model.operator import NativeFunction

_WRITTEN_BY_HAND = ("direct", "composite", "structured", "structured delegate")


def with_sources(
    report: Report, functions: Sequence[NativeFunction], folder: str, operators: Collection[str]
) -> Report:
    tree = SourceTree(folder)
    found = _cpp_findings(CppSources(tree, operators), report, functions)
    unique = {finding.place: finding for finding in found}
    return report._replace(python=python_findings(tree, functions[0].func.name.plain_name), cpp=list(unique.values()))


def _cpp_findings(sources: CppSources, report: Report, functions: Sequence[NativeFunction]) -> Iterator[Finding]:
    for f in (f for f in functions if f.structured_delegate and not f.func.name.inplace):
        name, overload = f.func.name[:2]
        arguments = rf"2\s*\(\s*{name}\s*,\s*{overload}" if overload else rf"\s*\(\s*{name}"
        yield from sources.findings(
            "meta function", name, rf"(?P<name>TORCH_(?:PRECOMPUTE_)?META_FUNC){arguments}\s*\)\s*"
        )
    kernels: dict[str | None, Kernel] = {k.name: k for overload in report.overloads for k in overload.kernels}
    for qualified, kernel in kernels.items():
        name = (qualified or "").rpartition("::")[2]
        if name and kernel.why in _WRITTEN_BY_HAND:
            macro = rf"(?P<name>TORCH_IMPL_FUNC)\s*\(\s*{name}\s*\)\s*" if kernel.why.startswith("structured") else None
            yield from sources.findings("kernel", name, macro)
    for name in dict.fromkeys(loop.name for f in functions for loop in f.ufunc_inner_loop):
        in_namespace = r"\bnamespace\s[\w:]*\bufunc\b"
        yield from sources.findings("ufunc", name, in_headers=in_namespace)
