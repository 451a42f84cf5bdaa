"""Turns tasks into text."""

from __future__ import annotations

import os
from collections.abc import Iterable

from torchgen_lib.plan.header_outputs import HEADER_OUTPUTS
from torchgen_lib.plan.source_outputs import SOURCE_OUTPUTS
from torchgen_lib.plan.task import Output, Task
from torchgen_lib.support.code_template import CodeTemplate
from torchgen_lib.support.file_manager import generated_comment
from torchgen_lib.support.own_templates import own_template

OUTPUTS = {**HEADER_OUTPUTS, **SOURCE_OUTPUTS}


def render(tasks: Iterable[Task], template_dir: str) -> dict[str, str]:
    """The text of each task, by its path."""
    templates: dict[str, CodeTemplate] = {}
    files = {}
    for task in tasks:
        output = OUTPUTS[task.output]
        if task.output not in templates:
            templates[task.output] = _template(output, template_dir)
        comment = generated_comment(output.template)
        files[task.path] = templates[task.output].substitute(output.env(task), generated_comment=comment)
    return files


def _template(output: Output, template_dir: str) -> CodeTemplate:
    if output.own_template:
        return own_template(output.template)
    return CodeTemplate.from_file(os.path.join(template_dir, output.template))
