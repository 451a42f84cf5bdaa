"""Compares each operator of a built random library with plain PyTorch, and prints every difference.

python -m tests.library.differential.comparison BUILD_FOLDER SEED COUNT
"""

import importlib
import sys
import warnings
from random import Random

import torch
from torch._subclasses import FakeTensorMode
from torch.utils.checkpoint import checkpoint

from tests.library.differential.libraries import NAMESPACE, random_operators

# 69 elements are whole vectors and a rest, for every instruction set.
SHAPE = (23, 3)
LAYOUTS = {
    "contiguous": lambda new: new(SHAPE),
    "transposed": lambda new: new(SHAPE[::-1]).t(),
    "gapped": lambda new: new((SHAPE[0], 2 * SHAPE[1]))[:, ::2],
    "expanded": lambda new: new(SHAPE[1:]).expand(SHAPE),
}
BROADCAST_LAYOUTS = {"row": lambda new: new(SHAPE[1:]), "scalar": lambda new: new(())}


class Subject:
    """An operator and its reference, as functions from a flat tuple of tensors to another, which write nothing."""

    def __init__(self, op, module, random):
        self.op, self.module, self.random = op, module, random
        self.function = getattr(module, op.name)
        self.has_bias = random.random() < 0.5
        self.count = sum({"Tensor[]": 2, "Tensor?": self.has_bias}.get(type, 1) for type in op.tensors.values())
        names = ", ".join([*op.tensors, *op.numbers])
        self.plain = eval(f"lambda {names}: ({''.join(f'{result}, ' for result in op.results)})")
        self.numbers = list(op.values.values())
        self.types = list(op.tensors.values())

    def arguments(self, tensors):
        tensors, arguments = list(tensors), []
        for type in self.types:
            if type == "Tensor[]":
                arguments.append([tensors.pop(0), tensors.pop(0)])
            elif type == "Tensor?" and not self.has_bias:
                arguments.append(None)
            else:
                arguments.append(tensors.pop(0).clone() if "!" in type else tensors.pop(0))
        return arguments + self.numbers

    def ours(self, *tensors):
        arguments = self.arguments(tensors)
        returned = self.function(*arguments)
        written = [argument for argument, type in zip(arguments, self.types) if "!" in type]  # noqa: B905
        if returned is None:
            return tuple(written)
        return (*returned, *written) if isinstance(returned, tuple) else (returned, *written)

    def reference(self, *tensors):
        return self.plain(*self.arguments(tensors))

    def sample(self, dtype=None, mixes=False, requires_grad=False):
        dtype = dtype or self.random.choice(self.op.dtypes)
        tensors = []
        for index in range(self.count):
            varies = self.op.broadcasts and index > 0
            layouts = {**LAYOUTS, **BROADCAST_LAYOUTS} if varies else LAYOUTS
            own = getattr(torch, self.random.choice(self.op.dtypes) if varies and mixes else dtype)
            tensor = self.random.choice(list(layouts.values()))(lambda size, own=own: new_tensor(size, own))
            tensors.append(tensor.detach().requires_grad_(requires_grad and self.op.differentiable > 0))
        return tuple(tensors)


def new_tensor(size, dtype):
    if dtype.is_floating_point or dtype.is_complex:
        return torch.randn(size, dtype=dtype) / 2
    return torch.randint(-128, 128, size).to(dtype)


def same(actual, expected, tolerance=2e-4):
    torch.testing.assert_close(actual, expected, rtol=tolerance, atol=tolerance)


def weights_like(outputs):
    generator = torch.Generator().manual_seed(0)
    return [torch.randn(output.shape, dtype=output.dtype, generator=generator) for output in outputs]


def gradients(outputs, inputs, **options):
    return torch.autograd.grad(outputs, inputs, weights_like(outputs), materialize_grads=True, **options)


def raises_with_name(subject, call):
    try:
        call()
    except RuntimeError as error:
        assert subject.op.name in str(error), error
    else:
        raise AssertionError("no error")


