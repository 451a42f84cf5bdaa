"""Finds what a backend's C++ lacks or cannot declare, so that the fault names the YAML entry and not a symbol."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from torchgen_lib.backend.model import Backend, BackendKernel
from torchgen_lib.backend.outputs.declarations import member_signature
from torchgen_lib.cpp.conventions import backend_signature, native_signature
from torchgen_lib.emit import kernels as kernel_declarations
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.versions import LIBRARY_VERSION
from torchgen_lib.support.cpp_lexer import COMMENT_OR_LITERAL, tokens
from torchgen_lib.support.diagnostics import Diagnostic, Location
from torchgen_lib.support.source_text import read_source

_PARAMETERS = r"\(((?:[^(){};]|\([^(){};]*\))*)\)"
_BODY = r"(?:noexcept\s*)?(?:->[\w\s:<>,&*]+)?(?:try\s*)?\{"
_DEFINITION = re.compile(rf"\b(?:(\w+)\s*::\s*)?(\w+)\s*{_PARAMETERS}\s*{_BODY}")
_STRUCTURED = re.compile(r"\bTORCH_IMPL_FUNC\s*\(\s*(\w+)\s*\)|\bstructured_(\w+)\s*::\s*impl\b")
_SHAPE_FUNCTION = re.compile(rf"\b(compute_shape_\w+)\s*{_PARAMETERS}")
_UNIMPORTANT = re.compile(r"\b(?:at|c10|std|torch)\s*::|::|\s+")


def _code(path: str) -> str:
    return COMMENT_OR_LITERAL.sub(" ", read_source(path))


def name_clashes(backend: Backend) -> Iterator[Diagnostic]:
    """Kernels that C++ could not tell apart."""
    firsts: dict[tuple[object, ...], tuple[BackendKernel, str]] = {}
    for kernel in sorted(backend.kernels, key=lambda kernel: kernel.place):
        _, f, metadata, group = kernel.registration[:4]
        if metadata is None or (group and f is not group.out):
            continue
        if kernel.in_class and metadata.kernel == backend.class_name:
            yield Diagnostic(kernel.place, f"this kernel has the name of its class, {metadata.kernel}", "rename that")
        sig = (backend_signature if kernel.in_class else native_signature)(f, metadata.supports_symint)
        # A structured kernel is a class that derives from one operator's.
        types, result = (None, str(f.func.name)) if group else (sig.types, sig.returns)
        first, its_result = firsts.setdefault((*metadata[:2], types), (kernel, result))
        if its_result != result:
            names = f"'{f.func.name}' and '{first.registration.function.func.name}'"
            why = "is structured" if group else "has one type of result"
            message = f"{names} cannot share the kernel {metadata.kernel}, which {why}"
            yield Diagnostic(kernel.place, message, f"the first is at {first.place}")


def missing_kernels(
    backend: Backend, paths: Sequence[str], generated: Collection[NativeFunction]
) -> Iterator[Diagnostic]:
    """Overloads are counted, since only a compiler can tell them apart."""
    code = "\n".join(map(_code, paths))
    found = Counter((scope == backend.class_name, name) for scope, name, _ in _DEFINITION.findall(code))
    structured = {first or second for first, second in _STRUCTURED.findall(code)}
    wanted: dict[tuple[bool, str], dict[str, BackendKernel]] = {}
    for kernel in (kernel for kernel in backend.kernels if not kernel.from_aten):
        _, f, metadata, group = kernel.registration[:4]
        if metadata and f not in generated and not (group and (f is not group.out or metadata.kernel in structured)):
            wanted.setdefault((kernel.in_class, metadata.kernel), {})[_declaration(kernel)] = kernel
    for (in_class, name), overloads in wanted.items():
        count = found[in_class, name]
        if count < len(overloads):
            qualified = f"{backend.class_name}::{name}" if in_class else name
            what = f"only {count} of the {len(overloads)} overloads of {qualified}" if count else f"no {qualified}"
            message = f"{' and '.join(paths)} {'has' if len(paths) == 1 else 'have'} {what}"
            yield Diagnostic(next(iter(overloads.values())).place, message, "define " + "\n  ".join(overloads))


def _declaration(kernel: BackendKernel) -> str:
    if kernel.in_class:
        return member_signature(kernel)
    return kernel_declarations.declaration(kernel.registration, LIBRARY_VERSION, with_defaults=False)


def missing_shape_functions(needed: Mapping[str, Location], paths: Sequence[str]) -> Iterator[Diagnostic]:
    """`needed` has each declaration with the entry that needs it. A missing one belongs in the first file."""
    path = paths[0]
    declared = set(_shape_signatures("\n".join(map(_code, paths))))
    for declaration, place in needed.items():
        for signature in set(_shape_signatures(declaration)) - declared:
            yield Diagnostic(place, f"{path} does not declare this operator's {signature[0]}", f"add: {declaration}")


def _shape_signatures(code: str) -> Iterator[tuple[str, str]]:
    """Without the parameters' names, and however the types are qualified."""
    for name, parameters in _SHAPE_FUNCTION.findall(code):
        yield name, _UNIMPORTANT.sub("", " ".join(_without_names(parameters)))


def _without_names(parameters: str) -> Iterator[str]:
    """Yields the tokens. A name is a parameter's last word, if a type stands before it."""
    words = [",", *(token.text for token in tokens(parameters)), ","]
    depth = 0
    for before, word, after in zip(words, words[1:], words[2:], strict=False):
        depth += (word == "<") - (word == ">")
        if not (word.isidentifier() and depth == 0 and after == "," and before not in (",", "::")):
            yield word
