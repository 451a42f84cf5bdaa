"""Cuts ATen's plan into slices, which a build system generates and compiles one by one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence

from torchgen_lib.aten.layout import CORE_HEADERS, HEADERS, TAG_ENUM, Layout, is_header
from torchgen_lib.aten.outputs import functions, native_functions
from torchgen_lib.emit.includes import INCLUDE_PREFIX, operator_header
from torchgen_lib.emit.output import AnyTask, Task, TemplateOutput, writes_text
from torchgen_lib.emit.slices import Slice
from torchgen_lib.support.code_template import CodeTemplate
from torchgen_lib.support.sharding import shard_name, split_into_shards

# ATen's templates include hand-written headers, which in turn include the headers of these operators.
_ALWAYS_INCLUDED = ("empty", "scalar_tensor")
# `ATen/core/enum_tag.h` is hand-written, and forwards to this.
_TAG_ENUM_INCLUDE = "torch/headeronly/core/enum_tag.h"
_INCLUDE = re.compile(r'^#include [<"](.+?)[>"]', re.M)
# The build rules always define AT_PER_OPERATOR_HEADERS, so this branch of a template is never compiled.
_WITHOUT_PER_OPERATOR_HEADERS = re.compile(r"^#ifndef AT_PER_OPERATOR_HEADERS$.*?(?:^#e|\Z)", re.M | re.S)


class GeneratedHeaders:
    """The headers among ATen's tasks. Here, as in a slice, a header has the path by which it is included."""

    def __init__(self, tasks: Iterable[AnyTask]) -> None:
        self.all: dict[str, AnyTask] = {}
        for task in tasks:
            if is_header(task.path):
                path = _include_path(task.path)
                self.all[path] = Task(path, task.output, task.content, task.includes, task.root_name)
        core_includes = [_include_path(path) for path in CORE_HEADERS]
        core_includes += [operator_header(root) for root in _ALWAYS_INCLUDED]
        self.core = _headers_read_by(core_includes, self.all)
        """The headers that every compile gets."""

    def beyond_core(self, includes: Iterable[str]) -> list[AnyTask]:
        """Returns the headers that a source with these includes needs in its own header set."""
        return [task for path, task in _headers_read_by(includes, self.all).items() if path not in self.core]


@writes_text()
def finished_header(task: Task[str]) -> str:
    """Puts into a header set a header that is not ATen's, and whose text is rendered already."""
    return task.content


def includes_in(text: str) -> list[str]:
    """Returns the headers that a C++ file or a template includes, under the build rules."""
    return _INCLUDE.findall(_WITHOUT_PER_OPERATOR_HEADERS.sub("", text))


def cut_into_slices(tasks: Sequence[AnyTask], layout: Layout, template_dir: str) -> dict[str, Slice]:
    """Returns the slices by name."""
    headers = GeneratedHeaders(tasks)
    others = [task for path, task in headers.all.items() if path not in headers.core]
    slices = {
        "core_headers": Slice(None, list(headers.core.values())),
        "umbrella_headers": Slice(None, [task for task in others if not task.root_name]),
        **_operator_header_slices([task for task in others if task.root_name], layout.count(HEADERS)),
        # The rules always declare this source. In a version that has it, the loop below replaces the empty slice.
        "NativeAotStubs": Slice(None, ()),
    }
    for task in tasks:
        if not is_header(task.path):
            name = os.path.splitext(os.path.basename(task.path))[0]
            slices[name] = Slice(task, headers.beyond_core(_includes_of_source(task, template_dir)))
    return slices


def _operator_header_slices(headers: Iterable[AnyTask], count: int) -> dict[str, Slice]:
    """Returns the slices of the public headers under `ops/`.

    The `<op>_native.h` headers get slices of their own, because only they name kernels. So renaming a kernel does not
    recompile `Functions.cpp`, which needs only the other headers.
    """
    slices = {}
    for number, shard in enumerate(split_into_shards(headers, lambda task: task.root_name, count)):
        native = [task for task in shard if task.output is native_functions.header_of_root]
        others = [task for task in shard if task.output is not native_functions.header_of_root]
        slices[shard_name(HEADERS, number)] = Slice(None, others)
        slices[shard_name(f"native_{HEADERS}", number)] = Slice(None, native)
    return slices


def _includes_of_source(source: AnyTask, template_dir: str) -> list[str]:
    """Returns the headers that a source needs in its own header set."""
    if source.output is functions.source:
        # `Functions.cpp` includes an umbrella header, so the rules compile it against the public header sets.
        return []
    includes = list(source.includes)
    if isinstance(source.output, TemplateOutput):
        includes += includes_in(CodeTemplate.from_file(os.path.join(template_dir, source.output.template)).pattern)
    return includes


def _include_path(path: str) -> str:
    if path == TAG_ENUM:
        return _TAG_ENUM_INCLUDE
    return INCLUDE_PREFIX + path


def _headers_read_by(includes: Iterable[str], headers: Mapping[str, AnyTask]) -> dict[str, AnyTask]:
    """Returns the generated headers that these includes read, directly or through each other."""
    found: dict[str, AnyTask] = {}
    pending = list(includes)
    while pending:
        path = pending.pop()
        if path in headers and path not in found:
            found[path] = headers[path]
            pending += headers[path].includes
    return dict(sorted(found.items()))
