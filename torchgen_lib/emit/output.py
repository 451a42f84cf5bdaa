"""How every product makes its files: a planner lists tasks, and `render` turns each task into text.

An *output* is a kind of file. It is one function with one of the two decorators below. A *task* is one file of that
kind, with all that its text depends on:

    @writes_text()
    def names_file(task: Task[Sequence[NativeFunction]]) -> str:
        return "".join(f"{f.func.name}\\n" for f in task.content)

    render([Task("names.txt", names_file, functions)])
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from torchgen_lib.model.versions import SUPPORTED_VERSIONS
from torchgen_lib.support.code_template import CodeTemplate
from torchgen_lib.support.diagnostics import Diagnostic, InputError
from torchgen_lib.support.file_manager import generated_comment
from torchgen_lib.support.own_templates import own_template
from torchgen_lib.support.parallel import in_batches, parallel_map

Content = TypeVar("Content")

_HEADERS_IN_A_BATCH = 200

Placeholders = Mapping[str, object]
"""The value of each `${placeholder}` in a template."""


@dataclass(frozen=True, eq=False)
class TextOutput(Generic[Content]):
    """A kind of file whose function returns the whole text."""

    emit: Callable[[Task[Content]], str]
    reads: frozenset[str]


@dataclass(frozen=True, eq=False)
class TemplateOutput(Generic[Content]):
    """A kind of file that is one of PyTorch's templates, filled with what its function returns."""

    emit: Callable[[Task[Content]], Placeholders]
    reads: frozenset[str]
    template: str


@dataclass(slots=True)
class Task(Generic[Content]):
    """One file to generate. Its text depends on nothing but these fields."""

    path: str
    """The file's path under the output folder."""
    output: TextOutput[Content] | TemplateOutput[Content]
    content: Content
    """What the file is about, in the type that its output takes."""
    includes: Sequence[str] = ()
    """The headers that the file includes. Under the build rules, its compile gets only these generated headers."""
    root_name: str = ""
    """The root name that a per-operator header is for: `add` for `ops/add.h`. It is empty for any other file."""


AnyTask = Task[Any]


@dataclass(frozen=True)
class Plan:
    """What a product's planner returns. If the input has an error, the planner raises `InputError` instead."""

    tasks: Sequence[AnyTask]
    warnings: Sequence[Diagnostic] = ()


def writes_text(reads: Collection[str] = ()) -> Callable[[Callable[[Task[Content]], str]], TextOutput[Content]]:
    """Declares an output whose function returns the file's text.

    `reads` matters for the products that the build rules cut into slices, ATen and libraries. It lists the fields of
    `NativeFunction` that the function reads besides `namespace` and `func`. See `emit/slices.py`.
    """
    return lambda emit: TextOutput(emit, frozenset(reads))


def fills_template(
    template: str, reads: Collection[str] = ()
) -> Callable[[Callable[[Task[Content]], Placeholders]], TemplateOutput[Content]]:
    """Declares an output that fills one of PyTorch's templates. `reads` is as for `writes_text`."""
    return lambda emit: TemplateOutput(emit, frozenset(reads), template)


def fill_own_template(name: str, /, **placeholders: object) -> str:
    """Returns a whole file from a template in the project's `templates/`, for a `writes_text` output."""
    comment = generated_comment(os.path.basename(name))
    return own_template(name).substitute(placeholders, generated_comment=comment)


def render(tasks: Iterable[AnyTask], template_dir: str = "") -> dict[str, str]:
    """Returns the text of each task's file, by its path. `template_dir` has PyTorch's templates, if any are needed."""
    templates: dict[str, CodeTemplate] = {}
    files = {}
    for task in tasks:
        output = task.output
        if isinstance(output, TextOutput):
            files[task.path] = output.emit(task)
            continue
        if output.template not in templates:
            templates[output.template] = CodeTemplate.from_file(os.path.join(template_dir, output.template))
        placeholders = output.emit(task)
        try:
            comment = generated_comment(output.template)
            files[task.path] = templates[output.template].substitute(placeholders, generated_comment=comment)
        except InputError as error:
            # A placeholder that we do not know most likely comes from another version of PyTorch.
            raise InputError(*(fault._replace(help=SUPPORTED_VERSIONS) for fault in error.diagnostics)) from None
    return files


def render_in_parallel(tasks: Sequence[AnyTask], template_dir: str = "") -> dict[str, str]:
    """Returns what `render` does, and uses several cores. That pays for thousands of operators."""
    # The large files go first, each alone. The small per-operator headers then keep every core busy to the end.
    batches = in_batches([task for task in tasks if not task.root_name], 1)
    batches += in_batches([task for task in tasks if task.root_name], _HEADERS_IN_A_BATCH)
    files: dict[str, str] = {}
    try:
        for rendered in parallel_map(lambda batch: render(batch, template_dir), batches):
            files.update(rendered)
    except InputError:
        return render(tasks, template_dir)  # Of several faulty templates, this reports the first task's.
    return {task.path: files[task.path] for task in tasks}
