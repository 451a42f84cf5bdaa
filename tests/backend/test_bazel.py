"""The macros for backends, under real Bazel. example/ tests what the libraries do."""

import re
import subprocess
import sys

import pytest

from tests.support.bazel.workspace import MODULE, ROOT, read_tree, workspace_in

pytestmark = pytest.mark.cpp

BACKEND = "backend: PrivateUse1\ncpp_namespace: mine\nsupported: [abs]\n"
OVERLAY = "- func: neg.out\n  dispatch:\n    SparsePrivateUse1: neg_sparse_mine\n"
KERNEL = "at::Tensor mine::PrivateUse1NativeFunctions::abs(const at::Tensor& self) { return self; }\n"
LAZY = {
    "b.yaml": "backend: Lazy\ncpp_namespace: mine\nfull_codegen: [abs, relu, angle]\n",
    "sub/shapes.h": "std::vector<Shape> compute_shape_angle(const at::Tensor& self);\n",
    "lower.py": "from torchgen_lib import GenLazyIR\n"
    "class Mine(GenLazyIR):\n    def lowering_function(self, schema):\n        return 'void LowerMine();'\n",
}
LAZY_ATTRIBUTES = {"backend": "Lazy", "subclasses": "lower.py", "shape_inference": "sub/shapes.h"}


def call(macro="torch_backend_library", **overrides):
    attributes = {"name": "b", "yaml": "b.yaml", "backend": "PrivateUse1", **overrides}
    module = "generate" if macro.endswith("sources") else "defs"
    arguments = ", ".join(f"{name} = {value!r}" for name, value in attributes.items())
    return f'load("@rules_torchgen//rules:{module}.bzl", "{macro}")\n{macro}({arguments})\n'


def add(workspace, package, build, files=()):
    for name, text in {"b.yaml": BACKEND, "overlay.yaml": OVERLAY, "BUILD": build, **dict(files)}.items():
        workspace.write(f"{package}/{name}".lstrip("/"), text)


def generated(workspace, package):
    return {name: data.decode() for name, data in read_tree(workspace.root / "bazel-bin" / package / "b")}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with workspace_in(tmp_path_factory.mktemp("backend"), {"MODULE.bazel": MODULE}) as made:
        yield made


def test_the_files_are_those_of_the_command_line(workspace, tmp_path):
    attributes = {"overlays": ["overlay.yaml"], "dispatch_keys": ["SparsePrivateUse1"], "skip_unknown": True}
    build = call("torch_backend_sources", shards=2, include_prefix="my/gen", **attributes)
    add(workspace, "same", build, {"b.yaml": BACKEND.replace("abs", "abs, gone")})
    workspace.build("//same:b")
    flags = "-s b.yaml --overlay overlay.yaml --shards 2 --include-prefix my/gen --skip-unknown --per-operator-headers"
    command = [sys.executable, "-m", "torchgen_lib", "backend", *flags.split(), "-o", tmp_path]
    subprocess.run(command, cwd=workspace.root / "same", env={"PYTHONPATH": ROOT}, check=True)
    expected = {f"src/{path.name}": path.read_text() for path in tmp_path.glob("*.cpp")}
    expected |= {f"include/my/gen/{path.name}": path.read_text() for path in tmp_path.glob("*.h")}
    expected |= {f"src/RegisterAutogradPrivateUse1_{i}.cpp": "// This dispatch key has no kernels.\n" for i in (0, 1)}
    assert len(expected) == 7
    assert generated(workspace, "same") == expected


def test_a_lazy_backends_inputs_and_options(workspace):
    options = {"tensor_class": "my::Tensor", "metrics_counter": "--count['$(x)']", "gen_forced_fallback_code": True}
    names = {"backend_name": "Mine", "node_base": "MyNode", "node_base_hdr": "node.h", "options": options}
    add(workspace, "lazy", call("torch_lazy_sources", **LAZY_ATTRIBUTES, **names), LAZY)
    workspace.build("//lazy:b")
    files = generated(workspace, "lazy")
    assert "RegisterMineLazyNativeFunctions" in files["src/RegisterLazy.cpp"]
    for text in ("LowerMine", "public MyNode", '#include "node.h"'):
        assert text in files["include/LazyIr.h"]
    for text in ('#include "sub/shapes.h"', "--count['$(x)']", "force_eager_fallback"):
        assert text in files["src/LazyNativeFunctions.cpp"]

    workspace.write("lazy/lower.py", LAZY["lower.py"].replace("LowerMine", "LowerAgain"))
    workspace.build("//lazy:b")
    assert "LowerAgain" in generated(workspace, "lazy")["include/LazyIr.h"]
    workspace.write("lazy/sub/shapes.h", "")
    assert "lazy/sub/shapes.h does not declare this operator's compute_shape_angle" in workspace.fail("//lazy:b")


