"""`ViewMetaClassesPythonBinding.cpp`: the Python classes of functionalization's view records, which can be pickled."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.emit.functionalize.view_meta import class_name
from torchgen_lib.emit.output import Placeholders, Task, fills_template
from torchgen_lib.model.operator import NativeFunction


@fills_template("ViewMetaClassesPythonBinding.cpp")
def view_metas_source(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    """Binds the class of each of these views."""
    classes = [f"at::functionalization::{class_name(f)}" for f in task.content]
    return {"view_meta_bindings": [f"create_binding_with_pickle<{name}>(functionalization);" for name in classes]}
