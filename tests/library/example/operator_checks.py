"""The checks for every operator. A test class inherits them, and gives an operator, a reference and samples."""

import itertools

import pytest
import torch
from torch.export import Dim
from torch.utils._pytree import tree_flatten, tree_leaves, tree_map, tree_unflatten

OPCHECK_TESTS = (
    "test_schema",
    "test_autograd_registration",
    "test_faketensor",
    "test_aot_dispatch_static",
    "test_aot_dispatch_dynamic",
)
# The first is what gets traced. No other size of a sample equals one of them, or tracing would tie the two together.
LENGTHS = (7, 11, 13)
TOLERANCES = {torch.bfloat16: 4e-2, torch.float16: 5e-3, torch.float32: 2e-5, torch.float64: 1e-10}


def build(sample, device, length=LENGTHS[0], only_dtype=None):
    """A sample is a function of a tensor factory and a length. Each call gives the same values in new tensors."""
    generator = torch.Generator().manual_seed(length)

    def new(*shape, dtype=torch.float32):
        values = torch.randn(shape, generator=generator, dtype=torch.float64)
        return (values if dtype.is_floating_point else 3 * values).to(device, only_dtype or dtype)

    return sample(new, length)


def tensors_in(tree):
    return [leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor)]


def of_tensors(function, arguments, chosen):
    """`function` as a function of just the `chosen` tensors among its arguments, which returns a tuple."""
    leaves, structure = tree_flatten(arguments)

    def call(*tensors):
        replacements = dict(zip(map(id, chosen), tensors, strict=True))
        result = function(*tree_unflatten([replacements.get(id(leaf), leaf) for leaf in leaves], structure))
        return tuple(tree_leaves(result))

    return call


def assert_close(actual, expected, arguments):
    """Compares shapes, dtypes and values, to the precision of the least precise argument."""
    tolerance = max(TOLERANCES.get(tensor.dtype, TOLERANCES[torch.float32]) for tensor in tensors_in(arguments))
    torch.testing.assert_close(actual, expected, rtol=tolerance, atol=tolerance, equal_nan=True)


def pattern_like(tensor):
    """Values that differ from element to element, and are the same on each call."""
    return torch.arange(tensor.numel(), device=tensor.device).cos().reshape(tensor.shape).to(tensor.dtype)


def loss(results):
    return sum((result * pattern_like(result)).sum() for result in tree_leaves(results))


class Module(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *arguments):
        return self.function(*arguments)


class ValueChecks:
    """For any form of an operator. Arguments are compared too, since the call may write them."""

    operator = None  # the overload in torch.ops
    samples = None  # functions for `build`, by name

    def call(self, *arguments):
        raise NotImplementedError

    def reference(self, *arguments):
        raise NotImplementedError

    def opcheck_arguments(self, arguments):
        return arguments, {}

    def assert_like_reference(self, function, sample, device, length=LENGTHS[0]):
        ours, theirs = build(sample, device, length), build(sample, device, length)
        assert_close((function(*ours), tensors_in(ours)), (self.reference(*theirs), tensors_in(theirs)), ours)

    def test_values(self, sample, device):
        self.assert_like_reference(self.call, sample, device)

    def test_opcheck(self, sample, device):
        arguments, keywords = self.opcheck_arguments(build(sample, device))
        results = torch.library.opcheck(self.operator, arguments, keywords, test_utils=OPCHECK_TESTS)
        assert results == dict.fromkeys(OPCHECK_TESTS, "SUCCESS")

    def test_compile(self, sample, device):
        compiled = torch.compile(self.call, backend="inductor", fullgraph=True, dynamic=True)
        self.assert_like_reference(compiled, sample, device)
        with torch.compiler.set_stance("fail_on_recompile"):
            for length in LENGTHS[1:]:
                self.assert_like_reference(compiled, sample, device, length)

    def test_export(self, sample, device):
        def dynamic(argument):
            if isinstance(argument, torch.Tensor):
                return [Dim.AUTO] * argument.dim()
            return Dim.AUTO if type(argument) is int else None

        arguments = tuple(build(sample, device))
        program = torch.export.export(Module(self.call), arguments, dynamic_shapes=(tree_map(dynamic, arguments),))
        assert self.operator in [node.target for node in program.graph.nodes]
        for module in program.module(), program.run_decompositions().module():
            for length in LENGTHS:
                self.assert_like_reference(module, sample, device, length)


