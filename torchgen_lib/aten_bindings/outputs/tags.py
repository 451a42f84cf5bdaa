"""`python_enum_tag.cpp`: the enum `torch.Tag`."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.emit.output import Placeholders, Task, fills_template


@fills_template("python_enum_tag.cpp")
def tags_source(task: Task[Sequence[str]]) -> Placeholders:
    """Gives the enum a value for each tag."""
    return {"enum_of_valid_tags": [f'.value("{tag}", at::Tag::{tag})' for tag in task.content]}
