"""`torchgen-lib executorch`: the fallback file, each way of selecting, and each fault."""

import re
import textwrap

import pytest

from tests.support.executorch import registered, run_executorch
from tests.support.trees import source_tree

ATEN = """
- func: add.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)
- func: add.Scalar_out(Tensor self, Scalar other, *, Tensor(a!) out) -> Tensor(a!)
- func: neg.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)
- func: parts(Tensor self) -> Tensor[]
"""
ALIASES = "  type_alias: {F: [Float], I: [Int, Long]}\n  dim_order_alias: {D: [0]}\n"
FLOAT, INT, LONG = (f"v1/{code};0|{code};0|{code};0" for code in (6, 3, 4))


def entry(operator, kernel):
    return f"- {'func' if '(' in operator else 'op'}: {operator}\n  kernels: [{{kernel_name: {kernel}}}]\n"


def neg(*kernels, aliases=ALIASES):
    return f"- op: neg.out\n{aliases}  kernels:\n" + "".join(f"    - {kernel}\n" for kernel in kernels)


def for_type(alias):
    return f"{{arg_meta: {{self: [{alias}, D], out: [{alias}, D]}}, kernel_name: m::neg_{alias}}}"


FUNCTIONS = entry("add.out", "m::add") + entry("add.Scalar_out", "m::add_scalar")
FUNCTIONS += neg("{arg_meta: null, kernel_name: m::neg}", for_type("F"), for_type("I"))
CUSTOM = entry("m::f.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)", "m::f")


@pytest.fixture
def generate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*flags, selections=(), status=0, **files):
        for role, text in files.items():
            (tmp_path / f"{role}.yaml").write_text(textwrap.dedent(text))
            flags += (f"--{role}_yaml_path={role}.yaml",)
        for number, text in enumerate(selections):
            (tmp_path / f"selection{number}.yaml").write_text(text)
            flags += (f"--op-selection-yaml-path=selection{number}.yaml",)
        assert run_executorch("out", "--aten", source_tree(tmp_path / "aten", ATEN), *flags) == status
        return registered(tmp_path / "out")

    return run


def names(kernels):
    return {name for name, _ in kernels}


def traced(*keys):
    return f"operators: {{aten::neg.out: {{}}}}\net_kernel_metadata: {{aten::neg.out: {list(keys)}}}\n"


def test_an_entry_hides_all_of_the_fallbacks_kernels_for_its_operator(generate):
    assert generate(functions=entry("neg.out", "fast::neg"), fallback=FUNCTIONS) == {
        ("aten::neg.out", "default"): "fast::native::neg",
        ("aten::add.out", "default"): "m::native::add",
        ("aten::add.Scalar_out", "default"): "m::native::add_scalar",
    }


@pytest.mark.parametrize(
    ("schema", "arg_meta", "keys"),
    [
        ("(Tensor b, Tensor a) -> ()", "a: [F, D], b: [L, D]", ["4;0|6;0"]),
        ("(Tensor[] x, *, Tensor(a!) y) -> Tensor(a!)", "x: [L, D], y: [F, D]", ["6;0", "6;0|6;0"]),
        ("(Tensor x) -> Tensor", "x: [F, D], result: [L, D]", ["6;0|4;0"]),
    ],
    ids=["in the schema's order", "without lists", "spelt out"],
)
def test_a_key_is_as_the_runtime_makes_it(generate, schema, arg_meta, keys):
    text = f"- func: m::f{schema}\n  type_alias: {{F: [Float], L: [Long]}}\n  dim_order_alias: {{D: [0]}}\n"
    text += f"  kernels: [{{kernel_name: k, arg_meta: {{{arg_meta}}}}}]\n"
    assert [key for _, key in generate(functions=text)] == [f"v1/{key}" for key in keys]


