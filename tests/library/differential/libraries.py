"""Makes a random operator library from a seed: its files, and for each operator the same in plain PyTorch."""

import json
from dataclasses import dataclass, field
from random import Random

from tests.library.differential import expressions
from tests.library.differential.expressions import COMPLEX, REAL, random_expression, text

NAMESPACE = "dice"
_PARAMETERS = {
    "Tensor": "const Tensor&",
    "Tensor?": "const std::optional<Tensor>&",
    "Tensor[]": "at::TensorList",
    "Tensor(a!)": "Tensor&",
    "Tensor(b!)": "Tensor&",
    "Scalar": "const at::Scalar&",
    "float": "double",
    "int": "int64_t",
}
_NUMBERS = {"Scalar": 1.25, "float": -0.75, "int": 2}


@dataclass
class Operator:
    name: str
    tensors: dict
    """The schema type of each tensor argument."""
    numbers: dict
    results: list = field(default_factory=list)
    """Python for each result, and then for the new value of each written argument."""
    dtypes: tuple = ("float32", "float64")
    broadcasts: bool = False
    """Whether the inputs may differ in shape and dtype."""
    forms: tuple = ()
    differentiable: int = 1
    """How many results have a derivative."""
    has_tangents: bool = True
    has_undefined_derivative: bool = False
    """Whether there is a last result whose derivative the formulas leave out."""
    functionalizes: bool = True
    batches: bool = True
    decomposes: bool = False
    is_random: bool = False
    entries: list = field(default_factory=list)
    derivative: dict = field(default_factory=dict)
    kernels: str = ""
    header: str = ""

    @property
    def written(self):
        return [name for name, type in self.tensors.items() if "!" in type]

    @property
    def values(self):
        return {name: _NUMBERS[type] for name, type in self.numbers.items()}

    def schema(self, returns, suffix="", **types):
        arguments = {**self.tensors, **self.numbers, **types}
        return f"{self.name}{suffix}({', '.join(f'{type} {name}' for name, type in arguments.items())}) -> {returns}"

    def parameters(self):
        return ", ".join(f"{_PARAMETERS[type]} {name}" for name, type in {**self.tensors, **self.numbers}.items())

    def define(self, name, returns, body):
        self.kernels += f"{returns} {NAMESPACE}::native::{name}({self.parameters()}) {{ {body} }}\n"


def _start(random, name, tensors=None):
    names = ["self", "other", "third"][: random.randint(1, 3)]
    numbers = {name: random.choice(list(_NUMBERS)) for name in ["alpha", "beta"][: random.randint(0, 2)]}
    return Operator(name, tensors or dict.fromkeys(names, "Tensor"), numbers)


def _expression(random, op, kinds=REAL):
    return random_expression(random, list(op.tensors), list(op.numbers), kinds)


def _gradients(op, outputs):
    """From each output's expression and gradient."""
    shares = [share for expression, grad in outputs for share in expressions.gradients(expression, grad)]
    return {name: " + ".join(share for used, share in shares if used == name) for name in op.tensors}


def _differentiate_pointwise(random, op, expression):
    op.derivative = _gradients(op, [(expression, "grad")])
    op.derivative["result"] = random.choice(["auto_element_wise", expressions.tangent(expression)])


def _tuple(count):
    if count == 1:
        return "Tensor", "Tensor"
    return f"({', '.join(['Tensor'] * count)})", f"std::tuple<{', '.join(['Tensor'] * count)}>"


def ufunc(random, name):
    op = _start(random, name)
    expression = _expression(random, op)
    op.results, op.broadcasts, op.forms = [text(expression)], True, ("out", "inplace")
    loop = f"{name} (Float, Double)"
    op.entries = [{"func": op.schema("Tensor"), "ufunc_inner_loop": random.choice([loop, {"Generic": loop}])}]
    types = {"Tensor": "T", "Scalar": "T", "float": random.choice(["T", "double"]), "int": "int64_t"}
    parameters = ", ".join(f"{types[type]} {argument}" for argument, type in {**op.tensors, **op.numbers}.items())
    op.header = f"template <class T> T {name}({parameters}) {{ return {expressions.ufunc_text(expression)}; }}\n"
    _differentiate_pointwise(random, op, expression)
    return op


