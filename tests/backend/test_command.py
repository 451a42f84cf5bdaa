"""What `backend` and `lazy` declare, register and refuse. The Bazel tests in example/ run their output."""

import re
import subprocess

import pytest

from benchmarks.backends import commands
from tests.support import aten_facts
from tests.support.libraries import write_files
from tests.support.skips import CORPUS, needs_corpus
from tests.support.trees import ATEN, ROOT, TAGS, contents, differences
from torchgen_lib import InputError, parse_backend_yaml, parse_native_yaml
from torchgen_lib.backend.backend_file import KEYS
from torchgen_lib.cli.lazy import _KERNEL_NAME_FLAGS
from torchgen_lib.cli.main import main
from torchgen_lib.load import aten_operators
from torchgen_lib.model.dispatch import BackendMetadata

HEAD = "backend: PrivateUse1\ncpp_namespace: mine\n"
VARIED = """\
backend: XLA
cpp_namespace: a::b
full_codegen: [add.Tensor, clamp, cat, native_layer_norm, expand_copy, gelu, sum.dim_IntList, div.Tensor_mode]
ir_gen: [convolution_backward, bernoulli]
supported: [empty.memory_format, abs, abs_, max.dim, full, relu_]
autograd: [max_pool2d, silu]
symint: [empty.memory_format, expand_copy]
non_native:
  - func: cast(Tensor input, ScalarType dtype, ScalarType? stype) -> Tensor
    opkind: ltc_cast
    properties: [ShapeCompute, CreateFn]
  - func: constant(Scalar value, SymInt size) -> Tensor
    properties: [TreatScalarsAsConstants, CanBeReusedDeclOnly]
"""


@pytest.fixture(scope="module")
def aten():
    return parse_native_yaml(ATEN / "native/native_functions.yaml", TAGS)


@pytest.fixture
def run(aten, tmp_path, monkeypatch, capsys):
    """Runs a command on `b.yaml` among `files`. Gives the status, the messages and the generated text."""
    # Advice for a wrong name needs all of ATen, which the tests load only once.
    monkeypatch.setattr(aten_operators, "parse_native_yaml", lambda *_: aten)
    monkeypatch.chdir(tmp_path)

    def run(command, files, *flags):
        write_files(tmp_path, files if isinstance(files, dict) else {"b.yaml": files})
        status = main([command, "-s", "b.yaml", "-o", "out", *map(str, flags)])
        return (
            status,
            capsys.readouterr().err,
            {name: data.decode() for name, data in contents(tmp_path / "out").items()},
        )

    return run


def registered(folder):
    return {text for kind, text in aten_facts.tree_facts(folder, ["impl"]) if kind == "impl"}


@pytest.mark.reference
@pytest.mark.parametrize("kind", ["backend", "lazy"])
@pytest.mark.parametrize("source", ["varied", pytest.param("xla", marks=needs_corpus)])
def test_same_facts_as_torchgen(source, kind, aten, tmp_path):
    path = CORPUS / "xla/xla_native_functions.yaml" if source == "xla" else write_files(tmp_path, {"v": VARIED}) / "v"
    for who, command in commands(path, tmp_path)[kind].items():
        subprocess.run([*command, *["--shards", "3"] * (who == "ours")], cwd=ROOT, check=True)
    found, count = differences(tmp_path / "torchgen", tmp_path / "ours")
    # Only ours keeps the derivatives of the operators that ATen decomposes.
    composites = {f"XLA: {f.qualified_name}" for f in aten.native_functions if f.decomposes and f.func.returns}
    assert found == sorted(f"extra impl: Autograd{each}" for each in registered(tmp_path / "torchgen") & composites)
    assert count > (1000 if source == "xla" else 40)


@needs_corpus
def test_a_real_overlay(aten):
    backend = parse_backend_yaml(CORPUS / "torch-rbln/native/native_functions.yaml", aten)
    kernels = {str(f.func.name): backend.kernel_of(f) for f in aten.native_functions if backend.kernel_of(f)}
    assert backend.name == "PrivateUse1"
    assert kernels["add.out"] == BackendMetadata("add_out_rbln", "at::native", structured=True)
    assert kernels["add_.Tensor"] == kernels["add.out"]
    assert kernels["linear"] == BackendMetadata("linear_rbln", "at::native", structured=False)