@pytest.mark.parametrize(
    ("orders", "expected"),
    [("[[1, 0]]", ["1,0"]), ("[[0], [0, 1]]", ["0", "0,1"]), ("[]", [""]), ("[[], [0]]", ["", "0"])],
)
def test_an_alias_may_list_its_orders_as_executorchs_manual_does(generate, orders, expected):
    aliases = f"  type_alias: {{F: [Float]}}\n  dim_order_alias: {{D: {orders}}}\n"
    keys = {key for _, key in generate(functions=neg(for_type("F"), aliases=aliases))}
    assert keys == {"v1/" + "|".join([f"6;{order}"] * count) for order in expected for count in (2, 3)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (neg("{kernel_name: k, arg_meta: {self: [F, D]}}"), "5:24: warning: `arg_meta` lacks out"),
        (entry("neg.out", "k") + "- op: add.out\n", "3:7: warning: 'add.out' has no kernel"),
    ],
)
def test_an_entry_that_serves_no_call_is_a_warning(generate, capsys, text, message):
    generate(functions=text)
    assert capsys.readouterr().err.startswith(f"functions.yaml:{message}")
    generate(functions=FUNCTIONS, custom_ops=CUSTOM + "- func: m::f(Tensor x) -> Tensor\n")
    assert capsys.readouterr().err == ""


def test_a_file_with_no_kernels_has_those_of_atens_dialect(generate):
    assert generate(functions="- op: neg.out\n- op: add.out\n  dispatch: {CPU: m::add_cpu}\n") == {
        ("aten::neg.out", "default"): "at::native::neg_out",
        ("aten::add.out", "default"): "m::native::add_cpu",
    }


@pytest.mark.parametrize(
    ("whitelist", "expected"),
    [
        (["aten::add"], {"aten::add.out", "aten::add.Scalar_out"}),
        (["aten::add.out", "m::f.out"], {"aten::add.out", "m::f.out"}),
        ([], set()),
    ],
)
def test_selection_by_name(generate, whitelist, expected):
    assert (
        names(generate("--op-registration-whitelist", *whitelist, functions=FUNCTIONS, custom_ops=CUSTOM)) == expected
    )


def test_selections_add_up(generate):
    selections = ["operators: {aten::add.out: {}}", "operators: {aten::neg.out: {is_root_operator: false}}"]
    kernels = generate(
        "--op-registration-whitelist=m::f", functions=FUNCTIONS, custom_ops=CUSTOM, selections=selections
    )
    assert names(kernels) == {"aten::add.out", "m::f.out"}


def test_a_selection_of_all_operators(generate):
    assert generate(functions=FUNCTIONS, selections=["include_all_operators: true"]) == generate(functions=FUNCTIONS)


def test_a_selected_key_gets_its_own_kernel_or_else_the_default(generate):
    assert generate(functions=FUNCTIONS, selections=[traced(INT)]) == {("aten::neg.out", INT): "m::native::neg_I"}
    assert generate(functions=FUNCTIONS, selections=[traced(FLOAT), traced("v1/7;0|7;0|7;0")]) == {
        ("aten::neg.out", FLOAT): "m::native::neg_F",
        ("aten::neg.out", "default"): "m::native::neg",
    }


def test_selection_by_dtype(generate):
    kernels = generate("--dtypes", "Long", "Half", functions=FUNCTIONS)
    assert {key for name, key in kernels if name == "aten::neg.out"} == {"default", "v1/4;0|4;0", LONG}


def test_the_dtypes_that_kernels_keep(generate, tmp_path):
    generate("--dtypes", "Int", "Long", "Half", functions=FUNCTIONS, selections=[traced(FLOAT, INT)])
    header = (tmp_path / "out/selected_op_variants.h").read_text()
    assert 'if (name == "neg.out") return code == 3;\n  return code == 3 || code == 4 || code == 5;' in header