def integer_ufunc(random, name):
    op = Operator(name, {"self": "Tensor", "other": "Tensor"}, {}, differentiable=0, forms=("out", "inplace"))
    cpp, python = expressions.random_integer_expression(random, list(op.tensors))
    dtype, op.dtypes = random.choice([("Byte", ("uint8",)), ("Char", ("int8",)), ("Int, Long", ("int32", "int64"))])
    op.results = [f"(lambda self, other: {python})(self.long(), other.long()).to(self.dtype)"]
    op.entries = [{"func": op.schema("Tensor"), "ufunc_inner_loop": f"{name} ({dtype})"}]
    op.header = f"template <class T> T {name}(T self, T other) {{ return {cpp}; }}\n"
    return op


def pointwise_kernel(random, name):
    """Its dtype and strides need not be TensorIterator's."""
    op = _start(random, name)
    expression = _expression(random, op)
    op.broadcasts = True
    endings = [("", ""), (".contiguous()",) * 2, (".gt(0.1)",) * 2, (".to(at::kDouble)", ".double()")]
    cpp, python = random.choice(endings)
    op.results = [text(expression) + python]
    op.entries = [{"func": op.schema("Tensor"), "dispatch": {"CPU": name}, "tags": "pointwise"}]
    op.define(name, "Tensor", f"return {text(expression)}{cpp};")
    if "gt" in cpp:
        op.differentiable = 0
    else:
        _differentiate_pointwise(random, op, expression)
    if cpp == "":
        op.entries[0]["autogen"] = f"{name}_, {name}.out"
        op.forms = ("out", "inplace")
    return op


def complex_kernel(random, name):
    op = _start(random, name)
    expression = _expression(random, op, COMPLEX)
    if random.random() < 0.3:
        expression = expressions.Expression("abs", (expression,))
    op.dtypes, op.results = ("complex64", "complex128"), [text(expression)]
    op.entries = [{"func": op.schema("Tensor"), "dispatch": {"CPU": name}, "tags": "pointwise"}]
    op.define(name, "Tensor", f"return {text(expression)};")
    _differentiate_pointwise(random, op, expression)
    return op


def two_results(random, name):
    op = _start(random, name)
    first, second = _expression(random, op), _expression(random, op)
    op.results, op.broadcasts = [text(first), text(second)], True
    key = random.choice(["CPU", "CompositeExplicitAutograd"])
    schema_returns, cpp_returns = _tuple(2)
    op.entries = [{"func": op.schema(schema_returns), "dispatch": {key: name}, "tags": "pointwise"}]
    op.define(name, cpp_returns, f"return {{{text(first)}, {text(second)}}};")
    grads = random.choice([["grad"], ["grads[0]"], ["grad_result0"], ["grads[0]", "grad_result1"]])
    op.derivative = _gradients(op, list(zip((first, second), grads, strict=False)))
    for number, expression in enumerate([first, second][: len(grads)]):
        op.derivative[f"result{number}"] = expressions.tangent(expression)
    op.differentiable, op.has_undefined_derivative = len(grads), len(grads) == 1
    return op


def composite(random, name):
    """An expression and then a linear map, which autocast may or may not affect."""
    op = _start(random, name)
    expression = _expression(random, op)
    ending, transposed = random.choice(
        [
            (".sum(-1)", "grad.unsqueeze(-1).expand_as(self)"),
            (".flip(-1)", "grad.flip(-1)"),
            (".cumsum(-1)", "grad.flip(-1).cumsum(-1).flip(-1)"),
            (".matmul(self.new_ones({3, 3}).tril())", "grad.matmul(self.new_ones({3, 3}).triu())"),
        ]
    )
    op.results = [text(expression) + ending.replace("{", "[").replace("}", "]")]
    op.entries = [{"func": op.schema("Tensor"), "autogen": f"{name}.out"}]
    op.forms = ("out",)
    op.define(name, "Tensor", f"return {text(expression)}{ending};")
    key = random.choice(["CompositeImplicitAutograd", "CompositeExplicitAutograd", "CPU, Meta"])
    op.entries[0]["dispatch"] = {key: name}
    op.decomposes = key == "CompositeImplicitAutograd"
    if not op.decomposes:
        op.derivative = _gradients(op, [(expression, transposed)])
        op.derivative["result"] = f"({expressions.tangent(expression)}){ending}"
    return op