@needs_corpus
def test_a_real_overlay_that_repeats_atens_other_kernels(aten):
    backend = parse_backend_yaml(CORPUS / "torch-xpu-ops/native/native_functions.yaml", aten, skip_unknown=True)
    assert {k.registration.key for k in backend.kernels} == {"XPU", "SparseXPU", "SparseCsrXPU", "NestedTensorXPU"}
    assert len(backend.kernels) > 1000
    assert len(backend.warnings) < 20


@needs_corpus
def test_every_dropped_operator_is_reported_in_one_run(aten):
    path = CORPUS / "ratex/raf_native_functions.yaml"
    listed = set(re.findall(r"^  - (\S+)", path.read_text(), re.M))
    dropped = listed - {str(f.func.name) for f in aten.native_functions}
    with pytest.raises(InputError) as error:
        parse_backend_yaml(path, aten)
    assert {re.search("'(.+)'", d.message)[1] for d in error.value.diagnostics} == dropped
    assert len(dropped) > 1
    assert all(d.help.startswith("did you mean") for d in error.value.diagnostics)
    assert len(parse_backend_yaml(path, aten, skip_unknown=True).warnings) == len(dropped)


def test_skipping_unknown_operators(run, tmp_path):
    files = {"b.yaml": HEAD + "supported: [abs.out, symeig]", "o.yaml": "- func: neg(Tensor x) -> Tensor"}
    status, messages, _ = run("backend", files, "--overlay", "o.yaml", "--skip-unknown")
    assert status == 0
    assert "b.yaml:3:22: warning: this torch has no operator 'symeig', so it is skipped" in messages
    assert "o.yaml:1:9: warning: 'neg' has another schema" in messages
    assert registered(tmp_path / "out") == {"PrivateUse1: aten::abs.out"}


def test_skipping_what_another_torch_has_in_another_form(run, tmp_path):
    overlay = "- func: sign\n  structured: True\n  dispatch: {PrivateUse1: k}\n- func: cos.out\n  dispatch: {CPU: old}"
    files = {"b.yaml": HEAD + "supported: [neg.out]\nsymint: [neg.out]\nstructured: [abs]", "o.yaml": overlay}
    assert run("backend", files, "--overlay", "o.yaml")[1].count(": error: ") == 4
    status, messages, written = run("backend", files, "--overlay", "o.yaml", "--skip-unknown")
    assert (status, messages.count(": warning: ")) == (0, 4)
    assert registered(tmp_path / "out") == {"PrivateUse1: aten::neg.out"}
    assert " neg_out(" in written["PrivateUse1NativeFunctions.h"]


@pytest.mark.parametrize("head", [None, HEAD], ids=["alone", "with a backend's file"])
def test_a_forks_whole_copy_of_atens_file_is_an_overlay(head, run, tmp_path):
    start = "- func: neg.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)\n"
    before, _, after = (ATEN / "native/native_functions.yaml").read_text().partition(start)
    fork = before + start + after.replace("  dispatch:\n", "  dispatch:\n    PrivateUse1: neg_mine\n", 1)
    result = run("backend", {"b.yaml": head, "o.yaml": fork}, "--overlay", "o.yaml") if head else run("backend", fork)
    assert result[:2] == (0, "")
    assert registered(tmp_path / "out") == {f"PrivateUse1: aten::{form}" for form in ("neg", "neg_", "neg.out")}


ABS = "- func: abs.out\n  dispatch: {PrivateUse1: k}\n"
SIGN_OUT = "sign.out(Tensor self, *, Tensor(a!) out) -> Tensor(a!)"


@pytest.mark.parametrize("flags", [[], ["--skip-unknown"]])
@pytest.mark.parametrize(
    ("entry", "advice"),
    [
        ("sign.out\n  structured: True", "add `dispatch: {PrivateUse1: YOUR_KERNEL}`, or remove the entry"),
        ("sign.out\n  dispatch: {}", "add `dispatch: {PrivateUse1: YOUR_KERNEL}`"),
        (SIGN_OUT + "\n  structured: True\n  dispatch: {CPU: sign_out}", "add `dispatch: {PrivateUse1: YOUR_KERNEL}`"),
        (
            "sign\n  structured_delegate: sign.out",
            "give 'sign.out' an entry with `dispatch: {PrivateUse1: YOUR_KERNEL}`",
        ),
        ("abs_", "ATen's composite kernel serves every backend"),
        ("square(Tensor self) -> Tensor", "ATen's composite kernel serves every backend"),
    ],
)
def test_an_overlays_entry_with_no_effect_is_a_fault(entry, advice, flags, run):
    status, messages, files = run("backend", f"{ABS}- func: {entry}", *flags)
    assert (status, files) == (1, {})
    assert re.findall(r"^(\S+): error", messages, re.M) == ["b.yaml:3:9"]
    assert advice in messages


