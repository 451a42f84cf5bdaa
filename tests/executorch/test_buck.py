"""The ExecuTorch macros for Buck2, checked as the others are in tests/rules/test_buck.py."""

import shutil
import subprocess

import pytest

from benchmarks.executorch_wheel import runtime_flags, wheel
from tests.rules.test_buck import buck, build_with_bazel, torch_cell  # noqa: F401
from tests.support.bazel.workspace import ROOT, read_tree
from tests.support.executorch import FEATURES

# ruff: noqa: F811

pytestmark = pytest.mark.cpp

EXAMPLE = {path.name: path.read_text() for path in (ROOT / "examples/executorch").glob("*.[cy]*")}
SELECTIONS = """
torch_op_selection(name = "part", ops = ["aten::mm.out"])
torch_op_selection(name = "ops", srcs = ["traced.yaml"], deps = [":part"])
"""
FILES = EXAMPLE | {
    "traced.yaml": "operators: {aten::relu.out: {}}",
    "more.yaml": (FEATURES / "functions.yaml").read_text(),
}
KERNELS = {"name": "k", "functions_yaml": "functions.yaml", "selection": ":ops"}


@pytest.fixture
def library(buck, tmp_path):
    folder = tmp_path / "root/executorch"
    folder.mkdir(parents=True)
    for name in ("include", "lib"):
        (folder / name).symlink_to(wheel() / name)
    shutil.copy(ROOT / "third_party/executorch/executorch.BUCK", folder / "BUCK")
    return lambda **more: buck(
        "executorch_kernel_library", KERNELS | more, FILES, SELECTIONS, executorch="//executorch"
    )


def test_the_files_equal_bazels(buck, build_with_bazel):
    attributes = KERNELS | {"fallback_yaml": "more.yaml", "custom_ops_yaml": "custom_ops.yaml", "dtypes": ["Float"]}
    attributes |= {"shards": 2, "registration_function": "start", "exception_boundary": True}
    arguments = ("executorch_kernel_sources", attributes, FILES, SELECTIONS)
    expected = dict(read_tree(build_with_bazel("executorch", *arguments).root / "bazel-bin/executorch/k"))
    assert sum(data.count(b'Kernel("') for data in expected.values()) == 2
    assert dict(read_tree(buck(*arguments).build("//p:k"))) == expected


def test_the_declared_sources_compile_and_register(library, tmp_path):
    builder = library(srcs=["kernels.cpp"])
    registrations, kernels = (builder.target(f"//p:k/{part}") for part in ("registrations", "kernels"))
    assert [target.attributes.get("link_whole") for target in (registrations, kernels)] == [True, None]
    (first,), (second,) = map(builder.compile_commands, (registrations, kernels))
    subprocess.run(["c++", "-c", *second, "-o", tmp_path / "kernels.o"], check=True)
    (tmp_path / "main.cpp").write_text(
        "#include <executorch/runtime/kernel/operator_registry.h>\n"
        "using executorch::runtime::registry_has_op_function;\n"
        "int main() {\n"
        'return !registry_has_op_function("aten::mm.out") || registry_has_op_function("aten::add.out"); }\n'
    )
    linking = [*registrations.attributes["exported_linker_flags"], *runtime_flags()]
    subprocess.run(["c++", *first, "main.cpp", "kernels.o", *linking], cwd=tmp_path, check=True)
    subprocess.run([tmp_path / "a.out"], check=True)
    symbols = subprocess.check_output(["nm", "-C", tmp_path / "a.out"], text=True)
    assert "native::mm_out" in symbols
    assert "native::add_out" not in symbols
    assert {"NativeFunctions.h", "p/k/NativeFunctions.h"} < dict(read_tree(builder.build("//p:k[headers]"))).keys()


@pytest.mark.parametrize(
    ("export_srcs", "kernels"),
    [([], ["RegisterCPUStub.cpp"]), (["softclip_aten.cpp"], ["RegisterCPUCustomOps.cpp", "softclip_aten.cpp"])],
)
def test_the_export_library(library, export_srcs, kernels):
    builder = library(custom_ops_yaml="custom_ops.yaml", export_srcs=export_srcs)
    commands = builder.compile_commands(builder.target("//p:libk_export.so"))
    assert [words[-1].name for words in commands] == ["RegisterSchema.cpp", *kernels]


def test_aten_mode_has_pytorchs_c10(library):
    builder = library(aten_mode=True)
    (words,) = builder.compile_commands(builder.target("//p:k/registrations"))
    assert "-DUSE_ATEN_LIB" in words
    assert not any("portable_type" in str(word) for word in words)


def test_the_selection_test(library, buck, tmp_path):
    library()  # Lays out the runtime's package.
    attributes = {"name": "t", "selection": ":ops", "deps": ["//executorch:runtime"]}
    builder = buck("executorch_selection_test", attributes, FILES, SELECTIONS, executorch="//executorch")
    test = builder.target("//p:t")
    (words,) = builder.compile_commands(test)
    subprocess.run(["c++", *test.attributes["compiler_flags"], *words, *runtime_flags()], cwd=tmp_path, check=True)
    done = subprocess.run([tmp_path / "a.out"], capture_output=True, text=True)
    assert done.returncode == 1
    assert "traced.yaml:1:13: error: no linked library has a kernel for 'aten::relu.out'" in done.stderr