def check_eager(subject):
    for _ in range(6):
        inputs = subject.sample(mixes=True)
        before = [tensor.clone() for tensor in inputs]
        results = subject.ours(*inputs)
        same(results, subject.reference(*inputs))
        with FakeTensorMode() as mode:
            fakes = subject.ours(*map(mode.from_tensor, inputs))
        assert [(t.shape, t.dtype, t.stride()) for t in fakes] == [(t.shape, t.dtype, t.stride()) for t in results]
        if not subject.op.decomposes:
            for result in results:
                result.zero_()
        same(list(inputs), before, tolerance=0)


def check_forms(subject):
    first, *others = subject.sample()
    (expected,) = subject.reference(first, *others) if subject.op.forms else (None,)
    if "out" in subject.op.forms:
        same(subject.function(*subject.arguments([first, *others]), out=expected.new_empty(0)), expected)
        if expected.shape == first.shape:
            target = first.clone()
            same(subject.function(*subject.arguments([target, *others]), out=target), expected)
    if "inplace" in subject.op.forms:
        inplace = getattr(subject.module, f"{subject.op.name}_")
        same(inplace(*subject.arguments([first.clone(), *others])), expected)
    if subject.op.written:
        # The last input is the first written tensor too.
        arguments = subject.arguments([first, *others])
        arguments[len(others)] = arguments[0]
        subject.function(*arguments)
        same(arguments[0], subject.reference(first, *others[:-1], first)[-len(subject.op.written)])


def check_reverse_mode(subject):
    count = subject.op.differentiable
    if not count:
        return
    inputs = subject.sample(mixes=True, requires_grad=True)
    found = []
    for function in (subject.ours, subject.reference):
        first = gradients(function(*inputs)[:count], inputs, create_graph=True)
        curved = sum((gradient.abs() ** 2).sum() for gradient in first) + sum(x.abs().sum() for x in inputs)
        found.append((first, gradients([curved], inputs)))
    same(*found, tolerance=2e-3)
    if subject.op.has_undefined_derivative:
        raises_with_name(subject, lambda: gradients(subject.ours(*inputs), inputs))


def check_forward_mode(subject):
    count = subject.op.differentiable
    if not count:
        return
    inputs = tuple(tensor.clone() for tensor in subject.sample(mixes=True))
    tangents = tuple(weights_like(inputs))
    ours, expected = (torch.func.jvp(f, inputs, tangents)[1] for f in (subject.ours, subject.reference))
    same(ours[:count], expected[:count])
    if subject.op.has_undefined_derivative:
        raises_with_name(subject, lambda: ours[-1] + 1)
    # Only the last input varies.
    ours, expected = (
        torch.func.jvp(lambda x, f=f: f(*inputs[:-1], x)[:count], inputs[-1:], tangents[-1:])[1]
        for f in (subject.ours, subject.reference)
    )
    same(ours, expected)


