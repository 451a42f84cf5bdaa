"""`executorch_kernel_library` in a user's workspace."""

import re
import subprocess
import sys

import pytest

from tests.support.bazel.workspace import CACHED, MODULE, configured, workspace_in
from tests.support.executorch import FEATURES

pytestmark = pytest.mark.cpp

LOAD = 'load("@rules_torchgen//rules:defs.bzl", "executorch_kernel_library", "torch_op_selection")\n'


def entry(name, kernel):
    return f"- func: t::{name}() -> int\n  kernels: [{{kernel_name: t::{kernel}}}]\n"


def kernel(name, body):
    return f"int64_t t::native::{name}(torch::executor::KernelRuntimeContext&) {{ {body}; }}\n"


FILES = {
    "MODULE.bazel": MODULE,
    "lib/functions.yaml": entry("a", "fast_a") + entry("unused", "unused") + entry("undefined", "undefined"),
    "lib/fallback.yaml": entry("a", "slow_a") + entry("b", "b") + entry("c", "c"),
    "lib/answer.h": "constexpr int kAnswer = 42;\n",
    "lib/kernels.cpp": '#include "NativeFunctions.h"\n#include "lib/answer.h"\n'
    + kernel("fast_a", "return kAnswer")
    + kernel("unused", "return 0"),
    "lib/b.cpp": "#include <executorch/runtime/kernel/kernel_runtime_context.h>\n"
    "namespace t::native { int64_t b(torch::executor::KernelRuntimeContext&) { return 2; } }\n",
    "lib/BUILD": LOAD
    + """
package(default_visibility = ["//visibility:public"])
torch_op_selection(name = "part", ops = ["t::b"])
torch_op_selection(name = "ops", ops = ["t::a"], deps = [":part"])
RUNTIME = "@rules_torchgen//third_party/executorch:runtime"
cc_library(name = "b", srcs = ["b.cpp"], copts = ["-std=c++17"], deps = [RUNTIME])
executorch_kernel_library(
    name = "first",
    functions_yaml = "functions.yaml",
    fallback_yaml = "fallback.yaml",
    selection = ":ops",
    srcs = ["kernels.cpp"],
    hdrs = ["answer.h"],
    deps = [":b"],
    copts = ["-fvisibility=hidden"],
)
""",
    "app/b.yaml": entry("b", "b"),
    "app/manual.yaml": entry("late", "late"),
    "app/late.cpp": '#include "NativeFunctions.h"\n' + kernel("late", "throw std::exception()"),
    "app/empty.cpp": "int main() {}\n",
    "app/between.cpp": "",
    "app/main.cpp": """
        #include <cstdio>
        #include <executorch/runtime/kernel/kernel_runtime_context.h>
        #include <executorch/runtime/kernel/operator_registry.h>
        #include "app/manual/RegisterKernels.h"
        #include "lib/answer.h"
        using namespace executorch::runtime;
        static void call_each() {
          for (const char* name : {"t::a", "t::b", "t::c", "t::unused", "t::late"}) {
            if (!registry_has_op_function(name)) continue;
            EValue result(int64_t{0}), *stack[] = {&result};
            KernelRuntimeContext context;
            get_op_function_from_registry(name).get()(context, {stack, 1});
            std::printf("%s=%d%s ", name, int(result.toInt()), context.failure_state() == Error::Ok ? "" : "!");
          }
        }
        int main() {
          call_each();
          std::printf("then ");
          if (torch::executor::register_late() == Error::Ok) call_each();
        }
    """,
    "app/BUILD": LOAD
    + """
executorch_kernel_library(name = "second", custom_ops_yaml = "b.yaml", deps = ["//lib:b"])
executorch_kernel_library(
    name = "manual",
    custom_ops_yaml = "manual.yaml",
    srcs = select({"//conditions:default": ["late.cpp"]}),
    registration_function = "register_late",
    exception_boundary = True,
    shards = 2,
)
cc_library(name = "between", srcs = ["between.cpp"], deps = ["//lib:first"])
cc_binary(name = "binary", srcs = ["main.cpp"], copts = ["-std=c++17"], deps = [":between", ":manual"])
cc_test(name = "test", srcs = ["main.cpp"], copts = ["-std=c++17"], deps = [":between", ":manual"])
cc_binary(name = "libshared.so", linkshared = True, deps = [":between"])
cc_binary(name = "twice_binary", srcs = ["empty.cpp"], deps = [":between", ":second"])
cc_test(name = "twice_test", srcs = ["empty.cpp"], deps = [":between", ":second"])
""",
}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with workspace_in(tmp_path_factory.mktemp("executorch"), FILES) as workspace:
        yield workspace


