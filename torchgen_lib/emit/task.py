"""A file to be generated, with all that its text depends on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from torchgen_lib.emit.text import Env
from torchgen_lib.model.versions import TorchVersion


class Task(NamedTuple):
    path: str
    """Under the output folder, which is `ATen/` to an `#include`."""
    output: str
    """The name of its `Output`."""
    items: Sequence[Any] = ()
    """Values of the model, of the kind that the output takes."""
    includes: Sequence[str] = ()
    """The headers that it includes, beyond its template's."""
    label: str = ""
    """The dispatch key or other name that the output is about."""


class Output(NamedTuple):
    """A kind of file."""

    template: str
    env: Callable[[Task, TorchVersion], Env]
    reads: frozenset[str] = frozenset()
    """The fields of `NativeFunction`, besides the namespace and the schema, on which the text depends.

    A slice has only these, so an edit of another field does not reach the file.
    """
    own_template: bool = False
    """Whether the template is this package's and not ATen's."""


# What decides an operator's C++ types.
TYPES = frozenset(("use_const_ref_for_mutable_tensors", "structured", "structured_delegate"))
DIRECT_API = TYPES | {"cpp_no_default_args"}
API = DIRECT_API | {"variants", "manual_cpp_binding"}
KERNELS = TYPES | {"precomputed", "structured_inherits"}
