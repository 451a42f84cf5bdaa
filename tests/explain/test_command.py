"""`explain` agrees with PyTorch's dispatcher, and finds an operator's code."""

import json

import pytest

from tests.support.libraries import write_files
from tests.support.trees import ROOT, SITE, TAGS, contents, run_aten, source_tree
from torchgen_lib.cli import explain as command
from torchgen_lib.cli.main import main
from torchgen_lib.explain import declarations
from torchgen_lib.explain.python_source import python_findings
from torchgen_lib.explain.source_tree import SourceTree


@pytest.fixture
def explain(aten, monkeypatch, capsys):
    """With the installed ATen read only once."""
    load = command.parse_native_yaml
    monkeypatch.setattr(
        command, "parse_native_yaml", lambda path, tags: aten if tags == str(TAGS) else load(path, tags)
    )

    def run(*arguments):
        assert main(["explain", *map(str, arguments)]) == 0
        text = capsys.readouterr().out
        return json.loads(text) if "--json" in arguments else text

    return run


@pytest.mark.reference
def test_what_runs_on_the_cpu_is_what_the_dispatcher_runs(aten):
    import torch

    def live(name):
        (line,) = [each for each in torch._C._dispatch_dump_table(name).splitlines() if each.startswith("CPU:")] or [""]
        return "CPU" if line.endswith("[kernel]") else "composite" if line.endswith("kernel]") else None

    ours, by_hand = {}, set()
    for f, kernels in declarations.kernels_of(aten).items():
        key = declarations.overload(f, kernels).runs["CPU"]
        ours[f.qualified_name] = key if key in ("CPU", None) else "composite"
        by_hand |= {f.qualified_name} if f.manual_kernel_registration else set()
    differing = {name for name, kind in ours.items() if name not in by_hand and kind != live(name)}
    # Each of those has a kernel that PyTorch's generated code did not register.
    assert [name for name in differing if "/Register" in "".join(cpu_lines(torch, name))] == []
    assert len(differing) < 30
    assert set(ours.values()) == {"CPU", "composite", None}


def cpu_lines(torch, name):
    return [line for line in torch._C._dispatch_dump_table(name).splitlines() if line.startswith("CPU:")]


@pytest.mark.parametrize("operator", ["relu", "lstm", "conv2d", "add", "layer_norm"])
def test_fits_a_terminal(operator, explain):
    text = explain(operator)
    assert text.startswith(f"aten::{operator}")
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(
    ("operator", "key", "why"),
    [
        ("relu.default", "CPU", "direct"),
        ("aten::relu.out", "CompositeExplicitAutograd", "autogen"),
        ("add.Tensor", "CUDA", "ufunc"),
        ("mm.out", "CPU", "structured"),
        ("mm.default", "CPU", "structured delegate"),
        ("layer_norm", "CompositeImplicitAutograd", "composite"),
        ("view_copy.default", "CompositeExplicitAutogradNonFunctional", "view copy"),
    ],
)
def test_why_a_key_has_its_kernel(operator, key, why, explain):
    (overload,) = explain(operator, "--json")["overloads"]
    assert [kernel["why"] for kernel in overload["kernels"] if kernel["key"] == key] == [why]


def test_places_are_the_lines_of_the_entries(explain):
    (overload,) = explain("mul.Tensor", "--json")["overloads"]
    for place, text in ((overload["place"], "func: mul.Tensor("), (overload["formulas"][1]["place"], "  other: ")):
        path, line = place.rsplit(":", 1)
        with open(path) as file:
            assert text in file.readlines()[int(line) - 1]


def test_the_files_are_those_that_an_edit_changes(explain, tmp_path):
    entries = "".join(f"- func: op{i}(Tensor self) -> Tensor\n  dispatch: {{CPU: k{i}}}\n" for i in range(9))
    trees = []
    for name, text in (("old", entries), ("new", entries.replace("op4(Tensor self", "op4(Tensor self, int n"))):
        source = source_tree(tmp_path / name, text)
        assert run_aten(source, source / "out", "--per-operator-headers", "--shards", "3") == 0
        trees.append(contents(source / "out"))
    changed = {
        path for path in trees[0] if trees[0][path] != trees[1][path] and path.endswith(".cpp") | ("ops/" in path)
    }
    files = explain("op4", "--aten", tmp_path / "old", "--shards", "3", "--json")["files"]
    assert set(files) == changed | {"core/ATenOpList.cpp"}


