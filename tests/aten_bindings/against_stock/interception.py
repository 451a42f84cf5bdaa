"""Notes what a binding passes on, to the dispatcher or to `__torch_function__`, and answers without a kernel."""

from typing import Any, NamedTuple

import torch
from signatures import tensor
from torch.overrides import TorchFunctionMode, resolve_name
from torch.utils._python_dispatch import TorchDispatchMode

# The most results that an operator has, with room for the lists among them.
_RESULTS = 16
_FIRST_RESULT = 500


class OperatorCall(NamedTuple):
    operator: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


class Operators(TorchDispatchMode):
    """Under `torch.inference_mode`, it sees even a composite operator just as the binding called it."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[OperatorCall] = []
        # These are made now, so that making them is not counted as part of the call.
        self._results = [tensor(_FIRST_RESULT + index) for index in range(_RESULTS)]

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Skipping it would import it.

    def __torch_dispatch__(self, operator: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        self.calls.append(OperatorCall(operator, args, kwargs or {}))
        schema = operator._schema
        given = dict(zip((argument.name for argument in schema.arguments), args, strict=False)) | (kwargs or {})
        written = [
            given[argument.name] for argument in schema.arguments if argument.is_write and argument.name in given
        ]
        results = []
        for index, result in enumerate(schema.returns):
            if result.alias_info and result.alias_info.is_write:
                results.append(written[index])
            else:
                results.append(self._result(str(result.real_type), index))
        if len(results) > 1:
            return tuple(results)
        return results[0] if results else None

    def _result(self, kind: str, index: int) -> Any:
        if kind == "Tensor":
            return self._results.pop()
        if kind == "List[Tensor]":
            return [self._results.pop(), self._results.pop()]
        numbers = {"int": index + 7, "SymInt": index + 7, "float": index + 0.5, "number": 2.5, "List[int]": [7, 8]}
        others = {"bool": True, "SymBool": True, "ScalarType": torch.int16, "QScheme": torch.per_channel_affine}
        return (numbers | others)[kind]


def _override(function: Any, types: Any, args: Any, kwargs: Any) -> str:
    """The name is looked up by the function's identity."""
    with torch._C.DisableTorchFunction():
        return f"{resolve_name(function)} {function.__name__} {types} {summary(args)} {summary(kwargs)}"


class Subclass(torch.Tensor):
    """Every function returns a description of how it was called."""

    @classmethod
    def __torch_function__(cls, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> str:
        return _override(function, types, args, kwargs)


class Functions(TorchFunctionMode):
    """Every function returns a description of how it was called."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> str:
        return _override(function, types, args, kwargs)


def summary(value: Any) -> str:
    """Describes a value without calling a binding, and without a tensor's elements."""
    if isinstance(value, torch.Tensor):
        shape = "nested" if value.is_nested else list(value.shape)
        return f"{type(value).__name__}{shape} {value.dtype}{' with grad' if value.requires_grad else ''}"
    if isinstance(value, list | tuple):
        return f"{type(value).__name__}({', '.join(map(summary, value))})"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{name}: {summary(item)}' for name, item in value.items())}}}"
    if isinstance(value, torch.Generator):
        return f"generator {value.initial_seed()}"
    if isinstance(value, torch.UntypedStorage | torch.TypedStorage):
        return f"storage of {value.nbytes()}"
    if type(value) is object:
        return "object"
    return repr(value)
