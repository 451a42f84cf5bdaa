"""`python_return_types.cpp` and its header: the named tuples of `torch.return_types`."""

from __future__ import annotations

from collections.abc import Sequence

from torchgen_lib.aten_bindings.calls import named_tuple_getter
from torchgen_lib.aten_bindings.model import result_names
from torchgen_lib.emit.output import Placeholders, Task, fills_template
from torchgen_lib.emit.text import paragraphs
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.support.own_templates import own_template


@fills_template("python_return_types.h")
def return_types_header(task: Task[None]) -> Placeholders:
    """Declares no named tuple, because nearly every binding includes this header."""
    comment = (
        "// Each source declares the `get_*_structseq` that it calls, so that a new one recompiles no other source."
    )
    return {"py_return_types_declarations": comment}


@fills_template("python_return_types.cpp")
def return_types_source(task: Task[Sequence[NativeFunction]]) -> Placeholders:
    """Defines and registers the named tuple of each of these operators."""
    definitions = [own_template("aten_bindings/return_types.inc").pattern.rstrip()]
    registrations = []
    for f in task.content:
        name = f.func.kernel_name
        getter = named_tuple_getter(f)
        fields = ", ".join([f'"{field}"' for field in result_names(f)])
        definitions.append(f"""\
PyTypeObject* {getter}() {{
  static PyTypeObject* const type = new_named_tuple("torch.return_types.{name}", {{{fields}}});
  return type;
}}""")
        registrations.append(f'addReturnType(return_types_module, "{name}", generated::{getter}());')
    return {"py_return_types": paragraphs(definitions), "py_return_types_registrations": registrations}
