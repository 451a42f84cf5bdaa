"""`<shard>_autograd.cpp`: the derivative formulas. They have a source of their own, so that an edit compiles little."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from torchgen_lib.cpp.types import headers_for
from torchgen_lib.emit import reads
from torchgen_lib.emit.output import Task, writes_text
from torchgen_lib.emit.text import in_namespace, paragraphs
from torchgen_lib.library.autograd import formulas
from torchgen_lib.library.autograd.plain_formulas import rival_headers
from torchgen_lib.library.file_text import empty_source_text, source_text
from torchgen_lib.model.derivative import DifferentiabilityInfo

_PLAIN_HEADER = "torchgen_lib/detail/plain_formulas.h"
_FULL_HEADER = "torchgen_lib/detail/any_formulas.h"

_ALLOW_NO_DECLARATIONS = """\
// The source that calls these functions declares them itself.
#pragma GCC diagnostic ignored "-Wmissing-declarations"
#ifdef __clang__
#pragma clang diagnostic ignored "-Wmissing-prototypes"
#endif"""


class FormulasSource(NamedTuple):
    """The entries of one shard that have formulas."""

    infos: Sequence[DifferentiabilityInfo]
    are_plain: bool
    """True if the formulas need little more of PyTorch than the class `Tensor`."""


@writes_text(reads.CPP_TYPES)
def autograd_source(task: Task[FormulasSource]) -> str:
    """Returns the source that defines a function for each formula."""
    infos = task.content.infos
    definitions = paragraphs([formulas.definitions(info) for info in infos])
    if not definitions:
        return empty_source_text()
    namespace = infos[0].function.namespace
    names_in_scope = [
        formulas.ALIAS,
        # The alias keeps the library's name from meaning one of ATen's namespaces, such as `sparse`.
        f"namespace {namespace} = ::{namespace};",
        "using namespace at;",
        "using namespace torchgen_lib::formulas;",
    ]
    code = in_namespace(f"{namespace}::{formulas.NAMESPACE}", paragraphs(["\n".join(names_in_scope), definitions]))
    if task.content.are_plain:
        body = paragraphs([_rivals(infos), _ALLOW_NO_DECLARATIONS, code])
        return source_text([_PLAIN_HEADER], task.includes, body)
    headers = [_FULL_HEADER, *headers_for(info.function for info in infos)]
    return source_text(headers, task.includes, paragraphs([_ALLOW_NO_DECLARATIONS, code]))


def _rivals(infos: Sequence[DifferentiabilityInfo]) -> str:
    """Returns the lines that include ATen's functions if one has the name of a function that a formula calls."""
    tests = " || \\\n    ".join(f"__has_include(<{header}>)" for header in rival_headers(infos))
    if not tests:
        return ""
    return f"""\
// A call without a namespace may also mean ATen's function of that name.
#if {tests}
#include <{_FULL_HEADER}>
#endif"""
