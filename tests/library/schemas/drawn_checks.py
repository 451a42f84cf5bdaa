"""Each drawn operator gives what a Python operator with the same schema gives, or a transform refuses it by name."""

import contextlib
import keyword
import os
import random
import re

import myops
import pytest
import torch
from torch.utils._pytree import tree_map_only

from tests.library.schemas import drawn
from tests.library.schemas.drawn import compute, described, tensors_in
from tests.support.grammar import TENSOR, Result, facts, spelled

OPERATORS = drawn.operators(int(os.environ["SEED"]), int(os.environ["COUNT"]))
LIBRARY = torch.library.Library("python", "DEF")
RECEIVED = []
DISPATCHED = re.compile(r"Tensor\??(\[\d*\])?")
TRANSFORMS = r"(?i)vmap|batching rule|torch\.func|functionaliz|autograd|derivative|differentia|forward.mode|forward AD"


class Case:
    """One drawn operator, in the generated library and in Python."""

    def __init__(self, operator):
        self.operator = operator
        self.schema = torch._C.parse_schema(operator.schema)
        LIBRARY.define(operator.schema)
        LIBRARY.impl(operator.schema.partition("(")[0], self._kernel, "CPU")
        self.ours, self.pythons = (
            getattr(getattr(namespace, self.schema.name), self.schema.overload_name or "default")
            for namespace in (torch.ops.myops, torch.ops.python)
        )

    @torch.compiler.disable  # After a graph break, Dynamo would trace this stand-in for C++.
    def _kernel(self, /, *args, **kwargs):
        given = dict(zip([a.name for a in self.schema.arguments], args, strict=False)) | kwargs
        arguments = [given.get(a.name, a.default_value) for a in self.schema.arguments]
        if not any(tensor.is_meta or type(tensor) is not torch.Tensor for tensor in tensors_in(arguments)):
            RECEIVED.append(described(arguments))
        return compute(self.operator, arguments)

    def values(self, seed=0, shape=(3,)):
        rng, numbers = random.Random(seed), torch.Generator().manual_seed(seed)

        def new_tensor():
            return torch.randint(5, shape, generator=numbers).float()

        return [drawn.value_of(type, rng, new_tensor) for type in self.operator.arguments]

    def split(self, values):
        """Returns the positional and the keyword arguments. A value of `...` is left to its default."""
        args, kwargs = [], {}
        for position, (argument, value) in enumerate(zip(self.schema.arguments, values, strict=True)):
            if value is ...:
                continue
            if argument.kwarg_only or len(args) < position:
                kwargs[argument.name] = value
            else:
                args.append(value)
        return args, kwargs

    def call(self, values):
        args, kwargs = self.split(values)
        return self.ours(*args, **kwargs)

    def expected(self, values):
        args, kwargs = self.split(values)
        dispatches_on_tensors = any(DISPATCHED.fullmatch(spelled(type)) for type in self.operator.arguments)
        if dispatches_on_tensors and not tensors_in(values):
            pytest.skip("PyTorch has no tensor to choose a kernel by")
        try:
            return self.pythons.redispatch(torch._C.DispatchKeySet(torch._C.DispatchKey.CPU), *args, **kwargs)
        except RuntimeError as error:
            pytest.skip(f"PyTorch cannot pass these values: {error}")

    def outcome(self, call, seed=0):
        """Returns what the call gives, and its arguments afterwards."""
        values = self.values(seed)
        return described([call(values), values])

    @property
    def is_plain(self):
        """True if the operator has no annotation, and takes and returns its tensors one by one."""
        types = self.operator.arguments
        if any(type != TENSOR and type.holds_tensors for type in types):
            return False
        if any(part.alias_info for part in [*self.schema.arguments, *self.schema.returns]):
            return False
        return not re.search("Any|Dict", self.operator.schema) and set(self.operator.results) == {Result(TENSOR)}

    @contextlib.contextmanager
    def or_refused(self, *, even_if_plain=False):
        try:
            yield
        except RuntimeError as error:
            if self.is_plain and not even_if_plain:
                raise
            message = str(error)
            assert self.schema.name in message and re.search(TRANSFORMS, message), message
            assert "INTERNAL ASSERT" not in message


CASES = [Case(operator) for operator in OPERATORS]
each_case = pytest.mark.parametrize("case", CASES, ids=[case.operator.schema for case in CASES])


@each_case
def test_the_registered_schema_means_the_same(case):
    assert facts(case.ours._schema) == facts(case.schema)
    takes_generator = any("Generator" in str(a.type) for a in case.schema.arguments)
    assert (torch.Tag.nondeterministic_seeded in case.ours.tags) == takes_generator


@each_case
@pytest.mark.parametrize("seed", range(2))
def test_the_kernel_gets_and_gives_the_same(case, seed):
    assert case.outcome(case.expected, seed) == case.outcome(case.call, seed)
    assert RECEIVED[-2] == RECEIVED[-1]


