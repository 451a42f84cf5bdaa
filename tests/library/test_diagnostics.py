"""Each fault in a library's files is reported at its place, and nothing is written."""

import pytest

from tests.support.libraries import run_command, write_files

KERNEL = "\n  dispatch:\n    CPU: kernel"
PLAIN = "- func: f(Tensor self) -> Tensor"
OPERATORS = f"""\
- func: f(Tensor self, Tensor other, int dim=0) -> Tensor{KERNEL}
  autogen: f.out
- func: pair(Tensor self) -> (Tensor low, Tensor high){KERNEL}
- func: write(Tensor(a!) x) -> (){KERNEL}
- func: add_to(Tensor x, Tensor(a!) total) -> Tensor{KERNEL}
- func: composite(Tensor self) -> Tensor
- func: drop(Tensor self) -> Tensor{KERNEL}_drop
  tags: nondeterministic_seeded
"""

OPERATOR_FAULTS = [
    ("- func: f(Tensor in) -> Tensor", "1:18", "'in' is a keyword in PyTorch's schemas", ""),
    ("- func: f(Tensor out) -> Tensor\n  ufunc_inner_loop: g (Float)", "1:9", "two arguments named 'out'", ""),
    (PLAIN + "\n  dispatch: {Autograd: k}", "2:14", "are generated", "derivatives file"),
    (PLAIN + KERNEL + "\n- func: g(Tensor self) -> int" + KERNEL, "4:9", "share the kernel kernel", "ops.yaml:1:9"),
    (PLAIN + "\n  variants: function, method", "2:13", "cannot be a method", "call myops::f(tensor, ...)"),
    (PLAIN + "\n  python_module: nn", "2:18", "`python_module` steers", "remove it"),
    ("- func: other::f(Tensor self) -> Tensor", "1:9", "not in this library's namespace", "remove 'other::'"),
    ("- func: f(Tensor self, Dimname dim) -> Tensor", "1:32", "cannot read the type", "named tensors"),
    ("- func: f(Tensor a, int a) -> ()", "1:25", "two arguments are named 'a'", "rename one"),
    ("- func: name(Tensor a) -> ()", "1:9", "in `torch.ops`, it is the namespace's name", ""),
    ("- func: f(Tensor a, ...) -> ()", "1:21", "a varying number of values", "Any[]"),
    ("- func: f(int a=1, int[] b, int c) -> ()", "1:33", "has no default, but follows 'a'", ""),
    ("- func: f(Tensor(in!) a) -> ()", "1:18", "'in' is a keyword", ""),
    ("- func: f(Dict(Scalar, int) a) -> ()", "1:29", "cannot read the type", "the key of a Dict"),
    ("- func: f(Dict(str) a) -> ()", "1:21", "cannot read the type", "Dict(str, Tensor)"),
    ("- func: f(int[2][] a) -> ()", "1:20", "cannot read the type", "only the outermost list"),
    ("- func: f(SymFloat a) -> ()", "1:11", "unknown type 'SymFloat'", "float"),
    ("- func: f(__torch__.Thing a) -> ()", "1:11", "malformed custom class", "__torch__.torch.classes."),
    (f"- func: f({'(' * 9}int{')' * 9} a) -> ()", "1:19", "nested past the limit of 8", ""),
    ("- func: f(Device d='npu') -> ()", "1:20", "cannot read the default", "'cpu'"),
    ("- func: f(Tensor(a) x) -> Tensor(a)" + KERNEL + "\n  functionalize: True", "4:18", "is a view", ""),
    ("- func: f(Tensor x, Tensor[]? more) -> Tensor\n  vmap: rule", "2:9", "a batch rule takes", "register_vmap"),
    (PLAIN + "\n  functionalize: True", "2:18", "decomposes", ""),
    (PLAIN + KERNEL + "\n  autogen: f.outt", "4:12", "cannot derive 'f.outt'", "autogen: f.out, f_"),
    (
        "- func: f(Tensor self, *, Tensor(a!) out) -> Tensor(a!)" + KERNEL + "\n  functionalize: True",
        *("4:18", "has no functional form", "declare it"),
    ),
    ("- func: f(Tensor self, *, Tensor(a!) out) -> Tensor(a!)\n  vmap: rule", "2:9", "no out arguments", ""),
    (PLAIN + "\n  ufunc_inner_loop: g (Float)", "1:9", "no header of the library has the ufunc's 'g'", "hdrs"),
    ("- func: f(Tensor self, str mode) -> Tensor\n  ufunc_inner_loop: g (Float)", "2:21", "cannot take `str mode`", ""),
    ("- func: f(Tensor self) -> (Tensor, Tensor)\n  ufunc_inner_loop: g (Float)", "2:21", "one output", ""),
    ("- func: f_(Tensor(a!) self) -> Tensor(a!)\n  ufunc_inner_loop: g (Float)", "2:21", "cannot have", "functional"),
]

