"""The module's functions skip `torch.ops` for plain arguments, and nothing but their speed shows it."""

import sys
import threading
import weakref

import numpy
import pytest
import torch
from package import _ops as myops
from torch.library import Library
from torch.overrides import TorchFunctionMode
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

ops = torch.ops._C
X = torch.arange(4.0)


class Watched(torch.Tensor):
    @classmethod
    def __torch_function__(cls, function, types, args=(), kwargs=None):
        return function, len(args), kwargs or {}


def outcome(function, *args, **kwargs):
    """Returns the call's result, or the type and text of its error."""
    try:
        return repr(function(*args, **kwargs))
    except Exception as error:
        return type(error), str(error)


def reaches_torch_ops(function, *args, **kwargs):
    called = set()
    sys.setprofile(lambda frame, event, _: called.add(frame.f_code))
    try:
        function(*args, **kwargs)
    finally:
        sys.setprofile(None)
    return torch._ops.OpOverload.__call__.__code__ in called


def test_only_unusual_arguments_go_through_torch_ops():
    assert not reaches_torch_ops(myops.shift, X, 2)
    assert not reaches_torch_ops(myops.shift, X, out=torch.empty(4))
    assert not reaches_torch_ops(myops.smooth, torch.nn.Parameter(X))
    assert not reaches_torch_ops(myops.bump_both, [X.clone()], None, X)
    assert not reaches_torch_ops(myops.describe, X, X.shape * 2, "c", 1j, dtype=torch.cfloat, flip=True)
    assert reaches_torch_ops(myops.shift, X, numpy.float64(2))
    assert reaches_torch_ops(myops.pick, {"a": X}, ("a", 2.0))


VALUES = [
    *(None, True, 2, 2**63, 0.5, 1j, "ab", torch.int32, torch.device("cpu"), numpy.int64(2), torch.tensor(2)),
    *([], [1, 2], (2, 1), torch.Size([1, 2]), [1, True], [1, 2.0], [1, 2**63], [1, torch.tensor(2)], [[1], 2], [X]),
]


@pytest.mark.parametrize("name", ["x", "size", "mode", "fill", "dtype", "flip"])
def test_any_value_gives_the_result_or_the_error_of_torch_ops(name):
    for value in VALUES:
        arguments = {"x": X, "size": 2, "mode": "m", "fill": 1, "dtype": None, "flip": False} | {name: value}
        *positional, dtype, flip = arguments.values()
        expected = outcome(ops.describe.default, *positional, dtype=dtype, flip=flip)
        assert outcome(myops.describe, *positional, dtype=dtype, flip=flip) == expected, value


@pytest.mark.parametrize(
    "how", ["", "check", "type", "missing", "out_of_range", "invalid_argument", "bad_alloc", "number"]
)
def test_a_kernels_exception_is_that_of_torch_ops(how):
    assert outcome(myops.fail, X, how) == outcome(ops.fail.default, X, how)
    assert outcome(torch.vmap(myops.fail, (0, None)), X, how) == outcome(
        torch.vmap(ops.fail.default, (0, None)), X, how
    )


def test_a_python_kernels_exception_is_the_same_object():
    error = KeyError("mine")

    def kernel(x):
        raise error

    library = Library("_C", "FRAGMENT")
    try:
        library.impl("plain", kernel, "AutogradCPU")
        with pytest.raises(KeyError) as caught:
            myops.plain(X)
    finally:
        library._destroy()
    assert caught.value is error


def test_torch_function_sees_the_overload_wherever_the_subclass_is():
    watched = X.as_subclass(Watched)
    assert myops.shift(watched) == (ops.shift.default, 2, {})
    assert myops.shift(X, out=watched)[:2] == (ops.shift.out, 2)
    assert myops.bump_both([X, watched], None, X) == (ops.bump_both.default, 3, {})
    assert myops.bump_both([X], watched, X) == (ops.bump_both.default, 3, {})
    assert myops.describe(watched, flip=True) == (ops.describe.default, 4, {"dtype": None, "flip": True})


def test_modes_see_the_operator_and_nothing_else():
    seen, shorter = [], X[:3]

    def record(self, function, types, args=(), kwargs=None):
        seen.append(function)
        return function(*args, **kwargs or {})

    for mode, method in ((TorchFunctionMode, "__torch_function__"), (TorchDispatchMode, "__torch_dispatch__")):
        with type("Recording", (mode,), {method: record})():
            myops.plain(X)
            with pytest.raises(RuntimeError, match="size of tensor"):
                myops.bump(X, shorter)
    assert seen == [ops.plain.default, ops.bump.default] * 2


def test_no_reference_is_kept_or_lost():
    x, size, text = X.clone(), [1000, 1], "".join(["a", "b"])
    before = [sys.getrefcount(value) for value in (x, size, size[0], text)]
    for _ in range(50):
        result = weakref.ref(myops.describe(x, size, text, flip=False)[0])
        assert myops.shift_(x) is x
        assert myops.bump_both([x], x, x) is None
        outcome(myops.fail, x, text)
        outcome(myops.describe, x, size, size, flip=text)
    assert [sys.getrefcount(value) for value in (x, size, size[0], text)] == before
    assert result() is None


def test_threads_get_their_own_results_and_errors():
    outcomes = {}

    def work(how):
        outcomes[how] = {outcome(myops.fail, X, how) for _ in range(100)}

    threads = [threading.Thread(target=work, args=[how]) for how in ("", "type", "out_of_range")]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert outcomes == {"": {repr(X)}, "type": {(TypeError, "a type")}, "out_of_range": {(IndexError, "far")}}
    assert_close(myops.plain(X), 2 * X)
