"""How `torch_op_library` compiles and links, under real Bazel. example/ tests what the operators do."""

import json
import re
import shutil
import subprocess
import sys
from importlib import metadata

import pytest

from tests.support.bazel.workspace import CACHED, MODULE, ROOT, workspace_in
from tests.support.skips import needs_nvcc

pytestmark = pytest.mark.cpp

LOADS = """
load("@rules_cc//cc:cc_binary.bzl", "cc_binary")
load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_torchgen//rules:defs.bzl", "torch_op_library")
load("@rules_torchgen//tools:python_test.bzl", "python_binary")
"""
TWICE = "- func: twice(Tensor self) -> Tensor\n"

# Two libraries of one name and one namespace, whose headers have one name too. The second depends on the first.
INNER = {
    "inner/ops.yaml": TWICE,
    "inner/twice.cpp": """
#include "ops_native.h"
at::Tensor myops::native::twice(const at::Tensor& self) { return self.add(self); }
""",
    "inner/wrong.cpp": """
#include "ops_native.h"
namespace myops::native {
at::Tensor twice(at::Tensor& self) { return self; }
}
""",
    "inner/BUILD": LOADS
    + """
[config_setting(name = name, define_values = {"kernel": name}) for name in ["missing", "wrong"]]
torch_op_library(
    name = "ops",
    namespace = "myops",
    ops = ["ops.yaml"],
    srcs = select({":missing": [], ":wrong": ["wrong.cpp"], "//conditions:default": ["twice.cpp"]}),
    copts = ["-O0"],
    deps = ["//counter"],
    visibility = ["//visibility:public"],
)
""",
    "counter/counter.cpp": '#include <cstdio>\nstatic const int loaded = std::puts("counter");\n',
    "counter/BUILD": LOADS
    + 'cc_library(name = "counter", srcs = ["counter.cpp"], alwayslink = True, visibility = ["//inner:__pkg__"])',
}
OUTER = {
    "outer/ops.yaml": "- func: fourfold(Tensor self) -> Tensor\n",
    "outer/fourfold.cpp": """
#include "inner/ops.h"
#include "ops_native.h"
at::Tensor myops::native::fourfold(const at::Tensor& self) { return myops::twice(myops::twice(self)); }
""",
    # It names no symbol of any library, PyTorch's included.
    "outer/main.cpp": """
#include <link.h>
#include <cstdio>
int main() {
  dl_iterate_phdr([](dl_phdr_info* library, size_t, void*) { return std::puts(library->dlpi_name), 0; }, nullptr);
}
""",
    "outer/script.py": "import ops, torch\nprint(ops.fourfold(torch.ones(())), torch.ops.myops.twice(torch.ones(())))",
    "outer/BUILD": LOADS
    + """
torch_op_library(
    name = "ops",
    namespace = "myops",
    ops = ["ops.yaml"],
    srcs = ["fourfold.cpp"],
    copts = ["-O0"],
    deps = ["//inner:ops"],
)
cc_binary(
    name = "main",
    srcs = ["main.cpp"],
    deps = [":ops"],
    # As with a toolchain that drops unused libraries.
    features = ["-default_link_flags"],
    linkopts = ["-lstdc++"],
)
python_binary(name = "script", main = "script.py", deps = [":ops_py"])
""",
}

UFUNC = {
    "math.yaml": "- func: same(Tensor self) -> Tensor\n  ufunc_inner_loop: same (Float)\n",
    "other.yaml": TWICE,
    "same.h": '#include "detail/id.h"\nnamespace myops::ufunc { template <class T> T same(T x) { return id(x); } }\n',
    "detail/id.h": '#include "beside.h"\ntemplate <class T> T id(T x) { return x; }\n',
    "detail/beside.h": "",
    "unused.h": '#include "other.h"\nint unused();\n',
    "kernel.cpp": '#include <math.h>\n#include "unused.h"\n#ifndef M_PI\n#error hidden by math.yaml\n#endif\n',
}