def test_the_other_forms_of_a_structured_kernel_may_have_entries(run):
    forms = "- func: sign\n  structured_delegate: sign.out\n- func: neg_\n"
    files = {"b.yaml": HEAD + "structured: [neg]", "a.yaml": forms}
    files["o.yaml"] = "- func: sign.out\n  structured: True\n  dispatch: {PrivateUse1: k}"
    assert run("backend", files, "--overlay", "a.yaml", "--overlay", "o.yaml")[:2] == (0, "")


@pytest.mark.parametrize("entry", ["sign.out", SIGN_OUT + "\n  structured: True"])
def test_an_entry_that_is_added_to_a_whole_copy_is_checked(entry, run):
    fork = (ATEN / "native/native_functions.yaml").read_text() + ABS
    status, messages, _ = run("backend", f"{fork}- func: {entry}")
    assert status == 1
    assert re.findall(r"^(\S+): error", messages, re.M) == [f"b.yaml:{fork.count(chr(10)) + 1}:9"]


def test_an_overlays_key_that_aten_overrules_is_a_warning(run):
    status, messages, _ = run("backend", ABS + "  variants: function\n  structured_inherits: Mine\n  tags: core\n")
    assert status == 0
    assert re.findall(r"b.yaml:(\d):3: warning: `(\w+)` has no effect", messages) == [
        ("4", "structured_inherits"),
        ("5", "tags"),
    ]


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("supported: [abs]", ["abs", "abs.out", "abs_"]),
        ("supported: [abs]\nuse_out_as_primary: True", ["abs"]),
        ("structured: [neg]", ["neg", "neg.out", "neg_"]),
        ("structured: [neg.out, neg]\nsupported: [neg]", ["neg", "neg.out", "neg_"]),
    ],
)
def test_which_forms_are_registered(text, forms, run, tmp_path):
    assert run("backend", HEAD + text)[0] == 0
    assert registered(tmp_path / "out") == {f"PrivateUse1: aten::{form}" for form in forms}


def test_includes_are_as_asked_and_hold_no_path_of_this_machine(run, tmp_path):
    text = HEAD + "full_codegen: [abs]\nextra_headers: [mine/a.h, <b.h>]"
    shapes = ATEN.parents[2] / "torch/include/torch/csrc/lazy/core/shape_inference.h"
    flags = ["--include-prefix", "mine/gen", "--shape-inference-hdr", shapes, "--node-base-hdr", tmp_path / "node.h"]
    _, _, files = run("lazy", text, *flags)
    assert '#include "mine/a.h"\n#include <b.h>' in files["PrivateUse1NativeFunctions.h"]
    assert '#include "mine/gen/PrivateUse1NativeFunctions.h"' in files["RegisterPrivateUse1.cpp"]
    assert '#include "node.h"' in files["LazyIr.h"]
    assert [name for name, text in files.items() if re.search(r'#include ["<]/', text)] == []


def overlay(*operators):
    return "".join(f"- {{func: {operator}, dispatch: {{XLA: k}}}}\n" for operator in operators)


