"""Adds to a report where a source tree has the operator's C++ and Python."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from torchgen_lib.explain.cpp_index import CppIndex
from torchgen_lib.explain.cpp_source import CppSources
from torchgen_lib.explain.python_source import python_findings
from torchgen_lib.explain.report import Finding, Report
from torchgen_lib.explain.source_tree import SourceTree
from torchgen_lib.model.operator import NativeFunction

# The values of `Kernel.why` for the kernels that have a source, because they are not generated.
_STRUCTURED = ("structured", "structured delegate")
_WRITTEN_BY_HAND = ("direct", "composite", *_STRUCTURED)


class _WrittenKernel(NamedTuple):
    qualified_name: str
    is_structured: bool


def with_sources(
    report: Report, functions: Sequence[NativeFunction], folder: str, operators: Collection[str]
) -> Report:
    """Returns the report with what `folder` has of these overloads. A call of one of `operators` gets a note."""
    tree = SourceTree(folder)
    sources = CppSources(CppIndex(tree), operators)
    cpp = _meta_functions(sources, functions) + _ufuncs(sources, functions)
    not_found = []
    for kernel, keys in _keys_by_kernel(report).items():
        name = kernel.qualified_name.rpartition("::")[2]
        if kernel.is_structured:
            found = sources.written_with("kernel", ["TORCH_IMPL_FUNC"], name)
        else:
            found = sources.kernels(kernel.qualified_name)
        cpp += [finding._replace(keys=keys) for finding in found]
        if not found:
            not_found.append(name)
    is_method = any("method" in f.variants for f in functions)
    python = python_findings(tree, functions[0].func.name.plain_name, is_method)
    return report._replace(python=python, cpp=cpp, not_found=not_found)


def _keys_by_kernel(report: Report) -> dict[_WrittenKernel, list[str]]:
    """Returns the dispatch keys of each kernel that is written by hand."""
    keys_by_kernel: dict[_WrittenKernel, list[str]] = {}
    for overload in report.overloads:
        for kernel in overload.kernels:
            if not kernel.name or kernel.why not in _WRITTEN_BY_HAND:
                continue
            keys = keys_by_kernel.setdefault(_WrittenKernel(kernel.name, kernel.why in _STRUCTURED), [])
            if kernel.key not in keys:
                keys.append(kernel.key)
    return keys_by_kernel


def _meta_functions(sources: CppSources, functions: Sequence[NativeFunction]) -> list[Finding]:
    """Returns the meta function of each structured operator. It has the name of the functional form."""
    findings = []
    for f in dict.fromkeys(functions):
        name = f.func.name
        if not f.structured_delegate or name.inplace:
            continue
        if name.overload_name:
            macros = ["TORCH_META_FUNC2", "TORCH_PRECOMPUTE_META_FUNC2"]
            findings += sources.written_with("meta function", macros, name.name, name.overload_name)
        else:
            macros = ["TORCH_META_FUNC", "TORCH_PRECOMPUTE_META_FUNC"]
            findings += sources.written_with("meta function", macros, name.name)
    return findings


def _ufuncs(sources: CppSources, functions: Sequence[NativeFunction]) -> list[Finding]:
    """Returns the scalar functions that `ufunc_inner_loop` names."""
    names = []
    for f in functions:
        names += [loop.name for loop in f.ufunc_inner_loop]
    findings = []
    for name in dict.fromkeys(names):
        findings += sources.ufuncs(name)
    return findings
