"""The body of a Python module's `_set_up`, which loads the library and prepares PyTorch for its operators.

Each part is a template in `templates/library/module/`, and may use what the parts before it define.
"""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterable, Sequence

from torchgen_lib.library.described.python import fake_kernels
from torchgen_lib.library.graph_breaks import breaks_the_graph
from torchgen_lib.library.model import is_only_an_effect
from torchgen_lib.library.stable import python as stable_parts
from torchgen_lib.library.stable.python import StableModule
from torchgen_lib.model.operator import RANDOM_TAG, NativeFunction
from torchgen_lib.support.own_templates import own_template


def set_up_parts(
    functions: Sequence[NativeFunction],
    with_renamed_parameters: Iterable[str],
    stable: StableModule | None = None,
    optional_libraries: Sequence[str] | None = None,
) -> str:
    """Returns the parts that these operators need."""
    listed = "None" if optional_libraries is None else f"[{list_items(optional_libraries)}]"
    load = _part("load", optional_libraries=listed)
    if not functions:
        return load  # The other parts call generated C++, and such a library has none.
    writing_lists = [f for f in functions if _writes_a_list(f)]
    needing_a_function = [*with_renamed_parameters, *(f.func.name.name for f in writing_lists)]
    script = _part("script", needing_a_function=list_items(needing_a_function))
    if stable:
        # Such a library cannot reach the dispatcher, so it has no direct calls.
        parts = [stable_parts.before_loading(stable), load, stable_parts.after_loading(stable), script]
    else:
        parts = [load, script, _part("direct_calls")]
    parts += [
        _part("once"),
        _part("after_import"),
        _part("fingerprint"),
        _part("compiler"),
        _part("registrations"),
    ]
    if fakes := fake_kernels(functions):
        parts.append(fakes + "\n")
    if stable:
        parts.append(stable_parts.without_glue(stable))
    if any(f.func.mutations for f in functions):
        parts.append(_part("regions"))
    names_by_part = {
        "written_lists": [f.qualified_name for f in writing_lists],
        "random": _random_operators(functions),
        "uncompiled": _untraceable_operators(functions),
        "effects": [f.qualified_name for f in functions if is_only_an_effect(f)],
    }
    for part, names in names_by_part.items():
        if names:
            parts.append(_part(part, names=list_items(names)))
    return "\n".join(parts)


def hidden_builtins(function_names: Iterable[str], code: str) -> str:
    """Returns a line that imports the builtins which the code may use and the module's functions hide, if any."""
    words = set(re.findall(r"\b\w+\b", code))
    hidden = [name for name in function_names if name in words and name in vars(builtins) and "__" not in name]
    if not hidden:
        return ""
    return f"from builtins import {', '.join(hidden)}  # The module has functions of these names."


def list_items(names: Iterable[str]) -> str:
    """Returns the items of a Python list that has each name once, such as `"a", "b"`."""
    return ", ".join(f'"{name}"' for name in dict.fromkeys(names))


def overload_attribute(f: NativeFunction) -> str:
    """Returns the overload's name in `torch.ops`, where an overload without a name is called `default`."""
    return f.func.name.overload_name or "default"


def _part(name: str, /, **placeholders: object) -> str:
    return own_template(f"library/module/{name}.py.in").substitute(placeholders)


def _writes_a_list(f: NativeFunction) -> bool:
    """True if the operator writes tensors that are inside an argument, such as the items of a list."""
    return any(a.type.text not in ("Tensor", "Tensor?") for a in f.func.mutations)


def _random_operators(functions: Iterable[NativeFunction]) -> list[str]:
    """Returns the names in `torch.ops` of the calls that a compiled graph may hold for a random operator."""
    names = []
    for f in functions:
        if RANDOM_TAG in f.tags:
            names.append(f"{f.namespace}.{f.func.name.name}")
            if f.func.mutations:
                names += ["higher_order.auto_functionalized", "higher_order.auto_functionalized_v2"]
    return names


def _untraceable_operators(functions: Iterable[NativeFunction]) -> list[str]:
    """Returns the names in `torch.ops` by which a program may call an operator whose values tracing would get wrong."""
    names = []
    for f in functions:
        if breaks_the_graph(f):
            operator = f"{f.namespace}.{f.func.name.name}"
            names += [operator, f"{operator}.{overload_attribute(f)}"]
    return names
