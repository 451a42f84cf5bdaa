"""What the names in a derivatives entry mean, and the faults of conditions, containers and views."""

import pytest

from tests.support.libraries import run_command, write_files

OPERATORS = """\
- func: back(Tensor grad, Tensor x) -> Tensor
  dispatch: {CPU: back}
- func: update(Tensor x, Tensor[] grads, int result, bool[1] grad_input_mask) -> Tensor
  dispatch: {CPU: update}
- func: route(Tensor dispatch, Tensor output_differentiability, Tensor new) -> Tensor grad
  dispatch: {CPU: route}
- func: walk(Tensor x, Dict(str, Tensor) edges, bool learn) -> (Tensor, Tensor[][])
  dispatch: {CPU: walk}
- func: head(Tensor(a) x) -> Tensor(a)
  dispatch: {CPU: head}
- func: own(Tensor x) -> Tensor
  dispatch: {CPU: own, AutogradCPU: "::mine::own"}
"""

MINE = "namespace mine { at::Tensor own(const at::Tensor& x); }"

MEANINGS = [
    ("back", "grad: grad * x", "gradient_of_grad(pass.grad(0), unpacked_argument_x)"),
    ("back", "x: grad_ * grad", "gradient_of_x(pass.grad(0), unpacked_argument_grad)"),
    ("back", "x: grads[0] * grad", "gradient_of_x(pass.grads, unpacked_argument_grad)"),
    ("update", "x: grad * grads[3]", "gradient_of_x(pass.grad(0), unpacked_argument_grads)"),
    ("update", "x: grads[0]", "gradient_of_x(pass.grads)"),
    ("update", "x: grad_result * result * result_", "(pass.grad(0), argument_result.get(), unpacked_output_0)"),
    ("update", "x: f(grad, grad_input_mask, grad_input_mask_)", "argument_grad_input_mask.get(), {pass.needs(0)})"),
    ("update", "result: x_t", "tangent_of_result(x_tangent)"),
    ("route", "dispatch_: grad_ * grad", "gradient_of_dispatch(pass.grad(0), unpacked_output_0)"),
    ("route", "output_differentiability_: grad", "gradient_of_output_differentiability(pass.grad(0))"),
    ("route", "new: grad * new_", "gradient_of_new_(pass.grad(0), unpacked_argument_new_)"),
    ("walk", "x: grad_result0\n  edges: non_differentiable", "ad::make_node(node, x)"),
    ("head", "x: grad\n  result: auto_linear", "add_view(result)"),
    ("head", "x: non_differentiable", "ad::detach_views(result);"),
    ("own", "x: grad", "&wrapper_Autograd_own)"),
]

FAULTS = [
    ("back", "x: grad * grad", "2:6", "'grad' is both a name in the schema and the gradient", "write `grad_`"),
    ("route", "dispatch: grad_", "2:3", "has the formulas for each device", "`dispatch_`"),
    ("walk", "edges: grad", "2:3", "'edges' is a `Dict(str, Tensor)`, which cannot have a formula", "Tensor[]?"),
    ("walk", "x: f(grad, edges)", "2:14", "cannot read 'edges', which is a `Dict(str, Tensor)`", "Tensor[]?"),
    ("walk", "result1: x_t", "2:3", "'result1' is a `Tensor[][]`", "Tensor[]?"),
    ("walk", "result0: auto_linear", "2:12", "cannot read a `Dict(str, Tensor)`", "formula"),
    ("walk", "output_differentiability: [lern, False]", "2:30", "True or False", ""),
    ("walk", "output_differentiability: [learn && (1, False]", "2:39", "is not closed", ""),
    ("walk", "output_differentiability: [result0.dim(), False]", "2:30", "can read only the arguments", ""),
    ("head", "result: x_t * 2", "2:11", "the tangent of a view", "remove"),
    ("own", "dispatch: {AutogradCPU: {x: grad}}", "1:9", "a kernel of its own for AutogradCPU", "ops.yaml:11"),
]


def generate(tmp_path, name, lines):
    files = {"ops.yaml": OPERATORS, "derivatives.yaml": f"- name: {name}\n  {lines}\n", "mine.h": MINE}
    return run_command("library", write_files(tmp_path / "in", files), tmp_path / "out")


@pytest.mark.parametrize(("name", "lines", "code"), MEANINGS)
def test_meaning(name, lines, code, tmp_path):
    assert generate(tmp_path, name, lines) == 0
    assert code in (tmp_path / "out/ops_ops.cpp").read_text()


@pytest.mark.parametrize(("name", "lines", "place", "message", "help"), FAULTS)
def test_fault(name, lines, place, message, help, tmp_path, capsys):
    assert generate(tmp_path, name, lines) == 1
    error = capsys.readouterr().err
    (line,) = [line for line in error.splitlines() if ": error: " in line]
    assert f"derivatives.yaml:{place}: error: " in line
    assert message in line
    assert help in error.partition("\nhelp: ")[2]