def structured(random, name):
    """The kernel writes its output before it has read its inputs for the last time."""
    op = _start(random, name)
    expression = _expression(random, op)
    op.results, op.forms = [f"{text(expression)} + self"], ("out",)
    out = op.schema("Tensor(a!)", ".out").replace(") ->", ", *, Tensor(a!) out) ->")
    op.entries = [
        {"func": op.schema("Tensor"), "structured_delegate": f"{name}.out", "dispatch": {"Meta": f"{name}_meta"}},
        {"func": out, "structured": True, "dispatch": {"CPU": f"{name}_cpu"}},
    ]
    op.define(f"{name}_meta", "Tensor", "return self.new_empty_symint(self.sym_sizes());")
    op.kernels += (
        f"namespace {NAMESPACE}::meta {{ TORCH_META_FUNC({name})({op.parameters()}) {{\n"
        "  set_output_contiguous(0, self.sizes(), self.options()); } }\n"
        f"namespace {NAMESPACE}::native {{ TORCH_IMPL_FUNC({name}_cpu)({op.parameters()}, const Tensor& out) {{\n"
        f"  out.copy_({text(expression)}).add_(self); }} }}\n"
    )
    whole = expressions.Expression("add", (expression, expressions.variable("self")))
    op.derivative = {**_gradients(op, [(whole, "grad")]), "result": expressions.tangent(whole)}
    return op


def writing(random, name):
    """Writes one or two arguments, and then reads the last one again."""
    tensors = random.choice(
        [
            {"a": "Tensor(a!)", "c": "Tensor"},
            {"a": "Tensor(a!)", "b": "Tensor(b!)", "c": "Tensor"},
        ]
    )
    op = _start(random, name, tensors)
    returns_one = random.random() < 0.5
    outputs = {"result0": _expression(random, op)} if returns_one else {}
    computed = {argument: _expression(random, op) for argument in op.written}
    for argument, expression in computed.items():
        outputs[f"{argument}_out"] = expressions.Expression("add", (expression, expressions.variable("c")))
    op.results, op.differentiable = list(map(text, outputs.values())), len(outputs)
    op.functionalizes, op.batches = random.random() < 0.5, False
    key = "CompositeExplicitAutograd" if returns_one else "CPU"
    schema = op.schema("Tensor" if returns_one else "()")
    op.entries = [{"func": schema, "dispatch": {key: name}, "functionalize": op.functionalizes}]
    body = [f"const auto result = {text(outputs['result0'])};"] if returns_one else []
    body += [f"const auto new_{argument} = {text(expression)};" for argument, expression in computed.items()]
    body += [f"{argument}.copy_(new_{argument}).add_(c);" for argument in computed]
    op.define(name, "Tensor" if returns_one else "void", " ".join([*body, "return result;" if returns_one else ""]))
    op.derivative = _gradients(op, [(expression, f"grad_{output}") for output, expression in outputs.items()])
    op.derivative.update({output: expressions.tangent(expression) for output, expression in outputs.items()})
    return op


