"""The build rules' step for autograd: an edit reaches few sources, and a header set has all that its source reads.

`benchmarks/autograd_edits.py` counts the compiles under Bazel.
"""

import re
import shutil
import subprocess
from collections import Counter

import pytest

from benchmarks.edits_of_yaml import AUTOGRAD_EDITS, AUTOGRAD_SHARE
from tests.aten.test_bazel_add_ons import AUTOGRAD, AUTOGRAD_PLAN, recompiled, run_step
from tests.aten.test_bazel_plan import plan
from tests.support.compiler import CXX
from tests.support.trees import ATEN_IN_WHEEL, SITE, other_torch
from torchgen_lib.cli.build_steps import main as build
from torchgen_lib.cpp.used_names import used_names
from torchgen_lib.emit.slices import decode_slice

OPERATORS = """\
- func: sin(Tensor self) -> Tensor
  dispatch: {CPU: sin_cpu}
- func: mul.Tensor(Tensor self, Tensor other) -> Tensor
  dispatch: {CPU: mul_cpu}
- func: mul.Scalar(Tensor self, Scalar other) -> Tensor
  dispatch: {CPU: mul_cpu}
- func: poisson(Tensor self, Generator? generator=None) -> Tensor
  dispatch: {CPU: _s_poisson_cpu}
  tags: nondeterministic_seeded
  autogen: poisson.out
- func: helper(Tensor self) -> Tensor
  dispatch: {CPU: helper_cpu}
- func: helper.out(Tensor self, SymInt n, *, Tensor(a!) out) -> Tensor(a!)
- func: ones(SymInt[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, \
bool? pin_memory=None) -> Tensor
  dispatch: {CompositeExplicitAutograd: ones}
"""
DERIVATIVES = """\
- name: sin(Tensor self) -> Tensor
  self: grad * self.cos().conj()
  result: auto_element_wise

- name: poisson(Tensor self, Generator? generator=None) -> Tensor
  self: grad

- name: mul.Tensor(Tensor self, Tensor other) -> Tensor
  self: grad * other
  other: grad * self
  result: other_t * self_p + self_t * other_p

- name: mul.Scalar(Tensor self, Scalar other) -> Tensor
  self: grad * other
"""
# So that every shard has nodes and views.
for number in range(30):
    OPERATORS += f"- func: more{number}(Tensor(a) self) -> Tensor(a)\n  dispatch: {{CPU: more{number}}}\n"
    OPERATORS += f"- func: more{number}_copy(Tensor self) -> Tensor\n  dispatch: {{CPU: copy}}\n  tags: view_copy\n"
    DERIVATIVES += f"- name: more{number}(Tensor(a) self) -> Tensor(a)\n  self: grad\n"


def autograd(folder, operators, derivatives, templates=AUTOGRAD / "templates"):
    folder.mkdir(exist_ok=True)
    (folder / "derivatives.yaml").write_text(derivatives)
    flags = ["--derivatives", folder / "derivatives.yaml", "--autograd-templates", templates]
    return run_step("autograd", folder, operators, *flags, *AUTOGRAD_PLAN.arguments)


@pytest.fixture(scope="module")
def before(tmp_path_factory):
    return autograd(tmp_path_factory.mktemp("before"), OPERATORS, DERIVATIVES)


def test_the_rules_declare_every_file(before):
    declared = [f"include/{path}" for path in AUTOGRAD_PLAN.headers]
    for source in AUTOGRAD_PLAN.sources:
        declared += [f"src/{source}.cpp", f"slices/{source}.json"]
    assert sorted(before) == sorted(declared)


@pytest.mark.parametrize("name", AUTOGRAD_EDITS)
def test_an_edit_recompiles_few_sources(name, before, tmp_path):
    edit = AUTOGRAD_EDITS[name]
    after = autograd(tmp_path, edit.operators(OPERATORS), edit.derivatives(DERIVATIVES))
    assert len(recompiled(before, after)) == edit.budget


def test_moving_an_entry_recompiles_nothing(before, tmp_path):
    first, rest = DERIVATIVES.split("\n\n", 1)
    assert recompiled(before, autograd(tmp_path, OPERATORS, f"{rest}{first}\n")) == []


def headers_in(files, source):
    return {task.path: task for task in decode_slice(files[f"slices/{source}.json"], "headers")}


@pytest.mark.parametrize(
    ("call", "header"),
    [
        ("helper(grad)", "helper.h"),
        ("at::helper (grad)", "helper.h"),
        ("at::helper_symint_outf(grad, 1, grad)", "helper.h"),
        ("at::symint::helper_out<int64_t>(grad, grad, 1)", "helper.h"),
        ("apply(&at::helper, grad)", "helper.h"),
        ("at::_ops::helper_out::call(grad, 1, grad)", "helper_ops.h"),
        ("at::redispatch::helper(grad.key_set(), grad)", "helper_ops.h"),
        ("at::native::helper_cpu(grad)", "helper_native.h"),
        ("torch::ones({1})", "ones.h"),
    ],
)
def test_a_formula_gets_the_header_of_what_it_calls(call, header, before, tmp_path):
    after = autograd(tmp_path, OPERATORS, DERIVATIVES.replace("  self: grad\n", f"  self: {call}\n", 1))
    (source,) = recompiled(before, after)
    added = headers_in(after, source).keys() - headers_in(before, source).keys()
    assert f"ATen/ops/{header}" in added
    umbrellas = [task for path, task in headers_in(after, source).items() if "/ops/" not in path]
    assert any(f"ATen/ops/{header}" in task.includes for task in umbrellas)