def library(**overrides):
    attributes = {"name": "ops", "namespace": "myops", "ops": ["ops.yaml"], **overrides}
    return f"{LOADS}torch_op_library({', '.join(f'{name} = {value!r}' for name, value in attributes.items())})\n"


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with workspace_in(tmp_path_factory.mktemp("op_library"), {"MODULE.bazel": MODULE, **INNER, **OUTER}) as made:
        yield made


def command_lines(workspace, mnemonic, target, *flags):
    report = workspace.succeed(
        "aquery", "--output=jsonproto", "--noinclude_artifacts", f"mnemonic({mnemonic}, {target})", *flags
    )
    return [action["arguments"] for action in json.loads(report)["actions"]]


@pytest.mark.parametrize("order", ["inner.ops, outer.ops", "outer.ops, inner.ops"])
def test_a_library_in_anothers_deps_is_registered_once(workspace, order):
    workspace.build(CACHED, "//inner:ops_py", "//outer:ops_py")
    code = f"import torch, {order}; print(int(inner.ops.twice(outer.ops.fourfold(torch.ones(())))))"
    output = subprocess.check_output([sys.executable, "-B", "-c", code], cwd=workspace.root / "bazel-bin", text=True)
    assert sorted(output.split()) == ["8", "counter"]


def test_a_wheels_files_run_outside_bazel_and_hold_no_path_of_this_machine(workspace, tmp_path):
    workspace.build(CACHED, "//inner:ops_wheel_files", "//inner:ops_torch_requirement")
    for path in workspace.succeed("cquery", "--output=files", "//inner:ops_wheel_files").splitlines():
        shutil.copy(workspace.root / path, tmp_path)
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert files.keys() == {"ops.py", "ops.pyi", "libops.so"}
    for folder in (workspace.directory, ROOT, sys.prefix):
        assert [name for name, data in files.items() if str(folder).encode() in data] == []
    code = "import torch, ops; print(ops.twice(torch.ones(())))"
    assert "tensor(2.)" in subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)

    minor_version = metadata.version("torch").rpartition(".")[0]
    assert (workspace.root / "bazel-bin/inner/ops/requirements.txt").read_text() == f"torch=={minor_version}.*\n"


def test_the_library_of_a_module_in_a_package_is_found_by_its_file_name(workspace):
    workspace.add_package("dotted", library(module="mine._ops"), TWICE)
    report = workspace.succeed("aquery", "--include_param_files", "mnemonic(CppLink, //dotted:mine/libmine._ops.so)")
    assert "-soname,libmine._ops.so" in report and "-rpath,$ORIGIN" in re.findall(r"-rpath,[^\s']+", report)


def test_a_python_program_imports_the_module(workspace):
    assert "tensor(4.) tensor(2.)" in workspace.succeed("run", "//outer:script")


def test_a_program_that_names_no_symbol_loads_the_registrations(workspace):
    lines = [line.rpartition("/")[2] for line in workspace.succeed("run", "//outer:main").splitlines()]
    assert [lines.count(line) for line in ("libinner.ops.so", "libouter.ops.so", "counter")] == [1, 1, 1]


@pytest.mark.slow
def test_two_packages_each_have_a_module_named_ops_over_existing_functions(workspace):
    # The first BUILD file is inside its Python package, and the second is above it.
    for folder, package, factor in (("src/first", "first", 2), ("above", "second", 3)):
        attributes = {"module": f"{package}._ops", "namespace": package, "hdrs": ["old.h"], "srcs": ["old.cpp"]}
        signature = "at::Tensor scale_kernel(at::Tensor x, int times)"
        files = {
            "BUILD": library(name="the-ops", copts=["-O0"], visibility=["//visibility:public"], **attributes),
            "ops.yaml": "- func: scale(Tensor x, int times) -> Tensor\n  dispatch:\n    CPU: ::scale_kernel\n",
            "old.h": f"#include <ATen/core/Tensor.h>\n{signature};\n",
            "old.cpp": f"#include <ATen/core/Tensor.h>\n{signature} {{ return x.mul(times * {factor}); }}\n",
        }
        for name, text in files.items():
            workspace.write(f"{folder}/{name}", text)
    code = "import torch, first._ops, second._ops\n"
    code += "print(first._ops.scale(torch.ones(()), 2), second._ops.scale(torch.ones(()), 2))"
    workspace.write("both/main.py", code)
    deps = ["//src/first:the-ops_py", "//above:the-ops_py"]
    workspace.write("both/BUILD", f'{LOADS}python_binary(name = "main", main = "main.py", deps = {deps})')
    assert "tensor(4.) tensor(6.)" in workspace.succeed("run", "//both:main")