FORMULA_FAULTS = [
    ('- name: f\n  self: g("\u00e9") \u2212 grad', "2:16", "U+2212", "in place of a '-'"),
    ("- name: f\n  self: grad * (other", "2:16", "this '(' is not closed", ""),
    ("- name: f\n  self: g(grad))", "2:16", "this ')' closes nothing", ""),
    ("- name: f\n  self: g(grads[0)", "2:18", "expected ']', not ')'", ""),
    ("- name: f\n  self: grad;", "2:13", "with no ';'", "in a function"),
    ("- name: f\n  self: grad ** 2", "2:14", "no operator '**'", "pow"),
    ("- name: f\n  self: grad @ other", "2:14", "no operator '@'", "matmul"),
    ("- name: f\n  self: grad * # other", "2:14", "nothing follows this '*'", ""),
    ("- name: f\n  self: // later", "2:9", "only a comment", ""),
    ("- name: f\n  self, other: grad, grad", "2:20", "one expression", "make_tuple"),
    ("- name: f\n  self, other: g(grad, grad_input_mask[2])", "2:24", "has no item 2", ""),
    ("- name: f\n  self: nondifferentiable", "2:9", "unknown formula", "did you mean 'non_differentiable'?"),
    ("- name: f\n  result: auto_elementwise", "2:11", "unknown formula", "did you mean 'auto_element_wise'?"),
    ("- name: add_to\n  x: grad", "2:6", "'total_out' is an output too", "grad_total_out"),
    ("- name: ff\n  self: grad", "1:9", "no operator is named 'ff'", "did you mean 'f'?"),
    ("- name: f(Tensor self) -> Tensor", "1:22", "not the schema of 'f'", "Tensor other, int dim=0"),
    ("- func: f", "1:3", "has no 'name'", "write `name` for `func`"),
    ("- name: f\n- name: myops::f", "2:9", "has two entries", "derivatives.yaml:1:9"),
    ("- name: f.out", "1:9", "out= form", ""),
    ("- name: composite\n  self: grad", "1:9", "gets its derivative from", "CompositeExplicitAutograd"),
    ("- name: f\n  self, othre: g(grad)", "2:9", "no tensor input or output named 'othre'", "did you mean 'other'?"),
    ("- name: f\n  dim: grad", "2:3", "`int dim` is not a tensor", ""),
    ("- name: f\n  self: grad\n  other, self: g(grad)", "3:10", "'self' has two formulas", ""),
    ("- name: f\n  self, result: grad", "2:9", "either for inputs or for outputs", ""),
    ("- name: f\n  self: {grad}", "2:9", "needs a C++ expression", "in quotes"),
    ("- name: f\n  self: grad * other_p", "2:16", "'other_p' belongs in a forward formula", ""),
    ("- name: f\n  result: self_t * grad", "2:20", "'grad' belongs in a backward formula", ""),
    ("- name: f\n  self: grad * result1", "2:16", "no output named 'result1'", "did you mean 'result'?"),
    ("- name: f\n  self: auto_linear", "2:9", "not for a gradient", ""),
    ("- name: f\n  self: grad\n  result: auto_element_wise", "3:11", "'other' has none", "non_differentiable"),
    ("- name: pair\n  self: grads[0] + grads[2]", "2:20", "`grads` has 2 items", ""),
    (
        "- name: pair\n  self: grad\n  high: self_t\n  output_differentiability: [True, False]",
        "3:3",
        "'high' is not differentiable",
        "",
    ),
    ("- name: pair\n  self: grad\n  high: auto_element_wise", "3:9", "one differentiable output", ""),
    ("- name: f\n  self: 2 * grad * self\n  result: auto_linear", "3:11", "not linear in 'self'", "formula"),
    ("- name: f\n  other: other.cos().mul(grad)\n  result: auto_linear", "3:11", "not linear in 'other'", "formula"),
    ("- name: drop\n  self: grad\n  result: auto_linear", "3:11", "other random numbers", "formula"),
    ("- name: pair\n  self: grad\n  output_differentiability: [True]", "3:3", "expected 2 values", "low, high"),
    ("- name: pair\n  self: grad\n  output_differentiability: [True, True]", "3:3", "read only `grad`", "grads[0]"),
    ("- name: pair\n  self: grad_high\n  output_differentiability: [True, False]", "2:9", "not differentiable", ""),
    ("- name: write\n  x_out: auto_linear", "2:10", "calls the functional form", "autogen"),
    ("- name: f\n  dispatch:\n    CUDA:\n      self: grad", "3:5", "unknown autograd key 'CUDA'", "AutogradCUDA"),
]