def outline(findings):
    return [(f["kind"], f["name"], f["place"], *f["notes"], *outline(f["leads_to"])) for f in findings]


@pytest.mark.long
def test_python_of_the_installed_torch(explain):
    found = outline(explain("layer_norm", "--source", SITE / "torch", "--json")["python"])
    assert [(kind, name, notes) for kind, name, _, *notes in found] == [
        ("module", "LayerNorm", ["calls F.layer_norm"]),
        ("functional", "layer_norm", ["calls torch.layer_norm"]),
        ("reference", "layer_norm", []),
    ]


@pytest.mark.long
@pytest.mark.parametrize(
    ("operator", "names"),
    [
        ("relu", ["ReLU", "relu", "relu_"]),
        ("softmax", ["Softmax", "softmax"]),
        ("max_pool2d", ["MaxPool2d", "_max_pool2d"]),
        ("cross_entropy_loss", ["CrossEntropyLoss", "cross_entropy"]),
        ("linalg_svd", ["svd"]),
        ("einsum", ["einsum"]),
        ("sum", []),
    ],
)
def test_modules_and_wrappers_but_not_all_that_use_an_operator(operator, names):
    is_method = operator in ("relu", "softmax", "sum")
    found = python_findings(SourceTree(str(SITE / "torch")), operator, is_method)
    assert [f.name for f in found if f.kind in ("module", "functional")] == names


@pytest.mark.parametrize(
    ("operator", "origin", "nodes"),
    [
        ("relu.default", "aten::relu", ["ReluBackward0"]),
        ("relu_", "aten::relu", ["ReluBackward0"]),
        ("add.Scalar", "aten::add.Scalar", ["AddBackward1"]),
        ("t_copy.default", "aten::t", ["TBackward0_copy"]),
        ("_foreach_sin.default", "aten::sin", ["ForeachSinBackward0"]),
        ("_foreach_sin_", "aten::sin", ["SinBackward0"]),
        ("relu.out", None, []),
        ("layer_norm", None, []),
    ],
)
def test_the_formulas_that_serve_an_operator(operator, origin, nodes, explain):
    report = explain(operator, "--json")
    (overload,) = report["overloads"]
    assert (overload["formulas_of"], overload["nodes"]) == (origin, nodes)
    assert bool(overload["formulas"]) == ("Functions.cpp" in report["autograd_files"]) == bool(origin)


CHECKOUT = {
    "Neg.cpp": """\
        // TORCH_IMPL_FUNC(neg_out)(const Tensor& self) {}
        TORCH_META_FUNC(neg)(const Tensor& self) {
        }
        static void checked(Iterator& iter) { check("{"); }
        static void run(Iterator& iter) { neg_stub(iter.device_type(), iter); }
        TORCH_IMPL_FUNC(neg_out) (const Tensor& self, const Tensor& result) {
          checked(*this);
          return run(*this);
        }
        Tensor neg_sparse(const Tensor& self);
        Tensor neg_sparse(const Tensor& self) { return at::mul(self, -1); }
        """,
    "NegKernel.cpp": "void neg_kernel(Iterator& iter) {}\nREGISTER_DISPATCH(neg_stub, &CPU_CAPABILITY::neg_kernel)",
    "Neg.cu": """\
        void neg_cuda(Iterator& iter) {
          negate<float, (4)><<<1, 2>>>(iter);
          cudnnScaleTensor(handle); at::cuda::blas::gemm<float>(a);
        }
        REGISTER_DISPATCH(neg_stub, &neg_cuda)
        """,
}


def test_cpp_through_helpers_and_stubs_and_only_under_the_folder(explain, tmp_path):
    folder = write_files(tmp_path / "checkout", CHECKOUT)
    outside = write_files(tmp_path / "outside", {"More.cpp": "Tensor neg_sparse(const Tensor& self) {}"})
    (folder / "More.cpp").symlink_to(outside / "More.cpp")
    (folder / "linked").symlink_to(outside)
    cuda = ("launches negate at Neg.cu:2", "calls cuDNN: cudnnScaleTensor at Neg.cu:3")
    cuda += ("calls cuBLAS: cuda::blas::gemm at Neg.cu:3",)
    stubs = [
        ("stub", "neg_stub", "Neg.cu:5", ("kernel", "neg_cuda", "Neg.cu:1", *cuda)),
        ("stub", "neg_stub", "NegKernel.cpp:2", ("kernel", "neg_kernel", "NegKernel.cpp:1")),
    ]
    assert outline(explain("neg.default", "--source", folder, "--json")["cpp"]) == [
        ("meta function", "neg", "Neg.cpp:2"),
        ("kernel", "neg_out", "Neg.cpp:6", ("helper", "run", "Neg.cpp:5", *stubs)),
        ("kernel", "neg_sparse", "Neg.cpp:11", "calls at::mul"),
    ]


