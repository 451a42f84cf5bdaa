"""The Buck2 macros: evaluated by Buck2's interpreter, their commands run, and their files compared with Bazel's."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest
import starlark

from tests.support.bazel import workspace as bazel
from tests.support.bazel.workspace import ROOT, read_tree, workspace_in
from tests.support.buck.evaluation import LINUX_X86_64, Evaluator, Package
from tests.support.buck.execution import Builder
from tests.support.skips import needs_nvcc

QUICKSTART = {path.name: path.read_text() for path in (ROOT / "examples/quickstart").glob("*.*")}
LIBRARY = {
    **QUICKSTART,
    "sub dir/twice.yaml": "- func: twice(Tensor self) -> Tensor\n",
    "twice.cpp": '#include "twice_native.h"\n#include "two.h"\n'
    "at::Tensor myops::native::twice(const at::Tensor& self) { return self.mul(kTwo); }\n",
    "two.h": "constexpr int kTwo = 2;\n",
    "kernel.cu": '#include "twice.h"\n',
}
OPS = {
    "name": "myops",
    "namespace": "myops",
    "ops": ["softclip.yaml", "sub dir/twice.yaml"],
    "derivatives": "derivatives.yaml",
    "hdrs": ["softclip_math.h"],
}
UFUNC = """
- func: scale.out(Tensor self, Tensor other, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  structured_inherits: TensorIteratorBase
  ufunc_inner_loop:
    Generic: scale (Float)

- func: scale(Tensor self, Tensor other) -> Tensor
  structured_delegate: scale.out
"""
ATEN_FILES = {
    "ops.yaml": bazel.OPERATORS + UFUNC,
    "tags.yaml": bazel.TAGS,
    "traced.yaml": "operators: {aten::twice: {}}",
}
ATEN = {"name": "ops", "native_functions": "ops.yaml", "tags_yaml": "tags.yaml", "ufuncs": ["scale"]}
ATEN |= {"dispatch_keys": bazel.KEYS, "shards": bazel.SHARDS}
BACKEND_FILES = {
    "b.yaml": "backend: PrivateUse1\ncpp_namespace: mine\nextra_headers: two.h\nsupported: [abs]\n",
    "lazy.yaml": "backend: Lazy\ncpp_namespace: mine\nfull_codegen: [abs, angle]\n",
    "overlay.yaml": "- func: neg.out\n  dispatch:\n    SparsePrivateUse1: neg_sparse_mine\n",
    "abs.cpp": '#include "gen/PrivateUse1NativeFunctions.h"\nstatic_assert(kTwo == 2);\n'
    "at::Tensor mine::PrivateUse1NativeFunctions::abs(const at::Tensor& self) { return self; }\n",
    "two.h": "#pragma once\n" + LIBRARY["two.h"],
    "shapes.h": "std::vector<Shape> compute_shape_angle(const at::Tensor& self);\n",
    "lower.py": "from torchgen_lib import GenLazyIR\nclass Mine(GenLazyIR):\n    pass\n",
}
BACKEND = {"name": "b", "yaml": "b.yaml", "backend": "PrivateUse1", "include_prefix": "gen"}
LAZY = BACKEND | {"yaml": "lazy.yaml", "backend": "Lazy", "subclasses": "lower.py", "shape_inference": "shapes.h"}
SELECTIONS = """
torch_op_selection(name = "part", ops = ["aten::jitter"])
torch_op_selection(name = "union", ops = ["aten::blend"], srcs = ["traced.yaml"], deps = [":part"])
"""


def call(macro, attributes):
    return f"{macro}({', '.join(f'{name} = {value!r}' for name, value in attributes.items())})\n"


def loading(file, macro):
    return f'load("@rules_torchgen//rules{file}.bzl", "{macro}", "torch_op_selection")\n'


@pytest.fixture(scope="module")
def torch_cell(tmp_path_factory):
    """Set up as docs/buck2.md says."""
    folder = tmp_path_factory.mktemp("torch")
    unpack = ROOT / "rules/private/repositories/unpack_wheels.py"
    subprocess.run(
        [sys.executable, unpack, "torch", ROOT / "third_party/torch/requirements.txt"], cwd=folder, check=True
    )
    shutil.copy(ROOT / "third_party/torch/torch.BUCK", folder / "BUCK")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def buck(tmp_path, torch_cell):
    def project(macro, attributes, files, more="", package="p", platform=LINUX_X86_64, **config):
        for name, text in {**files, "BUCK": loading("/buck:defs", macro) + more + call(macro, attributes)}.items():
            (tmp_path / "root" / package / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "root" / package / name).write_text(text)
        cells = {"root": tmp_path / "root", "rules_torchgen": ROOT, "torch": torch_cell}
        config = {"python": shlex.quote(sys.executable), "torch": "torch//"} | config
        return Builder(Evaluator(cells, config, platform), tmp_path / "buck-out")

    return project


@pytest.fixture(scope="module")
def build_with_bazel(tmp_path_factory):
    def build(package, macro, attributes, files, more=""):
        for name, text in {
            **files,
            "BUILD.bazel": loading(":generate", macro) + more + call(macro, attributes),
        }.items():
            workspace.write(f"{package}/{name}", text)
        workspace.build(f"//{package}:{attributes['name']}")
        return workspace

    with workspace_in(tmp_path_factory.mktemp("bazel"), {"MODULE.bazel": bazel.MODULE}) as workspace:
        yield build


@pytest.mark.cpp
@pytest.mark.parametrize("shards", [1, 2])
def test_an_operator_librarys_files_equal_bazels(buck, build_with_bazel, shards):
    arguments = ("torch_op_sources", OPS | {"shards": shards}, LIBRARY)
    output = build_with_bazel(f"library{shards}", *arguments).root / f"bazel-bin/library{shards}"
    expected = {name: data for name, data in read_tree(output / "myops") if not name.startswith("slices/")}
    expected |= {name: (output / name).read_bytes() for name in ("myops.py", "myops.pyi")}
    assert b"softclip" in expected["myops.pyi"]
    assert dict(read_tree(buck(*arguments).build("//p:myops"))) == expected


@pytest.mark.cpp
@pytest.mark.parametrize(
    "attributes",
    [{}, {"selection": ":union", "force_schema_registration": True, "static_dispatch_backends": ["CPU"]}],
    ids=["all", "selected"],
)
def test_atens_files_equal_bazels(buck, build_with_bazel, attributes):
    package, arguments = f"aten{len(attributes)}", ("aten_sources", ATEN | attributes, ATEN_FILES, SELECTIONS)
    expected = build_with_bazel(package, *arguments).generated(package)
    assert (b'"smooth"' in expected["RegisterCPU_0.cpp"] + expected["RegisterCPU_1.cpp"]) == (not attributes)
    builder = buck(*arguments)
    output = builder.build("//p:ops")
    assert {
        name: data for tree in (output / "src", *output.glob("include/*")) for name, data in read_tree(tree)
    } == expected
    assert "blend" in builder.build("//p:ops/Declarations.yaml").read_text()


@pytest.mark.cpp
@pytest.mark.parametrize(
    ("macro", "attributes"),
    [
        ("torch_backend_sources", BACKEND | {"overlays": ["overlay.yaml"], "dispatch_keys": ["SparsePrivateUse1"]}),
        ("torch_lazy_sources", LAZY | {"shards": 2, "options": {"metrics_counter": "count('$(x)')"}}),
    ],
    ids=["backend", "lazy"],
)
def test_a_backends_files_equal_bazels(buck, build_with_bazel, macro, attributes):
    arguments = (macro, attributes, BACKEND_FILES)
    expected = dict(read_tree(build_with_bazel(macro, *arguments).root / "bazel-bin" / macro / "b"))
    assert b"abs(" in expected[f"include/gen/{attributes['backend']}NativeFunctions.h"]
    assert dict(read_tree(buck(*arguments).build("//p:b"))) == expected


def test_each_compile_of_a_lazy_backend_has_its_own_headers(buck):
    builder = buck("torch_lazy_library", LAZY | {"hdrs": ["shapes.h"]}, BACKEND_FILES)
    headers = {
        words[-1].name: {name for name, _ in read_tree(words[-1].parents[1] / "include/p")}
        for words in builder.compile_commands(builder.target("//p:libb.so"))
    }
    assert headers == {
        "RegisterLazy.cpp": {"gen/LazyNativeFunctions.h"},
        "RegisterAutogradLazy.cpp": set(),
        "LazyNativeFunctions.cpp": {"gen/LazyNativeFunctions.h", "gen/LazyIr.h", "shapes.h"},
    }


def test_a_backends_missing_kernel_is_a_fault(buck):
    builder = buck("torch_backend_library", BACKEND | {"srcs": ["two.h"]}, BACKEND_FILES)
    with pytest.raises(AssertionError, match=r"two\.h has no PrivateUse1NativeFunctions::abs"):
        builder.build("//p:b/generate")


@pytest.mark.cpp
@pytest.mark.slow
def test_the_declared_backend_compiles_and_loads_into_pytorch(buck):
    attributes = BACKEND | {"srcs": ["abs.cpp"], "hdrs": ["two.h"]}
    library = buck("torch_backend_library", attributes, BACKEND_FILES).build("//p:libb.so")
    code = f"import torch; torch.ops.load_library({str(library)!r})\n"
    code += "assert torch._C._dispatch_has_kernel_for_dispatch_key('aten::abs_', 'PrivateUse1')"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.cpp
def test_autograds_files_equal_bazels(buck, build_with_bazel):
    files = ATEN_FILES | {"derivatives.yaml": "- name: smooth\n  self: grad * self\n"}
    arguments = ("aten_sources", ATEN | {"derivatives": "derivatives.yaml", "autograd_shards": {"Functions": 2}}, files)
    workspace = build_with_bazel("autograd", *arguments)
    workspace.build("//autograd:ops_autograd")
    expected = dict(read_tree(workspace.root / "bazel-bin/autograd/ops/autograd"))
    assert b"SmoothBackward0::apply" in expected["src/Functions_0.cpp"] + expected["src/Functions_1.cpp"]
    public = {path: data for path, data in expected.items() if not path.startswith("slices/")}
    assert dict(read_tree(buck(*arguments).build("//p:ops_autograd"))) == public


def test_each_compile_of_aten_has_its_own_header_sets(buck):
    more = 'cxx_library(name = "ufuncs")\ncxx_library(name = "cuda")\n'
    builder = buck("aten_library", ATEN | {"ufunc_deps": [":ufuncs"]}, ATEN_FILES, more, cuda="//p:cuda")
    first, _, stub, *kernels = builder.compile_commands(builder.target("//p:ops/compile/CPU"))
    assert [os.path.basename(flag) for flag in first[:-1] if flag.startswith("-I")] == ["RegisterCPU_0", "core_headers"]
    assert not any(flag.endswith("/generated") for flag in first[:-1])
    assert "-DHAVE_AVX2_CPU_DEFINITION" in stub
    kernels += builder.compile_commands(builder.target("//p:ops/compile/CPU.AVX2"))
    assert [flag for words in kernels for flag in words[:-1] if "CAPABILITY=" in flag or "WITHOUT_AVX512" in flag] == [
        "-DCPU_CAPABILITY=DEFAULT",
        "-DCPU_CAPABILITY=AVX2",
        "-DTORCHGEN_LIB_WITHOUT_AVX512",
    ]
    assert builder.target("//p:ops/compile/CPU").attributes["exported_linker_flags"] == [
        "$(location :ops/compile/CPU.AVX2.isolated[0.o])"
    ]
    assert "--extended-lambda" in builder.compile_commands(builder.target("//p:ops/compile/CUDA"))[-1]
    assert {":ops_CPU", ":ops_CUDA", ":ops_schema"} <= set(builder.target("//p:ops").attributes["exported_deps"])


def test_each_compile_of_an_operator_library_has_its_own_headers(buck):
    attributes = OPS | {"srcs": ["twice.cpp", "two.h"], "cuda_srcs": ["kernel.cu"]}
    builder = buck("torch_op_library", attributes, LIBRARY, 'cxx_library(name = "cuda")\n', cuda="//p:cuda")
    headers = {
        words[-1].name: sorted(path.name for path in (words[-1].parents[1] / "include").rglob("*.h"))
        for library in ("libmyops.so", "libmyops_cuda.so")
        for words in builder.compile_commands(builder.target(f"//p:{library}"))
    }
    assert headers["twice.cpp"] == ["twice.h", "twice_native.h", "two.h"]
    assert headers["kernel.cu"] == ["twice.h"]
    assert "softclip_math.h" in headers["softclip_ufunc.cpp"]
    assert not any(name.startswith("softclip") for name in headers["twice_ops.cpp"])
    assert list(builder.target("//p:myops_py").attributes["resources"]) == ["libmyops.so", "libmyops_cuda.so"]


def test_the_kernels_of_the_stable_abi_are_compiled_once_and_the_glue_for_each_torch(buck, torch_cell):
    files = {"ops.yaml": "- func: f(Tensor x) -> Tensor\n  dispatch: {CPU: f}\n", "f.cpp": "", "rule.cpp": ""}
    attributes = {"name": "myops", "namespace": "myops", "ops": ["ops.yaml"], "srcs": ["f.cpp"], "stable_abi": "2.11"}
    attributes |= {"glue_srcs": ["rule.cpp"], "glue_torches": ["torch//", "other//"]}
    builder = buck("torch_op_library", attributes, files)
    builder.evaluator.cells["other"] = torch_cell

    kernels = builder.compile_commands(builder.target("//p:libmyops.so"))
    assert [words[-1].name for words in kernels] == ["f.cpp", "ops_stable.cpp"]
    assert all("-DTORCH_TARGET_VERSION=0x020b000000000000" in words for words in kernels)
    for library, torch in (("libmyops_glue.so", "torch//"), ("libmyops_glue_other.so", "other//")):
        target = builder.target(f"//p:{library}")
        assert target.attributes["exported_deps"][:2] == [f"{torch}:headers", f"{torch}:libraries"]
        glue = builder.compile_commands(target)
        assert [words[-1].name for words in glue] == ["rule.cpp", "ops_ops.cpp", "ops_autograd.cpp"]
        assert not any("TORCH_TARGET_VERSION" in str(words) for words in glue)
        assert library in builder.target("//p:myops_py").attributes["resources"]


def test_a_module_inside_a_package_has_its_library_beside_it(buck):
    builder = buck("torch_op_library", OPS | {"module": "mine._ops", "srcs": ["twice.cpp", "two.h"]}, LIBRARY)
    python = builder.target("//p:myops_py").attributes
    assert [*python["srcs"], *python["type_stubs"], *python["resources"]] == [
        "mine/_ops.py",
        "mine/_ops.pyi",
        "mine/libmine._ops.so",
    ]
    first, *_ = builder.compile_commands(builder.target("//p:libmine._ops.so"))
    assert first[-1].name == "twice.cpp" and "-Werror=missing-declarations" not in first


@pytest.mark.cpp
@pytest.mark.slow
def test_the_declared_library_compiles_and_runs_in_pytorch(buck):
    # The AVX objects are linked first, and -O0 leaves every inline function for the linker to choose.
    attributes = OPS | {"srcs": ["twice.cpp", "two.h"], "copts": ["-O0"]}
    folder = buck("torch_op_library", attributes, LIBRARY).build("//p:myops_py")
    functions = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", folder / "libmyops.so"], text=True)
    # All AVX instructions start with a v.
    with_avx = [text.partition("\n")[0] for text in functions.split("\n\n") if ":\tv" in text]
    assert any("softclip" in name and ".avx2>" in name for name in with_avx)
    exported = subprocess.check_output(["nm", "-D", "--defined-only", folder / "libmyops.so"], text=True)
    shared = {line.split()[2] for line in exported.splitlines() if line.split()[1] == "W"}
    assert shared and [name for name in with_avx if name.partition("<")[2].removesuffix(">:") in shared] == []

    code = "import myops, torch; x = torch.randn(99)\n"
    code += "torch.testing.assert_close(myops.softclip(myops.twice(x)), (2 * x).tanh())"
    subprocess.run([sys.executable, "-c", code], cwd=folder, check=True)


def test_the_loops_of_ufuncs_get_their_flags(buck):
    builder = buck(
        "torch_op_library", OPS | {"copts": ["-flto"]}, LIBRARY, 'cxx_library(name = "cuda")\n', cuda="//p:cuda"
    )
    commands = {
        words[-1].name: words[:-1]
        for library in ("libmyops.so", "libmyops_cuda.so")
        for words in builder.compile_commands(builder.target(f"//p:{library}"))
    }
    assert commands["softclip_ufunc.cpp"].index("-fno-lto") > commands["softclip_ufunc.cpp"].index("-flto")
    assert "-fno-lto" not in commands["softclip_ops.cpp"]
    assert "--fmad=false" in commands["softclip_ufunc_cuda.cu"]


def cuda_commands(buck, attributes, files=LIBRARY, more="", **config):
    more += 'cxx_library(name = "cuda")\n'
    builder = buck("torch_op_library", attributes, files, more, cuda="//p:cuda", **config)
    return builder.compile_commands(builder.target("//p:libmyops_cuda.so"))


@pytest.mark.cpp
@needs_nvcc
def test_nvcc_finds_the_headers_of_another_library_and_they_do_not_hide_the_systems(buck):
    files = {
        "math.yaml": "[]\n",
        "other.yaml": "[]\n",
        "ops.yaml": "[]\n",
        "two.h": LIBRARY["two.h"],
        "kernel.cu": '#include <math.h>\n#include "other.h"\n#include "p/math.h"\n#include "two.h"\n'
        "#ifndef M_PI\n#error hidden by math.yaml\n#endif\n",
    }
    inner = {"name": "inner", "namespace": "inner", "ops": ["math.yaml", "other.yaml"], "hdrs": ["two.h"]}
    outer = OPS | {"ops": ["ops.yaml"], "derivatives": None, "hdrs": [], "deps": [":inner"], "cuda_srcs": ["kernel.cu"]}
    words, *_ = cuda_commands(buck, outer, files, call("torch_op_library", inner), cuda_archs="9.0")
    assert "constexpr int kTwo = 2;" in subprocess.check_output(["nvcc", "-E", *words], text=True)


@pytest.mark.parametrize(
    ("nvcc_opts", "setting", "expected"),
    [
        ([], "", ["--options-file"]),
        ([], "sm_90", ["-gencode=arch=compute_90,code=sm_90"]),
        (["-arch=sm_89"], "sm_90", ["-arch=sm_89"]),
    ],
)
def test_the_architectures_are_the_targets_or_the_settings_or_torchs(buck, nvcc_opts, setting, expected):
    *_, words = cuda_commands(buck, OPS | {"nvcc_opts": nvcc_opts}, cuda_archs=setting)
    assert [word for word in words[:-1] if word.startswith(("-gencode", "-arch", "--options-file"))] == expected
    assert "-D__CUDA_NO_HALF_OPERATORS__" in words


def test_the_default_architectures_are_read_from_the_wheel(buck, tmp_path):
    config = tmp_path / "cuda_torch/include/ATen/cuda/CUDAConfig.h"
    config.parent.mkdir(parents=True)
    codes = ["arch=compute_90,code=sm_90a", "arch=compute_120,code=compute_120"]
    config.write_text(f'#define NVCC_FLAGS_EXTRA "-gencode;{codes[0]};-gencode;{codes[1]}"\n')
    shutil.copy(ROOT / "third_party/torch/torch.BUCK", tmp_path / "cuda_torch/BUCK")
    builder = buck("torch_op_library", OPS, LIBRARY)
    builder.evaluator.cells["torch"] = tmp_path / "cuda_torch"
    assert builder.build("torch//:cuda_architectures").read_text().split() == [f"-gencode={code}" for code in codes]


@pytest.mark.parametrize(
    ("system", "processor", "link_flag", "has_avx"),
    [
        ("linux", "x86_64", "-Wl,--gc-sections", True),
        ("linux", "arm64", "-Wl,--gc-sections", False),
        ("macos", "arm64", "-Wl,-dead_strip", False),
    ],
)
def test_each_platform_gets_its_own_flags(buck, system, processor, link_flag, has_avx):
    builder = buck("torch_op_library", OPS, LIBRARY, platform=(f"prelude//os:{system}", f"prelude//cpu:{processor}"))
    library = builder.target("//p:libmyops.so").attributes
    flags = library["exported_linker_flags"] + library["local_linker_flags"]
    assert library["target_compatible_with"] == [] and link_flag in flags
    assert any(".isolated" in flag for flag in flags) == has_avx
    assert any(flag.startswith("-Wl,--") for flag in flags) == (system == "linux")


@pytest.mark.parametrize("platform", [("prelude//os:windows", "prelude//cpu:x86_64"), ("prelude//os:linux",)])
def test_another_platform_is_incompatible(buck, platform):
    builder = buck("torch_op_library", OPS, LIBRARY, platform=platform)
    (constraint,) = builder.target("//p:myops_py").attributes["target_compatible_with"]
    assert builder.target(constraint).name == "needs_linux_x86_64_or_linux_aarch64_or_macos_arm64"


def test_shell_characters_and_macro_syntax_stay_text(buck):
    header = "it's $(a) $b; c&d.h"
    files = LIBRARY | {header: LIBRARY["softclip_math.h"]}
    builder = buck("torch_op_library", OPS | {"hdrs": [header]}, files, package="$(exe x) y")
    (source, *_) = (
        words[-1]
        for words in builder.compile_commands(builder.target("//$(exe x) y:libmyops.so"))
        if words[-1].name == "softclip_ufunc.cpp"
    )
    assert (source.parents[1] / "include/$(exe x) y" / header).exists()


def test_common_attributes_reach_the_targets(buck):
    builder = buck("torch_op_library", OPS | {"labels": ["mine"], "visibility": ["PUBLIC"]}, LIBRARY)
    targets = builder.evaluator.targets(Package("root", "p"))
    assert all(target.attributes["labels"] == ["mine"] for target in targets.values())
    public = {name for name, target in targets.items() if target.attributes["visibility"]}
    assert public == {"myops", "libmyops.so", "myops_py"}


@pytest.mark.parametrize(
    ("attributes", "config", "expected"),
    [
        ({"testonly": True}, {}, "torch_op_library has no attribute `testonly`"),
        ({"srcs": ["kernel.cu"]}, {}, "it belongs in `cuda_srcs`"),
        ({"srcs": "twice.cpp"}, {}, "`srcs` must be a plain list or dict"),
        ({"hdrs": ["twice.h"]}, {}, "gives a header of that name"),
        ({}, {"torch": None}, r"set `torch` in the \[torchgen\] section"),
    ],
)
def test_wrong_attributes(buck, attributes, config, expected):
    with pytest.raises(starlark.StarlarkError, match=expected):
        buck("torch_op_library", OPS | attributes, LIBRARY, **config).target("//p:myops")
