"""Turns tasks into text."""

from __future__ import annotations

import os
from collections.abc import Iterable

from torchgen_lib.aten.header_outputs import HEADER_OUTPUTS
from torchgen_lib.aten.source_outputs import SOURCE_OUTPUTS
from torchgen_lib.emit.task import Output, Task
from torchgen_lib.library.library_outputs import LIBRARY_OUTPUTS
from torchgen_lib.model.versions import SUPPORTED_VERSIONS, TorchVersion
from torchgen_lib.support.code_template import CodeTemplate
from torchgen_lib.support.diagnostics import InputError
from torchgen_lib.support.file_manager import generated_comment
from torchgen_lib.support.own_templates import own_template

OUTPUTS = {**HEADER_OUTPUTS, **SOURCE_OUTPUTS, **LIBRARY_OUTPUTS}


def render(tasks: Iterable[Task], template_dir: str, version: TorchVersion) -> dict[str, str]:
    """The text of each task, by its path."""
    templates: dict[str, CodeTemplate] = {}
    files = {}
    for task in tasks:
        output = OUTPUTS[task.output]
        if task.output not in templates:
            templates[task.output] = template_of(output, template_dir)
        env = output.env(task, version)
        try:
            files[task.path] = templates[task.output].substitute(
                env, generated_comment=generated_comment(os.path.basename(output.template))
            )
        except InputError as error:
            raise InputError(*(d._replace(help=SUPPORTED_VERSIONS) for d in error.diagnostics)) from None
    return files


def template_of(output: Output, template_dir: str) -> CodeTemplate:
    if output.own_template:
        return own_template(output.template)
    return CodeTemplate.from_file(os.path.join(template_dir, output.template))