@each_case
def test_the_modules_function_has_the_same_defaults(case):
    def without_defaults(values):
        return [... if a.has_default_value() else value for a, value in zip(case.schema.arguments, values, strict=True)]

    def through_module(values):
        args, kwargs = case.split(without_defaults(values))
        names = [a.name for a in case.schema.arguments]
        for name in [name for name in kwargs if keyword.iskeyword(name) or name == "_ops"]:
            kwargs[f"{name}__" if f"{name}_" in names else f"{name}_"] = kwargs.pop(name)
        return getattr(myops, case.schema.name)(*args, **kwargs)

    assert case.outcome(lambda values: case.expected(without_defaults(values))) == case.outcome(through_module)
    assert RECEIVED[-2] == RECEIVED[-1]


@each_case
def test_writes_are_counted_and_results_alias_as_declared(case):
    case.expected(case.values())
    values = case.values()
    results = case.call(values)
    for position, value in enumerate(values):
        assert all((tensor._version > 0) == (position in case.operator.written) for tensor in tensors_in(value))
    results = [results] if len(case.operator.results) == 1 else results or ()
    for declared, result in zip(case.operator.results, results, strict=True):
        if declared.source is not None and values[declared.source] is not None:
            storages = {tensor.untyped_storage().data_ptr() for tensor in tensors_in(values[declared.source])}
            assert all(tensor.untyped_storage().data_ptr() in storages for tensor in tensors_in(result))


@each_case
def test_no_gradient_is_lost_in_silence(case):
    """There are no formulas, so whatever depends on an input has to raise in backward."""
    expected = case.outcome(case.expected)
    for index in range(len(tensors_in(case.values()))):
        values = case.values()
        chosen = tensors_in(values)[index]
        leaf = chosen.clone().requires_grad_()
        values = tree_map_only(torch.Tensor, lambda t, c=chosen, leaf=leaf: leaf.clone() if t is c else t, values)
        with case.or_refused():
            results = case.call(values)
            assert described([results, values]) == expected
            for output in tensors_in([results, [values[position] for position in case.operator.written]]):
                assert output.requires_grad
                with pytest.raises(RuntimeError, match=re.escape(case.schema.name)):
                    output.sum().backward(retain_graph=True)


def over_tensors(case, call):
    """Returns a function from the tensors of the arguments to those of the results and of the arguments afterwards."""
    values = case.values()

    def function(*tensors):
        copies = iter([tensor.clone() for tensor in tensors])
        arguments = tree_map_only(torch.Tensor, lambda _: next(copies), values)
        return tensors_in([call(arguments), arguments])

    return function


@each_case
def test_functionalize(case):
    tensors = tensors_in(case.values())
    expected = over_tensors(case, case.expected)(*tensors)
    with case.or_refused():
        assert described(torch.func.functionalize(over_tensors(case, case.call))(*tensors)) == described(expected)


@each_case
@pytest.mark.filterwarnings("ignore:There is a performance drop")
def test_vmap(case):
    tensors = tensors_in(case.values(shape=(2, 3)))
    if not tensors:
        return
    rows = [over_tensors(case, case.expected)(*[tensor[row] for tensor in tensors]) for row in range(2)]
    with case.or_refused():
        batched = torch.vmap(over_tensors(case, case.call), randomness="different")(*tensors)
        assert described(batched) == described([torch.stack(pair) for pair in zip(*rows, strict=True)])


@each_case
def test_func_grad(case):
    tensors = tensors_in(case.values())
    if not tensors:
        return

    def gradients(call):
        def loss(tensors):
            return sum(output.sum() for output in over_tensors(case, call)(*tensors))

        return described(torch.func.grad(loss)(tensors))

    case.expected(case.values())
    with case.or_refused(even_if_plain=True):
        assert gradients(case.call) == gradients(lambda values: compute(case.operator, values))


@each_case
def test_func_jvp(case):
    tensors = tuple(tensors_in(case.values()))
    if not tensors:
        return

    def tangents(call):
        return described(torch.func.jvp(over_tensors(case, call), tensors, tensors))

    case.expected(case.values())
    with case.or_refused(even_if_plain=True):
        assert tangents(case.call) == tangents(lambda values: compute(case.operator, values))


@each_case
def test_meta_tensors(case):
    tensors = tensors_in(case.values())
    if not tensors:
        return
    expected = over_tensors(case, case.expected)(*tensors)
    found = over_tensors(case, case.call)(*[tensor.to("meta") for tensor in tensors])
    assert [(tensor.shape, tensor.is_meta) for tensor in found] == [(tensor.shape, True) for tensor in expected]


@each_case
@pytest.mark.filterwarnings("ignore:Dynamo does not know how to trace")
def test_compile(case):
    expected = case.outcome(case.expected)
    args, kwargs = case.split(values := case.values())
    op = case.ours
    torch._dynamo.reset()
    results = torch.compile(lambda args, kwargs: op(*args, **kwargs), backend="aot_eager")(args, kwargs)
    assert described([results, values]) == expected