@pytest.fixture
def search(explain, tmp_path):
    return lambda operator, files: explain(operator, "--source", write_files(tmp_path / "checkout", files), "--json")


def test_what_a_files_own_macros_write(search):
    files = {
        "Ops.cpp": """\
            #define STRUCTURED(op) \\
              TORCH_IMPL_FUNC(op##_out)(const Tensor& self, const Tensor& out) { apply(*this, op##_stub); }
            #define OP(op) NOTE(#op) STRUCTURED(op)
            OP(cos)
            OP(
              neg)
            Tensor neg_sparse(const Tensor& self) {}
            """,
        "Loops.cpp": """\
            #define LOOP(op, ...) void op##_loop(__VA_ARGS__) {} REGISTER_DISPATCH(op##_stub, &op##_loop)
            LOOP(neg, Iterator& iter, int n)
            REGISTER_AVX2_DISPATCH(neg_stub, &neg_loop)
            """,
    }
    report = search("neg.default", files)
    assert outline(report["cpp"]) == [
        ("kernel", "neg_out", "Ops.cpp:5", ("stub", "neg_stub", "Loops.cpp:2", ("kernel", "neg_loop", "Loops.cpp:2"))),
        ("kernel", "neg_sparse", "Ops.cpp:7"),
    ]
    assert report["cpp"][0]["keys"][:2] == ["CPU", "CUDA"]
    assert "neg_sparse_csr" in report["not_found"]
    assert "neg_sparse" not in report["not_found"]


def test_a_function_of_the_same_name_is_not_the_kernel(search):
    files = {
        "A.cpp": "namespace at::native::phone {\nTensor relu(Tensor& x) {}\n}",
        "B.cpp": "namespace at::native {\nnamespace {\nTensor relu(Tensor& x) {}\n}\n}",
        "C.cpp": "namespace at::native {\nstruct Layer {\nTensor relu(Tensor& x) {}\n};\n}",
        "D.cpp": """\
            namespace at { namespace native {
            #if !HAS_LIBRARY
            Tensor relu(const Tensor& x) { TORCH_CHECK(false, "built without it"); }
            #else
            Tensor relu(const Tensor& x, Options options = {}) __attribute {}
            #endif
            }}
            """,
    }
    assert outline(search("relu.default", files)["cpp"]) == [("kernel", "relu", "D.cpp:5")]


def test_a_body_ends_where_it_does_in_each_branch_of_the_preprocessor(search):
    text = """\
        Tensor relu(const Tensor& x) {
        #ifdef NEW
          if (fast(x)) {
        #else
          if (x.is_small()) {
        #endif
            forward<<<1, 1>>>(x);
          }
        }
        void unrelated() {
        #pragma unroll
          if (true) { backward<<<1, 1>>>(); }
        }
        """
    found = outline(search("relu.default", {"A.cu": text})["cpp"])
    assert found == [("kernel", "relu", "A.cu:1", "launches forward at A.cu:7")]


def test_helpers_in_other_files_and_functors_are_followed_once(search):
    files = {
        "A.cpp": """\
            Tensor relu(const Tensor& x) { Table<int>::apply(x); hidden(x); return start(x); }
            Tensor relu_sparse(const Tensor& x) { return start(x); }
            """,
        "B.cu": """\
            struct Launcher { void operator()() { cudnnSetStream(s); clip<<<1, 1>>>(); } };
            Tensor start(const Tensor& x) { return run<Launcher>(x); }
            static void hidden(const Tensor& x) { wrong<<<1, 1>>>(); }
            void apply(const Tensor& x) { wrong<<<1, 1>>>(); }
            """,
    }
    launcher = ("helper", "Launcher", "B.cu:1", "launches clip at B.cu:1")
    assert outline(search("relu.default", files)["cpp"]) == [
        ("kernel", "relu", "A.cpp:1", ("helper", "start", "B.cu:2", launcher)),
        ("kernel", "relu_sparse", "A.cpp:2", ("helper", "start", "B.cu:2", "as above")),
    ]