def test_glue_that_an_earlier_build_left_in_bazel_bin_is_not_loaded(workspace):
    attributes = {"stable_abi": "2.11", "srcs": ["same.cpp"], "copts": ["-O0"]}
    operators = "- func: same(int number) -> int\n"
    workspace.add_package("stale", library(**attributes), operators)
    workspace.write("stale/same.cpp", '#include "ops_native.h"\nint64_t myops::native::same(int64_t n) { return n; }\n')
    command = [sys.executable, "-B", "-c", "import stale.ops; print(stale.ops.same(3))"]
    workspace.build(CACHED, "//stale:ops.py", "//stale:libops.so")
    output = workspace.root / "bazel-bin"
    (output / "stale/libops_glue.so").write_text("The module fails if it loads this.")
    assert "cannot load the glue" in subprocess.run(command, cwd=output, capture_output=True, text=True).stderr

    workspace.add_package("stale", library(**attributes, glue_torches=[]), operators)
    workspace.build(CACHED, "//stale:ops_py")
    assert (output / "stale/libops_glue.so").exists()
    assert subprocess.check_output(command, cwd=output, text=True) == "3\n"


@pytest.mark.slow
def test_a_source_may_include_torch_extension_h(workspace):
    deps = ["@rules_torchgen//third_party/python:headers"]
    workspace.add_package("extension", library(srcs=["twice.cpp"], deps=deps, copts=["-O0"]), TWICE)
    workspace.write("extension/twice.cpp", "#include <torch/extension.h>" + INNER["inner/twice.cpp"])
    workspace.build(CACHED, "//extension:ops_py")
    code = "import torch, extension.ops; print(extension.ops.twice(torch.ones(())))"
    output = subprocess.check_output([sys.executable, "-B", "-c", code], cwd=workspace.root / "bazel-bin", text=True)
    assert output == "tensor(2.)\n"


@pytest.mark.parametrize("target", ["ops", "ops_py", "libops.so"])
def test_a_missing_kernel_is_a_link_error_that_names_it(workspace, target):
    message = workspace.fail(CACHED, "--define=kernel=missing", f"//inner:{target}")
    assert re.search(r"undefined (reference to|symbol:) .?myops::native::twice\(", message)


def test_a_wrong_signature_is_a_link_error_that_gives_the_right_one(workspace):
    message = workspace.fail(CACHED, "--define=kernel=wrong", "//inner:ops")
    assert re.search(r"undefined (reference to|symbol:) .?myops::native::twice\(at::Tensor const&\)", message)


def test_each_compile_has_only_the_headers_that_it_includes_even_without_a_sandbox(workspace):
    # In the root package the compiler can find an original header before its copy. Preprocessing is enough here.
    hdrs = ["same.h", "detail/id.h", "unused.h"]
    build = library(ops=["math.yaml", "other.yaml"], hdrs=hdrs, srcs=["kernel.cpp"], deps=[":beside"], copts=["-E"])
    for name, text in {**UFUNC, "BUILD": build + 'cc_library(name = "beside", hdrs = ["detail/beside.h"])'}.items():
        workspace.write(name, text)
    actions = workspace.build("--spawn_strategy=local", "//:ops/compile/cpu", "//:ops/compile/ufuncs.DEFAULT")
    headers = {}
    for action in (action for action in actions if action["mnemonic"] == "CppCompile"):
        paths = [file["path"] for file in action["inputs"]]
        own = [path for path in paths if path.endswith(".h") and not re.search("external/|detail/beside.h", path)]
        source = action["commandArgs"][action["commandArgs"].index("-c") + 1]
        headers[source.rpartition("/")[2]] = {path.rpartition("/")[2] for path in own}
    assert headers["kernel.cpp"] == {"other.h", "same.h", "id.h", "unused.h"}
    assert {"same.h", "id.h"} <= headers["math_ufunc.cpp"] <= {"same.h", "id.h", "math.h", "math_native.h"}
    assert set() < headers["other_ops.cpp"] <= {"other.h", "other_native.h"}