def built(workspace, package, name):
    workspace.succeed("build", CACHED, f"//{package}:{name}")
    return workspace.root / "bazel-bin" / package / name


def symbols(path):
    return subprocess.check_output(["nm", "-C", path], text=True)


@pytest.mark.parametrize("name", ["binary", "test"])
def test_the_selected_kernels_are_registered_and_no_others_are_linked(workspace, name):
    program = built(workspace, "app", name)
    assert subprocess.check_output([program], text=True) == "t::a=42 t::b=2 then t::a=42 t::b=2 t::late=0! "
    assert set(re.findall(r" t::native::(\w+)", symbols(program))) == {"fast_a", "b", "late"}


def test_a_shared_library_keeps_the_registrations(workspace):
    names = symbols(built(workspace, "app", "libshared.so"))
    assert " U executorch::runtime::register_kernels(" in names
    assert set(re.findall(r" t::native::(\w+)", names)) == {"fast_a", "b"}


@pytest.mark.parametrize("name", ["twice_binary", "twice_test"])
def test_one_kernel_in_two_libraries_names_both(workspace, name):
    report = workspace.fail(CACHED, f"//app:{name}")
    (error,) = re.findall(r".*(?:multiple definition|duplicate symbol).*(?:\n.*){,4}", report)
    assert "t::op_b::overload_default" in error
    assert re.search(r"/lib/(lib|_objs/)?first\b", error)
    assert re.search(r"/app/(lib|_objs/)?second\b", error)


def test_custom_operators_alone_need_no_torch_on_the_device(workspace):
    labels = workspace.succeed("cquery", "deps(//app:manual)")
    assert "torchgen_executorch//" in labels
    assert "torchgen_torch" not in labels
    assert "executorch_export" not in labels


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ("", "give `functions_yaml` or `custom_ops_yaml`"),
        ('functions_yaml = ["f.yaml"]', "`functions_yaml` must be one label"),
        ('functions_yaml = "f.yaml", dtypes = "Float"', "`dtypes` must be a plain list"),
        ('functions_yaml = "f.yaml", registration_function = "a b"', "it names a C++ function"),
        ('functions_yaml = "f.yaml", aten_mode = 1', "`aten_mode` must be a plain bool"),
        ('functions_yaml = "f.yaml", export_srcs = ["a.cpp"]', "they need `custom_ops_yaml`"),
        ('functions_yaml = "f.yaml", ops = []', "executorch_kernel_library has no attribute `ops`"),
    ],
)
def test_a_wrong_attribute(workspace, attributes, message):
    workspace.write("wrong/BUILD", f'{LOAD}executorch_kernel_library(name = "k", {attributes})\n')
    assert message in workspace.fail("//wrong:k")


CHECKS = """
load("@rules_torchgen//rules:defs.bzl", "executorch_selection_test")
# The runtime itself has the last of these.
torch_op_selection(name = "ops", ops = ["t::late", "aten::sym_size.int"], deps = ["//lib:ops"])
torch_op_selection(name = "more", srcs = ["traced.yaml"], deps = [":ops"])
LIBRARIES = ["//lib:first", "//app:manual"]
executorch_selection_test(
    name = "all_found",
    selection = ":ops",
    deps = LIBRARIES,
    registration_functions = ["register_late"],
)
executorch_selection_test(name = "lacking", selection = ":more", deps = LIBRARIES)
"""