def test_a_template_can_ask_for_a_header_that_hand_written_code_needs(before, tmp_path):
    templates = shutil.copytree(AUTOGRAD / "templates", tmp_path / "templates")
    template = templates / "Functions.cpp"
    template.write_text("#include <ATen/ops/helper.h>\n" + template.read_text())
    after = autograd(tmp_path, OPERATORS, DERIVATIVES, templates)
    added = headers_in(after, "Functions_0").keys() - headers_in(before, "Functions_0").keys()
    assert added == {"ATen/ops/helper.h", "ATen/ops/helper_ops.h"}


def test_a_member_a_variable_a_comment_and_a_string_are_no_calls():
    used = used_names('Tensor pad = self.sum(range) /* cat(x) */ + at :: cos(f<T>("stack(x)")); // eye(2)')
    assert used.functions == {"at": {"cos"}, "": {"f"}}
    assert used.words == {"Tensor", "pad", "self", "range", "at", "cos", "f", "T"}


def test_a_narrowed_header_has_its_classes_as_the_whole_one_has_them(before):
    """Anything else would break C++'s one-definition rule."""
    found = Counter()
    for source in AUTOGRAD_PLAN.sources:
        for path, task in headers_in(before, source).items():
            if path.startswith("torch/"):
                for text in re.findall(r"(?ms)^struct \w*(?:Backward\w+|ViewFunc) .*?^};", task.content):
                    assert text.encode() in before[f"include/{path}"]
                    found[text] += 1
    # Each class is in two sets: that of its methods, and that of the kernel that makes it.
    assert len(found) == 4 + 3 * 30
    assert set(found.values()) == {2}


def write_header_sets(site, folder):
    """Runs the step on a wheel's own files, and writes the core headers and each source's set into `sets/`."""
    aten = site / ATEN_IN_WHEEL
    inputs = ["--native-functions", aten / "native/native_functions.yaml", "--tags", aten / "native/tags.yaml"]
    inputs += ["--templates", aten / "templates", "--native-aot-ops", *plan(ufuncs=["add"]).arguments]
    own_inputs = ["--derivatives", aten / "../autograd/derivatives.yaml"]
    own_inputs += ["--autograd-templates", aten / "../autograd/templates", *AUTOGRAD_PLAN.arguments]
    slices = [folder / "aten/core_headers.json", *(folder / f"slices/{name}.json" for name in AUTOGRAD_PLAN.sources)]
    sets = [folder / "sets" / path.stem for path in slices]
    for command in (
        ["plan", *inputs, "-d", folder / "aten"],
        ["autograd", *inputs, *own_inputs, "-d", folder],
        ["headers", *slices, "--templates", aten / "templates", "-d", *sets],
    ):
        assert build.main(list(map(str, command))) == 0
    return folder


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return write_header_sets(SITE, tmp_path_factory.mktemp("installed"))


# PyTorch's hand-written headers call the first eight, and nearly every shard calls the other two.
CALLED_EVERYWHERE = {"_sparse_compressed_tensor_unsafe", "empty_like", "size", "std_mean", "stride", "var_mean"}
CALLED_EVERYWHERE |= {"view_copy", "zeros", "_efficientzerotensor", "zeros_like"}


@pytest.mark.long
def test_any_function_of_aten_reaches_a_small_share_of_the_bytes(installed):
    sizes = {source: (installed / f"src/{source}.cpp").stat().st_size for source in AUTOGRAD_PLAN.sources}
    views = {header.name.removesuffix("_ops.h") for header in installed.glob("sets/ViewFuncs/ATen/ops/*_ops.h")}
    reached = Counter()
    for source, size in sizes.items():
        headers = installed / "sets" / source / "ATen"
        # These have the signatures. Those of Tensor's methods are among the core headers instead.
        roots = {header.name.removesuffix("_ops.h") for header in headers.glob("ops/*_ops.h")}
        if (headers / "FunctionalInverses.h").exists():
            roots |= views
        for root in roots:
            reached[root] += size / sum(sizes.values())
    assert len(reached) > 900
    assert {root for root, share in reached.items() if share > AUTOGRAD_SHARE} == CALLED_EVERYWHERE


@pytest.mark.cpp
@pytest.mark.parametrize(
    "version", ["installed", *(pytest.param(v, marks=pytest.mark.slow) for v in ("2.14.1", "2.15.0", "2.16.0"))]
)
def test_a_source_reads_no_generated_header_outside_its_sets(version, request, tmp_path):
    site = SITE if version == "installed" else other_torch(version)
    folder = request.getfixturevalue("installed") if version == "installed" else write_header_sets(site, tmp_path)
    include = site / "torch/include"
    generated = r"ATen/ops/(?!from_blob\.h|tensor\.h)|ATen/\w*Functions\.h|ATen/Operators\.h|ATen/core/aten_interned"
    generated = rf"torch/include/(?:{generated}|torch/csrc/autograd/generated/)\S*"
    for source in ("ADInplaceOrViewType_0", "Functions_0", "TraceType_0", "VariableType_0", "ViewFuncs"):
        flags = [
            "-std=c++20",
            "-DAT_PER_OPERATOR_HEADERS",
            f"-I{folder}/sets/{source}",
            f"-I{folder}/sets/core_headers",
        ]
        flags += ["-isystem", include, "-isystem", include / "torch/csrc/api/include"]
        command = [*CXX, *flags, "-M", folder / f"src/{source}.cpp"]
        read = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        assert "sets/core_headers/ATen/core/TensorBody.h" in read
        assert re.findall(generated, read) == [], source