def errors_of(tmp_path, capsys, files):
    assert run_command("library", write_files(tmp_path / "in", files), tmp_path / "out") == 1
    assert not (tmp_path / "out").exists()
    return capsys.readouterr().err


def check(error, file, place, message, help):
    (line,) = [line for line in error.splitlines() if ": error: " in line]
    assert f"{file}:{place}: error: " in line
    assert message in line
    assert help in error.partition("\nhelp: ")[2]


@pytest.mark.parametrize(("text", "place", "message", "help"), OPERATOR_FAULTS)
def test_fault_in_an_operator_file(text, place, message, help, tmp_path, capsys):
    check(errors_of(tmp_path, capsys, {"ops.yaml": text}), "ops.yaml", place, message, help)


@pytest.mark.parametrize(("text", "place", "message", "help"), FORMULA_FAULTS)
def test_fault_in_a_derivatives_file(text, place, message, help, tmp_path, capsys):
    error = errors_of(tmp_path, capsys, {"ops.yaml": OPERATORS, "derivatives.yaml": text})
    check(error, "derivatives.yaml", place, message, help)


@pytest.mark.parametrize(
    "formula",
    [
        "[&] { auto twice = grad * 2; return twice; }()",
        "mix<1, 2>(grad)",
        "g(grad, \");\", '(') /* ( */ // ;",
        "grad * *limit() * 1'000 * 2.",
    ],
)
def test_an_unusual_expression_is_no_fault(formula, tmp_path):
    files = {"ops.yaml": OPERATORS, "derivatives.yaml": f"- name: f\n  self: |\n    {formula}"}
    assert run_command("library", write_files(tmp_path / "in", files), tmp_path / "out") == 0


NAMES = ["in", "is", "lambda", "pass", "def", "None", "True", "print", "from", "class_", "type", "self", "Ellipsis"]
ARGUMENTS = [
    *(f"Tensor {name}" for name in NAMES),
    *(f"{type} a=[]" for type in ("Tensor[]", "str[]", "Scalar[]", "int?[]", "int[]", "float[]?", "SymInt[]")),
    *("SymBool a=True", "DimVector a", "int[2][] a", "bool[2] a=[True, False]", "int[2] a=1", "Tensor! a"),
    *(f"int a={value}" for value in (2**63 - 1, 2**63, -(2**63) + 1)),
    *(f'str a="{text}"' for text in (r"\d", r"\n", r"\\", r"\101", r"\x41")),
]


@pytest.mark.reference
@pytest.mark.parametrize("argument", ARGUMENTS)
def test_what_is_accepted_does_not_abort_pytorch(argument, tmp_path):
    import torch  # It takes seconds, which the other tests need not wait for.

    schema = f"f(Tensor x, {argument}) -> ()"
    status = run_command("library", write_files(tmp_path / "in", {"ops.yaml": f"- func: {schema}"}), tmp_path / "out")
    try:
        torch._C.parse_schema(schema)
    except (RuntimeError, IndexError):
        assert status == 1
    else:
        assert status == 0


def test_the_faults_of_every_file_come_in_one_run(tmp_path, capsys):
    error = errors_of(tmp_path, capsys, {"a.yaml": PLAIN + "\n  tags: pointwize", "b.yaml": "- func: g("})
    assert "a.yaml:2:9" in error
    assert "b.yaml:1:" in error


@pytest.mark.parametrize(
    ("second", "message"),
    [(PLAIN, "'f' is declared twice"), ("- func: f_(Tensor(a!) self) -> Tensor(a!)", "they go in one file")],
)
def test_one_name_in_two_files(second, message, tmp_path, capsys):
    check(errors_of(tmp_path, capsys, {"a.yaml": PLAIN, "b.yaml": second}), "b.yaml", "1:9", message, "a.yaml:1:9")


def test_a_header_of_the_users_is_not_generated_over(tmp_path, capsys):
    check(errors_of(tmp_path, capsys, {"a.yaml": PLAIN, "a.h": ""}), "a.yaml", "1:1", "generates a.h", "rename")


@pytest.mark.parametrize(
    ("namespace", "flags", "message"),
    [
        ("aten", [], "taken by PyTorch"),
        ("my-ops", [], "cannot name a C++ namespace"),
        ("lambda", [], "cannot name a Python module"),
        ("myops", ["--shards", "0"], "whole number"),
    ],
)
def test_wrong_call(namespace, flags, message, tmp_path, capsys):
    folder = write_files(tmp_path / "in", {"ops.yaml": PLAIN})
    assert run_command("library", folder, tmp_path / "out", *flags, namespace=namespace) == 2
    assert message in capsys.readouterr().err