@pytest.mark.parametrize(("package", "strategy"), [("it's $(a) $b; c&d", "sandboxed"), ("", "local")])
def test_sources_and_dependents_find_the_headers(workspace, package, strategy):
    """Preprocessing is enough here. Each header can be included only once."""
    includes = '#include "my/gen/PrivateUse1NativeFunctions.h"\n#include "sub/extra.h"\n'
    files = {
        "it's $b.yaml": BACKEND + "extra_headers: sub/extra.h\n",
        "sub/extra.h": "#pragma once\n#ifdef EXTRA\n#error included twice\n#endif\n#define EXTRA\n",
        "kernel.cpp": includes + KERNEL,
    }
    attributes = {"srcs": ["kernel.cpp"], "hdrs": ["sub/extra.h"], "copts": ["-E"], "visibility": ["//user:__pkg__"]}
    add(workspace, package, call(yaml="it's $b.yaml", include_prefix="my/gen/", **attributes), files)
    library = f'cc_library(name = "user", srcs = ["user.cpp"], copts = ["-E", "-std=c++20"], deps = ["//{package}:b"])'
    add(workspace, "user", f'load("@rules_cc//cc:cc_library.bzl", "cc_library")\n{library}', {"user.cpp": includes})
    flags = [f"--spawn_strategy={strategy}", "--output_groups=+compilation_outputs"]
    actions = workspace.build(*flags, f"//{package}:b/compile")
    actions += workspace.build(flags[0], "--output_groups=compilation_outputs", "//user")
    assert [action["mnemonic"] for action in actions].count("CppCompile") == 4


def test_a_missing_kernel_is_a_fault_at_its_entry_unless_the_check_is_off(workspace):
    files = {"other.cpp": "", "inline.h": KERNEL}
    add(workspace, "missing", call(srcs=["other.cpp"]), files)
    message = workspace.fail("//missing:b/generate")
    assert "missing/b.yaml:3:13: error: missing/other.cpp has no PrivateUse1NativeFunctions::abs" in message
    for attributes in ({"check_kernels": False}, {"hdrs": ["inline.h"]}):
        add(workspace, "missing", call(srcs=["other.cpp"], **attributes), files)
        workspace.build("//missing:b/generate")


@pytest.mark.parametrize(
    ("attributes", "expected"), [({"backend": "XLA"}, "backend"), ({"overlays": ["overlay.yaml"]}, "dispatch_keys")]
)
def test_an_undeclared_key_names_the_attribute(workspace, attributes, expected):
    add(workspace, "keys", call("torch_backend_sources", **attributes))
    assert f"change the attribute `{expected}`" in workspace.fail("//keys:b")


def test_attributes_may_be_selected_and_common_ones_reach_every_target(workspace):
    values = {"yaml": "b.yaml", "overlays": ["overlay.yaml"], "subclasses": "lower.py", "shape_inference": "s.h"}
    values |= {"srcs": ["s.cpp"], "hdrs": ["h.h"], "deps": ["//dep"], "copts": ["-DCOPT"], "linkopts": ["-Llinkopt"]}
    build = call("torch_lazy_library", tags=["mine"], testonly=True, visibility=["//dep:__pkg__"], **values)
    for value in values.values():
        build = build.replace(repr(value), f"select({{'//conditions:default': {value!r}}})")
    add(workspace, "selected", build)
    library = 'cc_library(name = "dep", defines = ["DEP"], visibility = ["//visibility:public"])'
    add(workspace, "dep", f'load("@rules_cc//cc:cc_library.bzl", "cc_library")\n{library}')
    report = workspace.succeed("aquery", "--noinclude_artifacts", "//selected:all")
    expected = ["--overlay=selected/overlay.yaml", "--subclasses=selected/lower.py", "--shape-inference-hdr=s.h"]
    expected += ["--impl-path=selected/s.cpp", "-DDEP", "-DCOPT", "-Llinkopt", "-Wl,-z,defs"]
    assert [word for word in expected if word not in report] == []

    rules = "kind(rule, //selected:all)"
    assert workspace.succeed("query", f"{rules} - (attr(tags, mine, {rules}) ^ attr(testonly, 1, {rules}))") == ""
    visible = workspace.succeed("query", f"visible(//dep, {rules} - kind(genrule, {rules}))")
    assert set(re.findall(r":(\S+)", visible)) == {"b", "libb.so"}


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (call(overlay=[]), "torch_backend_library has no attribute `overlay`"),
        (call(name="a b"), '`name` is "a b", but it names the shared library'),
        (call(backend=["XLA"]), '`backend` is ["XLA"], but it names the generated files'),
        (call(dispatch_keys="SparseXLA"), "`dispatch_keys` names the outputs, so it must be a plain list"),
        (call(shards=0), "`shards` must be a positive integer"),
        (call(include_prefix="../x"), '`include_prefix` is "../x", but it must be a relative path'),
        (call(include_prefix="/x"), '`include_prefix` is "/x", but it must be a relative path'),
        (call(skip_unknown="yes"), "`skip_unknown` must be a plain bool"),
        (call(srcs=["kernel.cu"]), "it belongs in a library of `deps`"),
        (call(hdrs=["PrivateUse1NativeFunctions.h"]), "but the backend gives a header of that name"),
        (call("torch_lazy_library", options={"tensor_clas": "T"}), '`options` has "tensor_clas". It takes'),
        (call("torch_lazy_sources", options={"no_lazy_shape": "False"}), "in `options` must be a plain bool"),
    ],
    ids=lambda value: "" if "\n" in value else value[:30],
)
def test_a_wrong_attribute_fails_before_anything_runs(workspace, build, expected):
    add(workspace, "wrong", build)
    assert expected in workspace.fail("--nobuild", "//wrong:all")


@pytest.mark.slow
def test_bazel_9_generates_a_lazy_backend(tmp_path):
    with workspace_in(tmp_path, {"MODULE.bazel": MODULE}, TORCHGEN_BAZEL_VERSION="9.0.0") as workspace:
        add(workspace, "p", call("torch_lazy_sources", **LAZY_ATTRIBUTES), LAZY)
        workspace.build("//p:b")
        assert "9.0.0" in workspace.succeed("info", "release")
        assert "LowerMine" in generated(workspace, "p")["include/LazyIr.h"]