class OutChecks(ValueChecks):
    """For an out= form. `out` is a sample's last argument."""

    def opcheck_arguments(self, arguments):
        return arguments[:-1], {"out": arguments[-1]}

    def test_non_contiguous_out(self, sample, device):
        """Not a sample, since torch.compile takes no such `out` for any operator."""

        def strided(new, length):
            *inputs, out = sample(new, length)
            return *inputs, new(*out.shape, 2, dtype=out.dtype)[..., 0]

        self.test_values(strided, device)
        self.test_opcheck(strided, device)


class OperatorChecks(ValueChecks):
    """Adds derivatives and vmap."""

    written = 0  # how many of the first arguments the operator writes
    constants = 0  # how many of the last arguments have no gradient

    def variables(self, arguments):
        tensors = tensors_in(arguments[: len(arguments) - self.constants])
        return tuple(tensor for tensor in tensors if tensor.is_floating_point())

    def pure(self, function):
        def call(*arguments):
            copies = [argument.clone() for argument in arguments[: self.written]]
            return function(*copies, *arguments[self.written :])

        return call

    def differentiable(self, function, arguments):
        variables = self.variables(arguments)
        return of_tensors(self.pure(function), arguments, variables), variables

    def gradients(self, function, arguments):
        variables = [variable.requires_grad_() for variable in self.variables(arguments)]
        results = function(*arguments)
        return results, torch.autograd.grad(loss(results), variables)

    def opcheck_arguments(self, arguments):
        for variable in self.variables(arguments):
            variable.requires_grad_()
        return self.pure(lambda *copies: copies)(*arguments), {}

    def test_gradients(self, sample, device):
        arguments = build(sample, device)
        ours, theirs = (self.gradients(self.pure(function), arguments) for function in (self.call, self.reference))
        assert_close(ours, theirs, arguments)

    def test_tangents(self, sample, device):
        def jvp(function):
            call, variables = self.differentiable(function, arguments)
            return torch.func.jvp(call, variables, tuple(map(pattern_like, variables)))

        arguments = build(sample, device)
        results, tangents = jvp(self.call)
        assert [tangent.dtype for tangent in tangents] == [result.dtype for result in results]
        expected = [tangent.to(result.dtype) for result, tangent in zip(*jvp(self.reference), strict=True)]
        assert_close(list(tangents), expected, arguments)

    def test_gradcheck(self, sample, device):
        call, variables = self.differentiable(self.call, build(sample, device, 3, torch.float64))
        variables = [variable.requires_grad_() for variable in variables]
        assert torch.autograd.gradcheck(call, variables, check_forward_ad=True)
        assert torch.autograd.gradgradcheck(call, variables, check_fwd_over_rev=True, fast_mode=True)

    def test_compiled_training(self, device):
        """One sample, since here Inductor compiles C++ of its own. opcheck traces the backward of the others."""
        sample = next(iter(vars(self.samples).values()))
        compiled = torch.compile(self.pure(self.call), backend="inductor", fullgraph=True, dynamic=True)
        for length in LENGTHS:
            arguments = build(sample, device, length)
            with torch.compiler.set_stance("default" if length == LENGTHS[0] else "fail_on_recompile"):
                ours = self.gradients(compiled, arguments)
            assert_close(ours, self.gradients(self.pure(self.reference), arguments), arguments)

    def assert_vmap_is_a_loop(self, transform, arguments):
        """Batches every subset of the tensors, along the first and the last dimension."""
        tensors = tensors_in(arguments)
        ours, theirs = (transform(of_tensors(self.pure(f), arguments, tensors)) for f in (self.call, self.reference))
        for dims in itertools.product((0, -1, None), repeat=len(tensors)):
            if None in dims[: self.written] or set(dims) == {None}:
                continue
            columns = [[x] * 3 if dim is None else [x, x - 1, -x] for x, dim in zip(tensors, dims, strict=True)]
            batches = [xs[0] if dim is None else torch.stack(xs, dim) for xs, dim in zip(columns, dims, strict=True)]
            expected = tree_map(lambda *results: torch.stack(results), *map(theirs, *columns))
            assert_close(torch.vmap(ours, dims)(*batches), expected, arguments)

    @pytest.mark.usefixtures("no_vmap_fallback")
    def test_vmap(self, sample, device):
        self.assert_vmap_is_a_loop(lambda function: function, build(sample, device))

    @pytest.mark.usefixtures("no_vmap_fallback")
    def test_vmap_of_grad(self, sample, device):
        arguments = build(sample, device)
        variables = set(map(id, self.variables(arguments)))
        argnums = tuple(index for index, tensor in enumerate(tensors_in(arguments)) if id(tensor) in variables)
        self.assert_vmap_is_a_loop(lambda f: torch.func.grad(lambda *xs: loss(f(*xs)), argnums), arguments)
