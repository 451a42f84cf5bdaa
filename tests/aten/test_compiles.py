"""Outputs that the Bazel examples do not build are valid C++: other modes, other versions, unusual operators."""

import os
import subprocess

import pytest

from tests.support.random_operators import random_operators
from tests.support.trees import ATEN, ATEN_IN_WHEEL, SITE, other_torch, run_aten, source_tree

pytestmark = [pytest.mark.cpp, pytest.mark.slow]
PER_OPERATOR = "--per-operator-headers"
MACRO = "-DAT_PER_OPERATOR_HEADERS"


def generate(source, root, *flags):
    tag_enum = ["--headeronly-install-dir", root / "torch/headeronly/core"]
    assert run_aten(source, root / "ATen", *tag_enum, *flags) == 0
    return root


def check(path, *flags, site=SITE):
    command = [os.environ.get("CXX", "g++"), "-std=c++20", "-fsyntax-only", "-Werror=return-type", *flags, path]
    done = subprocess.run([*command, "-isystem", site / "torch/include"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[:4000]


def shard_with(root, file_group, text):
    return next(path for path in sorted(root.glob(f"ATen/{file_group}_*.cpp")) if text in path.read_text())


@pytest.fixture(scope="module")
def random_tree(tmp_path_factory):
    """Sources for the random operators alone, and headers for ATen's too, since `Tensor` needs its methods."""
    folder = tmp_path_factory.mktemp("random")
    operators = random_operators(11, 135)
    with_aten = (ATEN / "native/native_functions.yaml").read_text() + operators
    root = folder / "include"
    generate(source_tree(folder / "all", with_aten), root, PER_OPERATOR, "--generate", "headers")
    generate(source_tree(folder / "own", operators), root, PER_OPERATOR, "--generate", "sources", "--shards", "1")
    return root


@pytest.mark.parametrize(
    "source",
    [
        "RegisterCPU_0.cpp",
        "RegisterCompositeExplicitAutogradNonFunctional_0.cpp",
        "RegisterFunctionalization_0.cpp",
        "RegisterBackendSelect.cpp",
        "CompositeViewCopyKernels.cpp",
        "ViewMetaClasses.cpp",
    ],
)
def test_random_operators(source, random_tree):
    check(random_tree / "ATen" / source, MACRO, "-I", random_tree)


def test_the_umbrella_headers_with_random_operators(random_tree):
    names = ["Functions", "NativeFunctions", "NativeMetaFunctions", "RedispatchFunctions", "CPUFunctions"]
    (random_tree / "all.cpp").write_text("".join(f"#include <ATen/{name}.h>\n" for name in names))
    check(random_tree / "all.cpp", "-I", random_tree)


def test_a_ufunc_of_three_tensors_and_plain_constants(tmp_path):
    operators = """
    - func: blend(Tensor self, Tensor iter, Tensor weight, *, float gain, int steps, bool flip) -> Tensor
      structured_delegate: blend.out
    - func: blend.out(Tensor self, Tensor iter, Tensor weight, *, float gain, int steps, bool flip,
        Tensor(a!) out) -> Tensor(a!)
      structured: True
      structured_inherits: TensorIteratorBase
      ufunc_inner_loop: {Generic: blend (Floating), ScalarOnly: blend (Half)}
    """
    root = generate(source_tree(tmp_path / "source", operators), tmp_path / "include", "--generate", "sources")
    (root / "ATen/native/ufunc").mkdir(parents=True)
    (root / "ATen/native/ufunc/blend.h").write_text(
        "#include <cstdint>\nnamespace at::native::ufunc { template <class T>\n"
        "T blend(T a, T b, T w, double, int64_t, bool flip) { return flip ? T(a + w) : T(b * w); } }\n"
    )
    check(root / "ATen/UfuncCPU_blend.cpp", "-I", root)
    check(root / "ATen/UfuncCPUKernel_blend.cpp", "-I", root, "-DCPU_CAPABILITY=DEFAULT")


@pytest.mark.parametrize(("flags", "macros"), [([], []), ([PER_OPERATOR], [MACRO])], ids=["aggregated", "per-operator"])
def test_static_dispatch(flags, macros, tmp_path):
    root = generate(ATEN, tmp_path, *flags, "--shards", "64", "--static-dispatch-backend", "CPU", "QuantizedCPU")
    check(shard_with(root, "Operators", "empty_memory_format::call"), *macros, "-I", root)
    check(shard_with(root, "RegisterCPU", '"add.out"'), *macros, "-I", root)


def test_per_operator_sources_without_the_macro(tmp_path):
    root = generate(ATEN, tmp_path, PER_OPERATOR, "--shards", "64")
    check(shard_with(root, "RegisterCPU", '"add.out"'), "-I", root)


def test_the_interned_strings(tmp_path):
    root = generate(ATEN, tmp_path, "--generate", "headers")
    (root / "symbols.cpp").write_text("#include <ATen/core/interned_strings.h>\nauto symbol = c10::aten::add_;\n")
    check(root / "symbols.cpp", "-I", root)


def test_named_tensors(tmp_path):
    site = other_torch("2.12.0")
    root = generate(site / ATEN_IN_WHEEL, tmp_path, PER_OPERATOR, "--shards", "64")
    check(shard_with(root, "RegisterCPU", '"add.out"'), MACRO, "-I", root, site=site)


def test_the_newest_version(tmp_path):
    site = other_torch("2.16.0")
    root = generate(site / ATEN_IN_WHEEL, tmp_path, PER_OPERATOR, "--shards", "64")
    sources = [
        shard_with(root, "RegisterCPU", '"add.out"'),
        shard_with(root, "RegisterFunctionalization", "sym_equals"),
    ]
    for source in [*sources, root / "ATen/ViewMetaClasses.cpp", root / "ATen/NativeAotStubs.cpp"]:
        check(source, MACRO, "-I", root, site=site)