NODE = HEAD + "non_native:\n- func: "
FAULTS = [
    ("backend", "backend: XLA", "1:1", "has no 'cpp_namespace'"),
    ("backend", "backend: XLB\ncpp_namespace: x", "1:10", "did you mean 'XLA'?"),
    ("backend", "backend: XLA\ncpp_namespace: a.b", "2:16", "needs a C++ namespace"),
    ("backend", "backend: XLA\ncpp_namespace: a::new", "2:19", "cannot be a name"),
    ("backend", HEAD + "class_name: class", "3:13", "cannot be a name"),
    ("backend", "backend: Vulkan\ncpp_namespace: x\nautograd: [abs]", "3:1", "no autograd key"),
    ("backend", HEAD + "suported: [abs]", "3:1", "did you mean 'supported'?"),
    ("backend", HEAD + "supported: abs", "3:12", "needs a list"),
    ("backend", HEAD + "supported: [add]", "3:13", "name an overload: add.Tensor, add.out"),
    ("backend", HEAD + "supported: [torch.ops.aten.abs.default]", "3:13", "did you mean 'abs'?"),
    ("backend", HEAD + "supported:\n- add\n  mm", "4:3", "one operator, not 'add mm'"),
    ("backend", HEAD + "supported: [abs]\nfull_codegen: [abs]", "4:16", "the first is at b.yaml:3:13"),
    ("backend", HEAD + "class_name: abs\nsupported: [abs]", "4:13", "the name of its class"),
    ("backend", HEAD + "extra_headers: a.h b.h", "3:16", "with commas between"),
    ("backend", "backend: XLA\ncpp_namespace: attic::at", "2:23", "would hide the namespace ::at"),
    ("backend", overlay("abs", "is_nonzero"), "2:33", "cannot share the kernel k, which has one type of result"),
    ("backend", overlay("sin.out, structured: True", "cos.out, structured: True"), "2:48", "which is structured"),
    ("lazy", "backend: Lazy\ncpp_namespace: my::torch\nir_gen: [abs]", "3:10", "cannot see ::torch"),
    ("lazy", NODE + "f(Tensor class) -> Tensor", "4:18", "'class' is a C++ keyword"),
    ("lazy", NODE + "f(Tensor a, int a) -> Tensor", "4:25", "two arguments are named 'a'"),
    ("lazy", NODE + "f(Tensor? a, bool has_a) -> Tensor", "4:9", "'has_a' cannot name an argument"),
    ("lazy", NODE + "lower(Tensor a) -> Tensor", "4:9", "cannot be named 'Lower'"),
    ("lazy", NODE + "f() -> Tensor\n  properties: [ShapeCache, ShapeCompute]", "5:16", "keep one of them"),
    ("backend", HEAD + "supported: [abs_]\nautograd: [abs]", "4:12", "'abs_' is on the backend's"),
    ("backend", HEAD + "supported: [abs]\nsymint: [abs]", "4:10", "takes no SymInt"),
    ("backend", HEAD + "structured: [abs]", "3:14", "not structured in ATen"),
    ("backend", HEAD + "supported: [neg.out]\nstructured: [neg]", "4:14", "two PrivateUse1 kernels"),
    ("backend", "[]", "1:1", "names no backend"),
    ("backend", "- func: abs.out\n  structured: True\n  dispatch: {XLA: k}", "2:15", "not a structured out="),
    ("backend", "- func: abs\n  dispatch:\n    XLA: k\n    CPU: k", "4:5", "not a key of the backend XLA"),
    ("backend", "- func: abs(Tensor x) -> Tensor", "1:9", "it is: abs(Tensor self) -> Tensor"),
    ("lazy", HEAD + "ir_gen: [index.Tensor]", "3:10", "cannot hold `Tensor?[] indices`"),
    ("lazy", HEAD + "ir_gen: [unbind_copy.int]", "3:10", "fixed number of results"),
    ("lazy", HEAD + "ir_gen: [abs, abs_]", "3:15", "two nodes would be named Abs"),
    ("lazy", HEAD + "full_codegen: [abs, nextafter.out, conj_physical]", "3:36", "compute_shape_conj_physical(const"),
    (
        "lazy",
        HEAD + "non_native:\n- func: f(Tensor x) -> Tensor\n  properties: [Lowr]",
        "5:16",
        "did you mean 'Lower'?",
    ),
]


@pytest.mark.parametrize(("command", "text", "place", "message"), FAULTS)
def test_fault(command, text, place, message, run):
    status, messages, files = run(command, text)
    assert (status, files) == (1, {})
    assert re.findall(r"^(\S+): error", messages, re.M) == [f"b.yaml:{place}"]
    assert message in messages


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("supported: [view, view]", "b.yaml:3:19: warning: 'view' is listed twice"),
        ("symint: [view]", "b.yaml:3:10: warning: 'view' is only under `symint`"),
    ],
)
def test_an_entry_with_no_effect_is_a_warning(text, warning, run):
    status, messages, _ = run("backend", HEAD + text)
    assert status == 0
    assert warning in messages


def test_headers_with_commas_between(run):
    _, _, files = run("backend", HEAD + """extra_headers: a.h, <b.h>,"c,d.h", e f.h""")
    assert '#include "a.h"\n#include <b.h>\n#include "c,d.h"\n#include "e f.h"' in files["PrivateUse1NativeFunctions.h"]