def test_operators_of_one_name_in_two_namespaces_keep_their_own_dtypes(generate, tmp_path):
    custom = entry("m::neg.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)", "m::own_neg")
    generate(functions=FUNCTIONS, custom_ops=custom, selections=[traced(FLOAT), traced(INT).replace("aten::", "m::")])
    header = (tmp_path / "out/selected_op_variants.h").read_text()
    kept = dict(re.findall(r'name == "(.*)"\) return (.*);', header))
    assert kept == {"neg.out": "code == 6", "m::neg.out": "code == 3"}


def test_a_traced_dtype_that_has_no_name_here_is_kept(generate, tmp_path):
    generate(functions=FUNCTIONS, selections=[traced("v1/44;0|6;0|6;0")])
    assert (
        'if (name == "neg.out") return code == 6 || code == 44;'
        in (tmp_path / "out/selected_op_variants.h").read_text()
    )


def test_each_mode_claims_a_kernel_in_its_own_registry(generate, tmp_path):
    def claims(*flags):
        generate(*flags, custom_ops=CUSTOM)
        text = (tmp_path / "out/RegisterCodegenUnboxedKernels_0.cpp").read_text()
        return re.search(r"namespace (\w+) \{\s+namespace m::op_f::overload_out \{", text)[1]

    assert claims() != claims("--use-aten-lib")


def test_the_declarations_do_not_depend_on_the_selection(generate, tmp_path):
    generate(functions=FUNCTIONS)
    whole = (tmp_path / "out/NativeFunctions.h").read_text()
    generate(functions=FUNCTIONS, selections=[traced(INT)])
    assert (tmp_path / "out/NativeFunctions.h").read_text() == whole


def test_in_aten_mode_a_selection_needs_no_file(generate):
    assert generate("--use-aten-lib", "--op-registration-whitelist=aten::neg") == {
        ("aten::neg.out", "default"): "neg_out::call"
    }


def test_shards_divide_the_kernels(generate):
    assert generate(functions=FUNCTIONS) == generate("--shards=3", functions=FUNCTIONS)


MANY = "  type_alias: {" + ", ".join(f"{name}: [Byte, Char, Short, Int, Long, Half, Float]" for name in "ABCEF") + "}\n"
WIDE = "- func: m::f(Tensor A, Tensor B, Tensor C, Tensor E, Tensor F) -> ()\n" + MANY + "  dim_order_alias: {D: [0]}\n"
WIDE += "  kernels: [{kernel_name: k, arg_meta: {" + ", ".join(f"{name}: [{name}, D]" for name in "ABCEF") + "}}]\n"
FAULTS = [
    ("op: neg.out\n", 1, "a list of operators"),
    ("- neg.out\n", 1, "an entry that starts with `- op:` or `- func:`"),
    ("- op: neg.out\n  kernel: []\n", 2, "did you mean 'kernels'?"),
    ("- kernels: []\n", 1, "an entry has either 'op'"),
    ("- op: neg.out\n  func: f() -> ()\n", 1, "an entry has either 'op'"),
    (entry("neg.otu", "k"), 1, "did you mean 'neg.out'?"),
    (entry("neg.out", "k") + entry("neg.out", "other"), 3, "'aten::neg.out' is declared twice"),
    (entry("parts", "k"), 1, "a kernel cannot return Tensor[]"),
    (entry("m::f(Scalar[] s) -> ()", "k"), 1, "an EValue cannot hold `Scalar[] s`"),
    (entry("m::f(Tensr x) -> ()", "k"), 1, "did you mean 'Tensor'?"),
    (entry("m::f(Tensor in) -> ()", "k"), 1, "'in' is a keyword"),
    (entry("class::f(Tensor x) -> ()", "k"), 1, "cannot name an operator's namespace"),
    (entry("torch::f(Tensor x) -> ()", "k"), 1, "'torch' is ExecuTorch's own"),
    ("- func: neg.out\n", 1, "write `op`"),
    (entry("m::f.a(int x) -> ()", "j") + entry("m::f.b(SymInt y) -> ()", "k"), 3, "are one function in C++"),
    (entry("m::f(int x) -> ()", "k") + entry("m::g(int x) -> int", "k"), 3, "but not its results"),
    ("- op: neg.out\n  kernels: k\n", 2, "a list of entries with `arg_meta` and `kernel_name`"),
    (neg("{arg_meta: null}"), 5, "this kernel has no 'kernel_name'"),
    (neg("{kernel_nam: k}"), 5, "did you mean 'kernel_name'?"),
    (neg("{kernel_name: a}", "{kernel_name: b}"), 6, "this operator has a default kernel already"),
    (neg(for_type("F"), for_type("F")), 6, "this operator has a kernel for v1/6;0|6;0 already"),
    (neg(for_type("G")), 5, "type alias 'G'"),
    (neg("{kernel_name: k, arg_meta: {self: [F, E]}}"), 5, "order alias 'E'"),
    (neg("{kernel_name: k, arg_meta: {self: [F]}}"), 5, "a type alias and a dimension order alias"),
    (neg("{kernel_name: k, arg_meta: {slef: [F, D]}}"), 5, "'neg.out' has no tensor argument named 'slef'"),
    (neg("{kernel_name: k, arg_meta: {}}"), 5, "between 1 and 4096 combinations"),
    (WIDE, 4, "between 1 and 4096 combinations"),
    (neg(for_type("F"), aliases="  type_alias: {F: [Flaot]}\n"), 2, "did you mean 'Float'?"),
    (neg(for_type("F"), aliases="  dim_order_alias: {D: [0, 2]}\n"), 2, "a dimension order has each of 0, 1, 2"),
]