def test_only_the_kernels_of_the_stable_abi_are_limited_to_it(workspace):
    workspace.add_package("stable", library(stable_abi="2.12", srcs=["kernel.cpp"], glue_srcs=["rule.cpp"]), TWICE)
    limited = {}
    for words in command_lines(workspace, "CppCompile", "//stable:all"):
        source = words[words.index("-c") + 1].rpartition("/")[2]
        limited[source] = "-DTORCH_TARGET_VERSION=0x020c000000000000" in words
    assert {source for source in limited if limited[source]} >= {"kernel.cpp", "ops_stable.cpp"}
    assert {source for source in limited if not limited[source]} == {"rule.cpp", "ops_ops.cpp", "ops_autograd.cpp"}


@pytest.mark.parametrize(("mode", "optimized"), [("fastbuild", True), ("opt", True), ("dbg", False)])
def test_code_is_optimized_unless_it_is_to_be_debugged(workspace, mode, optimized):
    workspace.add_package("modes", library(srcs=["kernel.cpp"]), TWICE)
    lines = command_lines(workspace, "CppCompile", "//modes:all", "-c", mode)
    assert {flag in words for words in lines for flag in ("-O2", "-DNDEBUG")} == {optimized}


@needs_nvcc
def test_shell_characters_in_a_package_name_stay_text_for_nvcc(workspace):
    package = "it's $(a) $b; c&d,e"
    workspace.add_package(package, library(cuda_srcs=["kernel.cu", "size.cuh"]), TWICE)
    workspace.write(f"{package}/size.cuh", "constexpr int kSize = 3;\n")
    workspace.write(f"{package}/kernel.cu", '#include "size.cuh"\n__global__ void fill(int* to) { *to = kSize; }\n')
    workspace.build(f"//{package}:ops/compile/cuda")
    (kernel,) = (workspace.root / "bazel-bin" / package).glob("ops/compile/cuda/handwritten/kernel.cu/*.o")
    assert "fill(int*)" in subprocess.check_output(["nm", "--demangle", kernel], text=True)


@pytest.mark.skipif(any(file.name == "libtorch_cuda.so" for file in metadata.files("torch")), reason="a CUDA wheel")
def test_with_a_cpu_wheel_the_cuda_library_is_skipped_and_the_module_does_without(workspace):
    assert "is incompatible" in workspace.fail("--nobuild", "//inner:libops_cuda.so")
    libraries = workspace.succeed("cquery", "kind(cc_binary, deps(//inner:ops_py))")
    assert re.findall(r"^//\S+", libraries, re.MULTILINE) == ["//inner:libops.so"]


def test_two_libraries_in_a_package_may_have_files_of_one_name(workspace):
    workspace.add_package("both", library() + library(name="other", namespace="other").removeprefix(LOADS), TWICE)
    workspace.succeed("build", "--nobuild", "//both:all")  # Analysis finds outputs that conflict.
    workspace.build("//both:ops/include/ops.h", "//both:other/include/ops.h")
    for name, namespace in (("ops", "myops"), ("other", "other")):
        assert f"namespace {namespace}" in (workspace.root / f"bazel-bin/both/{name}/include/ops.h").read_text()


def test_every_target_gets_the_common_attributes(workspace):
    workspace.add_package("common", library(tags=["mine"], testonly=True, visibility=["//inner:__pkg__"]))
    rules = "kind(rule, //common:all)"
    assert workspace.succeed("query", f"{rules} - (attr(tags, mine, {rules}) ^ attr(testonly, 1, {rules}))") == ""
    visible = workspace.succeed("query", f"visible(//inner:ops, {rules} - kind(genrule, {rules}))").split()
    assert {label.partition(":")[2] for label in visible} == {
        "ops",
        "libops.so",
        "ops_cuda",
        "libops_cuda.so",
        "ops_py",
        "ops_wheel_files",
    }