@pytest.mark.parametrize("operator", ["add.Tensor", "add.out"])
def test_each_structured_form_has_the_meta_function_and_the_ufunc(operator, search):
    files = {
        "A.cpp": "TORCH_META_FUNC2(add, Tensor) (const Tensor& a) {}",
        "add.h": "namespace at::native::ufunc {\ntemplate <class T>\nT add(T a, T b) no_sanitizer {}\n}",
    }
    assert outline(search(operator, files)["cpp"]) == [("meta function", "add", "A.cpp:1"), ("ufunc", "add", "add.h:3")]


def test_a_checkout_whose_yaml_cannot_be_read_says_what_to_do(tmp_path, capsys):
    source_tree(tmp_path / "aten/src/ATen", "- func: op(Tensor self) -> Tensor\n- func: op2(Tensor self\n")
    assert main(["explain", "op", "--source", str(tmp_path)]) == 1
    assert "give --aten" in capsys.readouterr().err


def test_a_library_of_ones_own(explain):
    folder = ROOT / "examples/quickstart"
    flags = ["--ops", folder / "softclip.yaml", "--derivatives", folder / "derivatives.yaml", "--source", folder]
    report = explain("myops::softclip", *flags, "--json")
    assert [overload["name"] for overload in report["overloads"]] == [f"myops::softclip{x}" for x in ("", ".out", "_")]
    first = report["overloads"][0]
    assert {kernel["key"] for kernel in first["kernels"]} == {"CPU", "CUDA", "Meta", "Autograd", "FuncTorchBatched"}
    assert [formula["names"] for formula in first["formulas"]] == ["self", "result"]
    assert [overload["formulas_of"] for overload in report["overloads"]] == ["myops::softclip", None, "myops::softclip"]
    assert "softclip_ufunc.cpp" in report["files"]
    assert [(f["kind"], f["place"].partition(":")[0]) for f in report["cpp"]] == [("ufunc", "softclip_math.h")]


@pytest.mark.parametrize(
    ("typed", "meant"), [("rellu", "relu"), ("add.Tensr", "add.Tensor"), ("at::relu", "aten::relu")]
)
def test_a_near_name_is_suggested(typed, meant, explain, capsys):
    assert main(["explain", typed]) == 1
    assert capsys.readouterr().err.endswith(f"no operator is named '{typed}'\nhelp: did you mean '{meant}'?\n")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("torch.ops.aten.relu.default", "relu"),
        ("aten.add.Tensor", "add.Tensor"),
        ("torch.relu_", "relu_"),
        ("torch.Tensor.relu_", "relu_"),
        ("F.layer_norm", "layer_norm"),
        ("torch.linalg.svd.U", "linalg_svd.U"),
    ],
)
def test_pythons_spelling_of_a_name(typed, meant, explain):
    assert [overload["name"] for overload in explain(typed, "--json")["overloads"]] == [f"aten::{meant}"]


@pytest.mark.reference
@pytest.mark.parametrize("operator", ["add", "linear", "zeros", "linalg_svd", "view", "slice"])
def test_the_python_functions_are_those_of_the_installed_torch(operator, explain):
    import torch

    owners = {"torch": torch._C._VariableFunctions, "torch.Tensor": torch._C.TensorBase}
    owners |= {f"torch._C._{name}": getattr(torch._C, f"_{name}") for name in ("nn", "linalg")}
    found = set()
    for overload in explain(operator, "--json")["overloads"]:
        found |= {(each["owner"], each["signature"].partition("(")[0]) for each in overload["bindings"]}
    names = (operator, f"{operator}_")
    assert found == {(owner, name) for owner in owners for name in names if hasattr(owners[owner], name)}


def test_an_overload_shows_the_signatures_that_reach_it(explain):
    [out] = explain("add.out", "--json")["overloads"]
    assert [each["signature"] for each in out["bindings"]] == [
        "add(Tensor input, Scalar alpha, Tensor other, *, Tensor out=None)|deprecated",
        "add(Tensor input, Tensor other, *, Scalar alpha=1, Tensor out=None)",
    ]
    assert "through THPVariable_linear in python_nn_functions.cpp" in explain("torch._C._nn.linear")
    assert "no generated binding; torch.ops.aten.add.Scalar calls it" in explain("add.Scalar")