@pytest.mark.parametrize(("text", "line", "message"), FAULTS, ids=[message for _, _, message in FAULTS])
def test_a_fault_is_reported_at_its_line(generate, capsys, text, line, message):
    assert generate(functions=text, status=1) == {}
    report = capsys.readouterr().err
    assert report.startswith(f"functions.yaml:{line}:")
    assert message in report


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"custom_ops": "- op: neg.out\n"}, "custom_ops.yaml:1:7: error: a custom operator needs its schema"),
        ({"functions": CUSTOM, "custom_ops": CUSTOM}, "the first is at functions.yaml:1"),
        ({"functions": neg(for_type("F")), "selections": [traced(INT)]}, f"with {INT}, which no kernel serves"),
        ({"functions": FUNCTIONS, "selections": ["operators: {neg: {}}"]}, "selection0.yaml:1:13: error: 'neg' is not"),
    ],
)
def test_a_fault_between_files(generate, capsys, inputs, message):
    generate(status=1, **inputs)
    assert message in capsys.readouterr().err


def test_the_faults_of_every_file_are_reported_together(generate, capsys):
    generate(
        functions=entry("nag.out", "k") + entry("parts", "k"), fallback="- op: [\n", custom_ops="- op: a\n", status=1
    )
    errors = [line.split(":")[0] for line in capsys.readouterr().err.splitlines() if ": error: " in line]
    assert sorted(errors) == ["custom_ops.yaml", "fallback.yaml", "functions.yaml", "functions.yaml"]


def test_a_bare_name_that_this_torch_lacks_is_a_warning(generate, capsys):
    assert names(generate(functions="- op: neg.out\n- op: newer.out\n")) == {"aten::neg.out"}
    assert "functions.yaml:2:7: warning:" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--registration-function=a-b", "cannot name a C++ function"),
        ("--op-registration-whitelist=add", "is not an operator's full name"),
        ("--dtypes=float", "invalid choice: 'float'"),
        ("--shards=0", "--shards"),
    ],
)
def test_a_wrong_flag(generate, capsys, flag, message):
    generate(flag, functions=FUNCTIONS, status=2)
    assert message in capsys.readouterr().err.splitlines()[-1]


def test_a_call_with_no_file(generate, capsys):
    generate(status=2)
    assert "give --functions-yaml-path or --custom-ops-yaml-path" in capsys.readouterr().err