def check_vmap(subject):
    if not subject.op.batches:
        return
    inputs = subject.sample(mixes=True)
    dims = [subject.random.choice([None, 0, -1]) for _ in inputs]
    dims[subject.random.randrange(len(dims))] = 0
    batches = [
        x if dim is None else torch.stack([x, x // 2 if not subject.op.differentiable else x / 2], dim)
        for x, dim in zip(inputs, dims, strict=True)
    ]
    # A loop, since ATen's own batch rules promote some scalars differently.
    rows = [[x if dim is None else x.select(dim, row) for x, dim in zip(batches, dims, strict=True)] for row in (0, 1)]
    expected = tuple(map(torch.stack, zip(*(subject.reference(*row) for row in rows), strict=True)))
    if subject.op.decomposes:
        expected = torch.vmap(subject.reference, tuple(dims))(*batches)
    same(torch.vmap(subject.ours, tuple(dims))(*batches), expected)


def check_vmap_of_derivatives(subject):
    if not subject.op.batches or not subject.op.differentiable:
        return
    first, *others = (tensor.clone() for tensor in subject.sample())
    batch = torch.stack([first, first / 2])
    found = []
    for function in (subject.ours, subject.reference):

        def loss(x, function=function):
            return (function(x, *others)[0].abs() ** 2).sum()

        tangents = torch.vmap(lambda x, loss=loss: torch.func.jvp(loss, (x,), (x,))[1])(batch)
        found.append((torch.vmap(torch.func.grad(loss))(batch), tangents))
    same(*found, tolerance=2e-3)


def check_functionalize(subject):
    if subject.op.functionalizes:
        inputs = subject.sample()
        same(torch.func.functionalize(subject.ours)(*inputs), subject.reference(*inputs))


def check_autocast(subject):
    """Only an operator that decomposes is affected."""
    inputs = subject.sample(subject.op.dtypes[0])
    with torch.autocast("cpu", enabled=subject.op.decomposes):
        expected = subject.reference(*inputs)
    with torch.autocast("cpu"):
        same(subject.ours(*inputs), expected)
        with torch.inference_mode():
            same(subject.ours(*inputs), expected)
        same(torch.compile(subject.ours, backend="aot_eager", fullgraph=True)(*inputs), expected)


def check_export(subject):
    class Model(torch.nn.Module):
        def forward(self, tensors):
            return subject.ours(*tensors)

    inputs = subject.sample()
    shapes = tuple({0: torch.export.Dim.DYNAMIC} if x.dim() == 2 else None for x in inputs)
    program = torch.export.export(Model(), (inputs,), dynamic_shapes=(shapes,)).run_decompositions()
    shorter = tuple(x[:7] if x.dim() == 2 else x for x in inputs)
    same(program.module()(shorter), subject.reference(*shorter))


def check_random(subject):
    def twice(x):
        return subject.ours(x)[0] - subject.ours(x)[0]

    def recomputed(x):
        return checkpoint(lambda x: subject.ours(x)[0].sin(), x, use_reentrant=False)

    for compile in (lambda function: function, torch.compile):
        x = torch.ones(1000, requires_grad=True)
        assert 400 < compile(twice)(x).count_nonzero() < 600
        result = compile(recomputed)(x)
        same(torch.autograd.grad(result.sum(), x)[0] != 0, result != 0)


def check_inductor(subjects):
    """Many operators in one graph, which compiles much faster than a graph for each."""
    samples = [subject.sample(mixes=True, requires_grad=True) for subject in subjects]

    def run(functions, samples):
        # Inductor's own code reads each result, so that a wrong dtype or stride shows.
        return [[result + 1 for result in f(*inputs)] for f, inputs in zip(functions, samples)]  # noqa: B905

    compiled = torch.compile(run, fullgraph=True, dynamic=subjects[0].random.random() < 0.5)
    found = []
    for results in (compiled([s.ours for s in subjects], samples), run([s.reference for s in subjects], samples)):
        outputs = [x for s, own in zip(subjects, results, strict=True) for x in own[: s.op.differentiable]]
        inputs = [x for sample in samples for x in sample if x.requires_grad]
        found.append((results, gradients(outputs, inputs) if outputs else ()))
    same(*found, tolerance=1e-3)


CHECKS = (
    check_eager,
    check_forms,
    check_reverse_mode,
    check_forward_mode,
    check_vmap,
    check_vmap_of_derivatives,
    check_functionalize,
    check_autocast,
    check_export,
)


def difference(check, subject):
    torch.compiler.reset()
    try:
        check(subject)
    except Exception as error:
        return f"{check.__name__}: {type(error).__name__}: {str(error)[:600]}"
    return None


def differences(subjects):
    for subject in subjects:
        for check in (check_random,) if subject.op.is_random else CHECKS:
            if found := difference(check, subject):
                yield f"{subject.op.name}: {found}"
    deterministic = [subject for subject in subjects if not subject.op.is_random]
    if together := difference(check_inductor, deterministic):
        yield f"all in one graph: {together}"
        for subject in deterministic:
            if found := difference(check_inductor, [subject]):
                yield f"{subject.op.name}: {found}"


def main(folder, seed, count):
    warnings.simplefilter("ignore")
    sys.path.insert(0, folder)
    module = importlib.import_module(NAMESPACE)
    torch.manual_seed(seed)
    subjects = [Subject(op, module, Random(f"{seed} {op.name}")) for op in random_operators(seed, count)]
    total = 0
    for found in differences(subjects):
        print(found, flush=True)
        total += 1
    print(f"{len(subjects)} operators, {total} differences")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