def test_each_selected_operator_has_a_kernel_in_some_linked_library(workspace):
    workspace.write("checks/BUILD", LOAD + CHECKS)
    workspace.write("checks/traced.yaml", "operators:\n  t::c: {}\n  t::inner: {is_root_operator: false}\n")
    flags = [CACHED, "--test_output=errors", "--nocheck_visibility"]
    workspace.succeed("test", *flags, "//checks:all_found")
    done = workspace.run("test", *flags, "//checks:lacking")
    assert done.returncode == 3, done.stderr
    # The first library has `t::c`, but does not select it.
    assert sorted(re.findall("no linked library has a kernel for '(.*)'", done.stdout)) == ["t::c", "t::late"]
    assert "checks/traced.yaml:2:3: error" in done.stdout


def test_a_misspelt_name_in_a_rule(workspace):
    build = """
torch_op_selection(name = "ops", ops = ["t::unusde"])
torch_op_selection(name = "meant", external_ops = ["t::unusde"], deps = [":ops"])
executorch_kernel_library(name = "wrong", custom_ops_yaml = "f.yaml", selection = ":ops")
executorch_kernel_library(name = "right", custom_ops_yaml = "f.yaml", selection = ":meant")
"""
    workspace.write("misspelt/BUILD", LOAD + build)
    workspace.write("misspelt/f.yaml", entry("unused", "unused"))
    report = workspace.fail("//misspelt:wrong/generate")
    assert "misspelt/ops.selection.json:3:6: error: this library has no operator 't::unusde'" in report
    assert "did you mean 't::unused'?" in report
    workspace.succeed("build", "//misspelt:right/generate")


@pytest.mark.slow
def test_without_kernels_for_pytorch_the_export_library_has_stubs(workspace):
    workspace.write("stubs/BUILD", LOAD + 'executorch_kernel_library(name = "k", custom_ops_yaml = "custom_ops.yaml")')
    workspace.write("stubs/custom_ops.yaml", (FEATURES / "custom_ops.yaml").read_text())
    code = f"import torch; torch.ops.load_library({str(built(workspace, 'stubs', 'libk_export.so'))!r})\n"
    code += "torch.ops.mine.blend.out(torch.ones(1), None, out=torch.ones(1))"
    report = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert "NotImplementedError: mine::blend.out can be exported, but has a kernel only in ExecuTorch" in report


@pytest.mark.slow
def test_aten_mode(workspace):
    workspace.write("aten/main.cpp", (FEATURES / "aten_mode.cpp").read_text())
    schema = "mine::scale(Tensor self, SymInt factor) -> (Tensor, SymInt)"
    workspace.write("aten/f.yaml", f"- func: {schema}\n  kernels: [{{kernel_name: mine::scale}}]\n")
    workspace.write(
        "aten/BUILD",
        LOAD
        + """
torch_op_selection(name = "ops", ops = ["aten::add.out", "aten::sum.IntList_out", "aten::sym_size.int", "mine::scale"])
HEADERS = "@rules_torchgen//third_party/executorch:aten_mode_headers"
cc_library(name = "quiet", defines = ["ET_LOG_ENABLED=0"], deps = [HEADERS])
executorch_kernel_library(
    name = "k",
    functions_yaml = "f.yaml",
    selection = ":ops",
    aten_mode = True,
    exception_boundary = True,
    runtime = ":quiet",
    copts = ["-O0"],
)
cc_binary(name = "main", srcs = ["main.cpp"], copts = ["-std=c++20"], deps = [":k"])
""",
    )
    assert subprocess.check_output([built(workspace, "aten", "main")], text=True).splitlines() == [
        "4 kernels",
        "aten::add.out error 0: 18 18",
        "aten::add.out error 1:",
        "aten::sum.IntList_out error 0: 6 0",
        "aten::sym_size.int error 0: 4",
        "mine::scale error 0: 12 3",
    ]


@pytest.mark.slow
def test_the_version_is_a_setting(tmp_path):
    files = {"BUILD": "", "pins.txt": "--no-index\nexecutorch==0.0.7\n"}
    files["MODULE.bazel"] = configured('executorch_requirements = "//:pins.txt"')
    with workspace_in(tmp_path, files) as workspace:
        assert "executorch==0.0.7" in workspace.fail("@rules_torchgen//third_party/executorch:runtime")