KERNELS = """
// at::Tensor PrivateUse1NativeFunctions::abs(const at::Tensor& self) {}
at::Tensor PrivateUse1NativeFunctions::
    add(const at::Tensor& self, const at::Tensor& other, const at::Scalar& alpha) {
  return PrivateUse1NativeFunctions::abs(self);
}
TORCH_IMPL_FUNC(neg_out)(const at::Tensor& self, const at::Tensor& out) {}
"""


def test_missing_kernels_are_named_with_their_signatures(run):
    text = HEAD + "supported: [abs, add.Tensor, add.Scalar]\nstructured: [neg, sin]"
    status, messages, _ = run("backend", {"b.yaml": text, "k.cpp": KERNELS}, "--impl-path", "k.cpp")
    assert status == 1
    assert re.findall("error: k.cpp has (.*)", messages) == [
        "no PrivateUse1NativeFunctions::abs",
        "only 1 of the 2 overloads of PrivateUse1NativeFunctions::add",
        "no sin_out",
    ]
    assert "help: define at::Tensor abs(const at::Tensor & self)" in messages
    assert run("backend", HEAD + "supported: [add.Tensor]\nstructured: [neg]", "--impl-path", "k.cpp")[0] == 0


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("auto PrivateUse1NativeFunctions::abs(const at::Tensor& self) -> at::Tensor { return self; }", 0),
        ("""char q = '"'; at::Tensor PrivateUse1NativeFunctions::abs(const at::Tensor& self) { f(""); }""", 0),
        ('auto text = R"x(\n at::Tensor PrivateUse1NativeFunctions::abs(const at::Tensor& self) {}\n)x";', 1),
    ],
    ids=["a trailing return type", "after a quote character", "in a raw string"],
)
def test_a_kernel_is_told_from_other_text(code, status, run):
    assert run("backend", {"b.yaml": HEAD + "supported: [abs]", "k.cpp": code}, "--impl-path", "k.cpp")[0] == status


def test_atens_own_kernels_are_neither_declared_nor_missed(run):
    overlay = "- func: neg.out\n  structured: True\n  dispatch: {XLA: neg_out}\n- func: view\n  dispatch: {XLA: view}"
    status, _, files = run("backend", {"b.yaml": overlay, "k.cpp": ""}, "--impl-path", "k.cpp")
    assert status == 0
    assert re.findall(r"\w*(?:neg|view)\w*", files["XLANativeFunctions.h"]) == ["neg_meta", "neg_native", "view_native"]
    assert run("backend", overlay.replace("XLA: view", "XLA: mine::view"), "--impl-path", "k.cpp")[0] == 1


def test_a_shape_function_is_found_however_it_is_spelt(run):
    files = {
        "b.yaml": HEAD + "full_codegen: [conj_physical]",
        "s.h": "S compute_shape_conj_physical(\n  const Tensor &x);",
    }
    assert run("lazy", files, "--shape-inference-hdr", "s.h")[0] == 0
    files["s.h"] = "S compute_shape_conj_physical(const Tensor& x, int64_t dim);"
    assert run("lazy", files, "--shape-inference-hdr", "s.h")[0] == 1


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (
            "import torchgen_lib as t\nclass A(t.GenLazyIR):\n  def lowering_function(s, x): x.nope",
            "s.py:3:1: error: Attr",
        ),
        ("\ndef (", "s.py:2:1: error: SyntaxError"),
        ("class A: pass", "s.py:1:1: error: this file defines no generator"),
    ],
)
def test_a_fault_in_the_subclasses_is_reported_at_its_line(code, message, run):
    status, messages, files = run("lazy", {"b.yaml": HEAD + "ir_gen: [abs]", "s.py": code}, "--subclasses", "s.py")
    assert (status, files) == (1, {})
    assert messages.startswith(message)


def test_dry_run_writes_nothing(run):
    assert run("backend", HEAD + "supported: [abs]", "--dry_run", "True") == (0, "", {})


def test_the_manuals_have_every_key_and_name():
    backends, lazy = ((ROOT / "docs" / name).read_text() for name in ("backends.md", "lazy.md"))
    assert [key for key in KEYS if f"`{key}`" not in backends] == []
    assert [name for name in _KERNEL_NAME_FLAGS if f"`--{name.replace('_', '-')}`" not in lazy] == []
