"""Finds the operators that `torch.compile` has to call outside its graph, as tracing would fail or go wrong."""

from __future__ import annotations

import keyword

from torchgen_lib.library.model import cannot_be_functionalized, is_only_an_effect
from torchgen_lib.model.dispatch import META
from torchgen_lib.model.operator import NativeFunction
from torchgen_lib.model.schema import FunctionSchema
from torchgen_lib.model.types import TENSOR, TUPLE, Type

# The parameters of the call in which PyTorch wraps an operator that has side effects.
_PARAMETERS_OF_WITH_EFFECTS = ("self", "token", "op")


def breaks_the_graph(f: NativeFunction) -> bool:
    """True if `torch.compile` must call the operator eagerly."""
    func = f.func
    if any(keyword.iskeyword(a.schema_name) for a in func.keyword_only + func.out):
        return True  # A graph is Python code, in which `from=x` is a syntax error.
    if not f.decomposes and _fails_in_a_graph(f):
        return True
    if META in f.dispatch_keys and not f.results and _has_no_known_device(func):
        return True
    # A Meta kernel cannot know a value that depends on the data, and an operator with no arguments reads some state.
    if META in f.dispatch_keys or not func.arguments:
        return not all(_is_traceable(r.type) for r in func.returns)
    return False


def _fails_in_a_graph(f: NativeFunction) -> bool:
    """True if PyTorch could not functionalize the call, or could not record it."""
    func = f.func
    if cannot_be_functionalized(f) or _has_untraceable_aliases(func):
        return True
    if not all(_is_traceable(a.type) for a in func.mutations):
        return True  # The functional form returns the whole of a written argument.
    if any(a.type.base == "Stream" and not a.type.is_optional for a in func.arguments):
        return True
    if is_only_an_effect(f):
        # Hidden tensors need a Functionalize kernel, which PyTorch refuses for an operator with side effects.
        return bool(func.hidden_tensors) or any(a.schema_name in _PARAMETERS_OF_WITH_EFFECTS for a in func.keyword_only)
    return False


def _has_no_known_device(func: FunctionSchema) -> bool:
    """True if the operator returns tensors, but has neither a tensor argument nor a `device`.

    Only a fake kernel in Python could tell PyTorch on which device the results are.
    """
    if not any(r.type.holds_tensors for r in func.returns) or any("Tensor" in a.type.text for a in func.arguments):
        return False
    return func.device_argument is None or func.device_argument.schema_name != "device"


def _has_untraceable_aliases(func: FunctionSchema) -> bool:
    """True if a result is marked as written, unless every result is a written argument of the type Tensor.

    While it traces, PyTorch replaces each marked result by its argument, and fails on any other kind of result.
    """
    if not any(r.is_write or "!" in r.spelled_type for r in func.returns):
        return False
    return bool(func.new_results) or any(r.type != TENSOR for r in func.returns)


def _is_traceable(type: Type) -> bool:
    if type.base == "Dict":
        return False  # Its keys may depend on the data.
    if type.base == TUPLE:
        return all(map(_is_traceable, type.parts))
    return type.base in ("Tensor", "SymInt", "SymBool", "None")