@pytest.fixture(scope="module")
def selected_words(workspace):
    """Adds a library whose attributes are all `select`s, and returns the words of its compile and link commands."""
    values = {"derivatives": ["d.yaml"], "hdrs": ["h.h"], "srcs": ["s.cpp"], "cuda_srcs": ["c.cu"], "deps": [":dep"]}
    values |= {"cuda_deps": [":cuda_dep"], "copts": ["-DCOPT"], "nvcc_opts": ["-DNVCC_OPT"], "linkopts": ["-Llinkopt"]}
    build = library(ops=[":made"], **values)
    for value in values.values():
        build = build.replace(repr(value), f"select({{'//conditions:default': {value!r}}})")
    build += "genrule(name = 'made', srcs = ['ops.yaml'], outs = ['x.yaml'], cmd = 'sed s/twice/thrice/ $< > $@')\n"
    build += "[cc_library(name = name, defines = [name.upper()]) for name in ['dep', 'cuda_dep']]"
    workspace.add_package("selected", build, TWICE)
    workspace.write("selected/d.yaml", "[]\n")
    workspace.write("selected/h.h", "")
    return {word for line in command_lines(workspace, "'C.*'", "//selected:all") for word in line}


def test_attributes_may_be_selected_and_the_yaml_generated(workspace, selected_words):
    workspace.build("//selected:ops/include/made.h")
    assert "thrice(" in (workspace.root / "bazel-bin/selected/ops/include/made.h").read_text()
    assert {"selected/s.cpp", "-DDEP", "-DCOPT", "-Llinkopt"} <= selected_words


@needs_nvcc
def test_the_cuda_attributes_may_be_selected(selected_words):
    assert {"selected/c.cu", "-DCUDA_DEP", "-DNVCC_OPT"} <= selected_words


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (library(shard=2), "torch_op_library has no attribute `shard`"),
        (library(shards=0), "`shards` must be a positive integer, not 0"),
        (library(name="my-ops"), '`name` is "my-ops", but it names the Python module'),
        (library(namespace="my::ops"), '`namespace` is "my::ops", but it names a C++ namespace'),
        (library(ops="ops.yaml"), "must be a plain list of one or more YAML files"),
        (library().replace("['ops.yaml']", "select({'//conditions:default': []})"), "must be a plain list"),
        (library(ops=["a/ops.yaml", "b/ops.yaml"]), "two files of `ops` would both give ops.h"),
        (library(ops=["$(ops).yaml"]), "whose name must serve for C++ files"),
        (library(ops=[":two"]) + "filegroup(name = 'two', srcs = ['a', 'b'])", "must be one file"),
        (library(hdrs=["ops.h"]), "`hdrs` has ops.h, but a file of `ops` gives a header of that name"),
        (library(stable_abi="2.11.0"), '`stable_abi` is "2.11.0", but it must be a minor version'),
        (library(glue_srcs=["rule.cpp"]), "`glue_torches` and `glue_srcs` need `stable_abi`"),
        (library(stable_abi="2.11", glue_torches=["torch==2.11.0"]), "which is not a package such as"),
        (library(stable_abi="2.11", glue_torches=["@a//", "//a"]), "would both give libops_glue_a.so"),
        (library(srcs=["kernel.cu"]), "it belongs in `cuda_srcs`"),
    ],
    ids=lambda value: "" if "\n" in value else value[:30],
)
def test_a_wrong_attribute_fails_before_anything_runs(workspace, build, expected):
    workspace.add_package("wrong", build)
    assert expected in workspace.fail("--nobuild", "//wrong:all")


def test_a_fault_in_the_yaml_is_a_diagnostic(workspace):
    workspace.add_package("typo", library(), TWICE + "  dispatch:\n    CDUA: twice\n")
    message = workspace.fail("//typo:ops")
    assert "typo/ops.yaml:3:5: error: unknown dispatch key 'CDUA'" in message
    assert "Traceback" not in message