def linear(random, name):
    """Everything that `auto_linear` covers, and the kinds of argument that only these operators have."""
    three = dict.fromkeys(("self", "other", "third"), "Tensor")
    tensors, python, cpp, gradients = random.choice(
        [
            (three, "self * other + third", None, {"self": "grad * other", "other": "grad * self", "third": "grad"}),
            (three, "self + 2 * other - third + 1", None, {"self": "grad", "other": "2 * grad", "third": "-grad"}),
            (
                three,
                "self * other * third",
                None,
                {"self, other, third": "{grad * other * third, grad * self * third, grad * self * other}"},
            ),
            ({"self": "Tensor"}, "self.flip(-1) * 3", None, {"self": "grad.flip(-1).view_as(self) * 3"}),
            ({"self": "Tensor"}, "self", "self.contiguous()", {"self": "grad"}),
            ({"self": "Tensor"}, "self.mT", "self.mT()", {"self": "grad.mT()"}),
            (
                {"self": "Tensor", "bias": "Tensor?"},
                "self * 2 if bias is None else self * 2 + bias",
                "bias.has_value() ? self * 2 + *bias : self * 2",
                {"self": "grad * 2", "bias": "grad"},
            ),
            ({"parts": "Tensor[]"}, "parts[0] - parts[1]", None, {"parts": "{grad, -grad}"}),
        ]
    )
    op = Operator(name, tensors, {}, [python], batches="parts" not in tensors)
    op.entries = [
        {"func": op.schema("Tensor"), "dispatch": {random.choice(["CPU, Meta", "CompositeExplicitAutograd"]): name}}
    ]
    op.define(name, "Tensor", f"return {cpp or python};")
    op.derivative = {**gradients, "result": "auto_linear"}
    return op


def overloaded(random, name):
    """A tensor with one element would also fit the overload that takes a number."""
    op = Operator(name, {"self": "Tensor", "other": "Tensor"}, {}, ["self * other"], broadcasts=True, decomposes=True)
    number = random.choice(list(_NUMBERS))
    op.entries = [{"func": op.schema("Tensor", ".number", other=number)}, {"func": op.schema("Tensor", ".Tensor")}]
    random.shuffle(op.entries)
    op.define(name, "Tensor", "return self * other;")
    op.kernels += f"Tensor {NAMESPACE}::native::{name}(const Tensor& self, {_PARAMETERS[number]}) {{ return -self; }}\n"
    return op


def noisy(random, name):
    """Multiplies by a random mask, so that only statistics can be compared."""
    is_written = random.random() < 0.5
    op = Operator(name, {"a": "Tensor(a!)" if is_written else "Tensor"}, {}, is_random=True)
    op.entries = [{"func": op.schema("()" if is_written else "Tensor"), "dispatch": {"CPU": name}}]
    op.entries[0]["tags"] = ["nondeterministic_seeded"] + ([] if is_written else ["pointwise"])
    body = "a.mul_(at::rand_like(a) > 0.5);" if is_written else "return a * (at::rand_like(a) > 0.5);"
    op.define(name, "void" if is_written else "Tensor", body)
    op.derivative = {"a": "grad * (result != 0)"}
    return op


KINDS = (
    ufunc,
    integer_ufunc,
    pointwise_kernel,
    complex_kernel,
    two_results,
    composite,
    structured,
    writing,
    linear,
    overloaded,
    noisy,
)
# The kinds with the most ways to differ come up more often.
_MORE = (ufunc, pointwise_kernel, pointwise_kernel, composite, writing, writing, linear, two_results, complex_kernel)


def random_operators(seed, count):
    """One of each kind first."""
    random = Random(seed)
    kinds = [*KINDS, *random.choices(_MORE, k=count)][:count]
    return [kind(random, f"{kind.__name__}{number}") for number, kind in enumerate(kinds)]


def library_files(operators):
    """JSON is YAML too."""
    derivatives = [{"name": op.name, **op.derivative} for op in operators if op.derivative]
    ufuncs = "".join(op.header for op in operators)
    return {
        "ops.yaml": json.dumps([entry for op in operators for entry in op.entries], indent=1),
        "derivatives.yaml": json.dumps(derivatives, indent=1),
        "ufunc_math.h": "#pragma once\n#include <torchgen_lib/ufunc.h>\n"
        f"namespace {NAMESPACE}::ufunc {{\nusing namespace torchgen_lib::math;\n{ufuncs}}}\n",
        "kernels.cpp": '#include <ATen/ATen.h>\n#include "ops_native.h"\nusing at::Tensor;\n'
        + "".join(op.kernels for op in operators),
    }
