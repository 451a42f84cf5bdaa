"""TorchScript, the tracers and the compiler can follow the module's functions."""

import io
import os

import pytest
import torch
from package import _ops as myops
from package._ops import shift
from torch.testing import assert_close

BACKEND = os.environ.get("COMPILE_BACKEND", "aot_eager")
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
needs_torchscript = pytest.mark.skipif(not hasattr(torch.jit, "script"), reason="it is gone from torch 2.16")


def every_signature(x):
    out = torch.empty_like(x)
    myops.shift(x, 2.0, out=out)
    myops.bump(out, x)
    before = out * 2
    myops.bump_both([out], None, x)
    after = out * 2
    myops.shift_(out, by=0.25)
    return [
        out,
        after - before,
        shift(x),
        myops.weigh(x),
        myops.weigh(x, lambda_=3.0),
        myops.crop(x, ends=[3]),
        myops._set_up_(_torch_=x, _ops_=5),
        myops.times(x, 3),
        myops.times(x, x),
        myops.smooth(x=x),
    ]


def with_every_type(x):
    return myops.describe(x, flip=False), myops.describe(x, [1, 2], "c", 4, dtype=torch.int32, flip=True)


def saved_and_loaded(script):
    file = io.BytesIO()
    torch.jit.save(script, file)
    file.seek(0)
    return torch.jit.load(file)


@needs_torchscript
def test_script_calls_each_kind_of_signature():
    x = torch.arange(3.0)
    script = torch.jit.script(every_signature)
    for function in (script, saved_and_loaded(script)):
        for _ in range(3):  # The third run is optimised.
            assert_close(function(x), every_signature(x))


@needs_torchscript
def test_script_passes_each_type():
    x = torch.ones(1)
    for got, expected in zip(saved_and_loaded(torch.jit.script(with_every_type))(x), with_every_type(x), strict=True):
        assert_close(got[0], expected[0])
        assert got[1] == expected[1]


def with_containers(x):
    return myops.pick({"a": x}, ("a", 2.0)), myops.pick({"b": x}, ("b", 3.0), [x, x], torch.device("cpu"))


@needs_torchscript
def test_script_passes_containers():
    x = torch.ones(1)
    assert_close(saved_and_loaded(torch.jit.script(with_containers))(x), (x * 2, x * 5))


def with_effects(x):
    myops.note(x)
    return myops.noise(x) - myops.noise(x)


@needs_torchscript
@pytest.mark.parametrize("is_traced", [False, True])
def test_torchscript_keeps_effects_and_random_calls(is_traced):
    if is_traced:
        function = torch.jit.trace(with_effects, torch.ones(4), check_trace=False)
    else:
        function = torch.jit.script(with_effects)
    before = myops.notes()
    assert all(function(torch.ones(4)).any() for _ in range(3))
    assert myops.notes() == before + 3


class Layer(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.activation = myops.shift
        self.describe = myops.describe

    def forward(self, x):
        ones, _ = self.describe(x, 2, "", 1, dtype=torch.int8, flip=False)
        return self.activation(x), self.describe(x, flip=True)[0], ones


@needs_torchscript
def test_script_takes_a_function_itself_and_as_an_attribute():
    x = torch.ones(2)
    assert_close(torch.jit.script(myops.shift)(x, by=2.0), x + 2)
    assert_close(torch.jit.script(myops.crop)(x, ends=[2]), x[1:] * 2)
    expected = (x + 1, torch.full((3, 3), 0.5), torch.ones(2, 2, dtype=torch.int8))
    assert_close(saved_and_loaded(torch.jit.script(Layer()))(x), expected)
    with pytest.raises(RuntimeError, match="_C::times has overloads"):
        torch.jit.script(myops.times)


@pytest.mark.parametrize(
    "trace",
    [
        pytest.param(
            lambda f: saved_and_loaded(torch.jit.trace(f, torch.ones(3), strict=False)), marks=needs_torchscript
        ),
        torch.fx.symbolic_trace,
        torch.compile(backend="aot_eager", fullgraph=True),
    ],
    ids=["jit", "fx", "dynamo"],
)
def test_tracers(trace):
    x = torch.arange(3.0)
    assert_close(trace(every_signature)(x), every_signature(x))


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("notes", [myops.notes, torch.ops._C.notes], ids=["function", "packet"])
def test_a_call_that_stays_outside_the_graph_says_why(notes):
    def function(x):
        return x + notes()

    torch.compiler.reset()
    for _ in range(2):
        myops.note(torch.ones(1))
        assert torch.compile(function, backend="eager")(torch.zeros(())) == myops.notes()

    if notes is myops.notes and torch.__version__ >= "2.14":
        pytest.xfail("the compiler stops at `.default`, with a message of its own")
    torch.compiler.reset()
    with pytest.raises(torch._dynamo.exc.Unsupported, match=r"cannot follow the values or the aliases that _C\.notes"):
        torch.compile(function, backend="eager", fullgraph=True)(torch.zeros(()))


WRITES = {
    "argument": lambda a, b, step: myops.bump(a, step),
    "by keyword": lambda a, b, step: torch.ops._C.bump(total=a, step=step),
    "argument named mode": lambda a, b, step: myops.bump_by(a, step),
    "view": lambda a, b, step: myops.bump(a[1:], step[1:]),
    "in place": lambda a, b, step: myops.shift_(a),
    "out": lambda a, b, step: myops.shift(step, out=a),
    "list": lambda a, b, step: myops.bump_both([a, b], None, step),
    "optional": lambda a, b, step: myops.bump_both([a], b, step),
}


@pytest.mark.parametrize("is_local", [False, True], ids=["input", "local"])
@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_a_write_inside_a_nested_region(write, is_local):
    @torch.compiler.nested_compile_region
    def region(a, b, step):
        if is_local:
            a, b = a.clone(), b.clone()
        write(a, b, step)
        return a * b

    def model(a, b, step):
        return region(a, b, step) + region(a, b, step) + a

    def outcome(function):
        tensors = [torch.arange(3.0) + start for start in (1, 2, 3)]
        with torch.no_grad():
            return function(*tensors), tensors

    torch.compiler.reset()
    assert_close(outcome(torch.compile(model, backend=BACKEND, fullgraph=True)), outcome(model))


def test_a_write_inside_a_nested_region_that_is_trained():
    @torch.compiler.nested_compile_region
    def region(x):
        scale = torch.ones_like(x)
        myops.bump(scale, x.detach())
        return scale * x

    def gradient(convert):
        x = torch.arange(3.0, requires_grad=True)
        return torch.autograd.grad(convert(lambda x: region(region(x)) * x)(x).sum(), x)

    assert_close(gradient(torch.compile(backend=BACKEND, fullgraph=True)), gradient(lambda function: function))
