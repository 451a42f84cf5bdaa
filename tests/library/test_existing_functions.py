"""A kernel that is named `::ns::function` is called as it is, and a library keeps its real names."""

import re
import subprocess
import sys

import pytest

from tests.support.built_library import NINJA, build_library, environment_for, run, run_checks
from tests.support.libraries import run_command, write_files
from tests.support.samples import run as run_main
from tests.support.skips import needs_nvcc
from tests.support.trees import ROOT, SITE
from tools.launcher.steps import CACHE, digest, once
from torchgen_lib.model.backend_keys import BACKEND_KEYS
from torchgen_lib.model.dispatch import AUTOGRAD_DISPATCH_KEYS, DISPATCH_KEYS

EXISTING = ROOT / "tests/library/existing"
F = "- func: f(Tensor x) -> Tensor\n  dispatch:\n"


@pytest.mark.cpp
def test_existing_functions_in_pytorch(tmp_path):
    build = build_library(EXISTING, tmp_path / "build", "--module", "package._ops")
    run_checks(EXISTING / "existing_checks.py", build)


# A schema, the function's declarations, and the end of the compiler's error.
MISFITS = [
    ("(Tensor x, str label) -> ()", "void F(Tensor, int);", "cannot take `str label` as its parameter 2"),
    ("(Tensor x, float ratio) -> ()", "void F(Tensor, int);", "cannot take `float ratio` as its parameter 2"),
    ("(Tensor x, int count) -> ()", "void F(Tensor, bool);", "cannot take `int count` as its parameter 2"),
    ("(Tensor? bias) -> ()", "void F(const Tensor&);", "cannot take `Tensor? bias` as its parameter 1"),
    ("(Tensor x) -> ()", "void F(float*);", "cannot take `Tensor x` as its parameter 1"),
    ("(Tensor[] parts) -> ()", "void F(std::vector<int>&);", "cannot take `Tensor[] parts` as its parameter 1"),
    ("(Tensor x, int extra) -> ()", "void F(Tensor);", "cannot take `int extra` as its parameter 2"),
    ("(Tensor x) -> ()", "void F(Tensor, int);", "needs more arguments than (x)"),
    (
        "(Tensor x, int n) -> ()",
        "void F(Tensor, int); void F(Tensor, short);",
        "has no single overload that takes (x, n)",
    ),
    ("(Tensor x) -> Tensor", "void F(Tensor);", "returns a type that cannot give the results (Tensor)"),
    ("(Tensor x) -> ()", "int F(Tensor);", "returns a type that cannot give the results ()"),
    ("(Tensor x) -> int", "double F(Tensor);", "returns a type that cannot give the results (int)"),
    (
        "(Tensor x) -> (int, int)",
        "std::tuple<int> F(Tensor);",
        "returns a type that cannot give the results (int, int)",
    ),
]


@pytest.mark.cpp
def test_each_misfit_is_one_compile_error_that_names_the_argument(tmp_path):
    operators, header, expected = "", "using at::Tensor;\n", []
    for number, (schema, declarations, problem) in enumerate(MISFITS):
        operators += f"- func: op{number}{schema}\n  dispatch:\n    CPU: ::old{number}\n"
        header += declarations.replace("F(", f"old{number}(") + "\n"
        expected.append(f"myops::op{number}: ::old{number} {problem}")
    source = write_files(tmp_path / "in", {"ops.yaml": operators, "old.h": header})
    assert run_command("library", source, tmp_path) == 0
    folders = ["-I", source, "-I", tmp_path / "include", "-isystem", SITE / "torch/include"]
    command = ["g++", "-std=c++20", "-fsyntax-only", *folders, tmp_path / "ops_adapters.cpp"]
    errors = re.findall(r"error: (.*)", subprocess.run(command, capture_output=True, text=True).stderr)
    assert sorted(errors) == sorted(f"static assertion failed: {message}" for message in expected)


@pytest.mark.parametrize(
    ("lines", "message", "advice"),
    [
        ("    NPU: k", "3:5: error: unknown dispatch key 'NPU'", "uses 'PrivateUse1'"),
        ("    SparseNPU: k", "3:5: error: unknown dispatch key 'SparseNPU'", "uses 'SparsePrivateUse1'"),
        ("    AutocastCPU: ::k", "3:5: error: `dispatch` cannot name a kernel for 'AutocastCPU'", "key `autocast`"),
        ("    FuncTorchBatched: ::k", "3:5: error: `dispatch` cannot name a kernel for", "key `vmap`"),
        ("    CatchAll: ::k", "3:5: error: unknown dispatch key 'CatchAll'", "write CompositeImplicitAutograd"),
        ("    Autograd: k", "3:5: error: Autograd kernels are generated", "`::ns::function`"),
        ("    CPU: ::ns::new", "3:16: error: 'new' is a C++ keyword", ""),
        ("    CPU: ::ns::k<1>>", "3:10: error: 'CPU' needs the name of one C++ function", "`::ns::function<true, 4>`"),
        ("    CPU: ::ns::k<<1>", "3:10: error: 'CPU' needs the name of one C++ function", ""),
        ("    CPU: ::ns::k<1>, ::other<2>", "3:10: error: 'CPU' needs the name of one C++ function", ""),
        ('    CPU: ::ns::k<"a">', "3:10: error: 'CPU' needs the name of one C++ function", ""),
        (
            "    CPU: ::ns::absent",
            "1:9: error: no header of the library declares the kernel '::ns::absent'",
            "--header",
        ),
        ("    CPU: ::ns::launch", "1:9: error: no header of the library declares the kernel '::ns::launch'", ".cuh"),
    ],
)
def test_a_fault_in_dispatch(lines, message, advice, tmp_path, capsys):
    source = write_files(tmp_path / "in", {"a.yaml": F + lines, "k.cuh": "namespace ns { void launch(); }"})
    assert run_command("library", source, tmp_path / "out", "--header", source / "k.cuh") == 1
    printed = capsys.readouterr().err
    assert message in printed and advice in printed


def test_a_structured_kernel_is_no_existing_function(tmp_path, capsys):
    entry = "- func: f.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)\n  structured: True\n  dispatch:\n    CPU: ::k\n"
    assert run_command("library", write_files(tmp_path, {"a.yaml": entry}), tmp_path / "out") == 1
    assert "4:10: error: a structured kernel is a class" in capsys.readouterr().err


@pytest.mark.parametrize(("line", "name"), [("CPU: ::ns::k", "::ns::k"), ("XLA: k", "XLA")])
def test_aten_keeps_its_own_keys_and_kernels(line, name, tmp_path, capsys):
    assert run_main("check", write_files(tmp_path, {"a.yaml": f"{F}    {line}\n"}) / "a.yaml") == 1
    assert f"'f' uses `{name}`, which only an operator library has" in capsys.readouterr().err


def includes_by_source(tmp_path, files):
    assert run_command("library", write_files(tmp_path / "in", files), tmp_path / "out") == 0
    sources = {path.name: path.read_text() for path in (tmp_path / "out").glob("*.cpp")}
    return {name: re.findall(r'#include "(.*)"', text) for name, text in sources.items()}


def test_only_the_source_that_calls_a_function_includes_its_header(tmp_path):
    files = {
        "a.yaml": F + "    CPU: ::cpu::forward<Wide>\n    CUDA: ::gpu::forward\n    AutogradCUDA: ::gpu::tracked\n",
        "derivatives.yaml": "- name: f\n  x: grad\n",
        "cpu.h": '#include "unlisted.h"\nnamespace cpu { template <class T> Tensor forward(Tensor x); }',
        "gpu.h": "#include <cuda_runtime.h>\nusing namespace at;\nnamespace gpu { Tensor forward(Tensor x); }",
        "gpu_autograd.h": "namespace gpu { Tensor tracked(Tensor x); }",
        "other.h": "Tensor unrelated(Tensor x);",
        "prelude.h": "#include <torch/all.h>\n",
        "types.h": "struct Wide {};",
    }
    included = includes_by_source(tmp_path, files)
    assert included["a_adapters.cpp"] == ["cpu.h", "prelude.h", "types.h"]
    assert included["a_cuda.cpp"] == ["gpu.h", "gpu_autograd.h", "prelude.h"]
    assert included["a_ops.cpp"] == ["a.h"]
    assert included["a_autograd.cpp"] == ["a.h", "prelude.h"]


def test_a_function_of_deps_comes_through_the_header_that_includes_it(tmp_path):
    files = {
        "a.yaml": F + "    CPU: ::dep::forward\n    CUDA: ::dep::launch\n",
        "bridge.h": '#include "dep/kernels.h"\nint unrelated();',
        "cuda_bridge.h": '#include <c10/cuda/CUDAStream.h>\n#include "dep/launchers.h"\n',
    }
    included = includes_by_source(tmp_path, files)
    assert included["a_adapters.cpp"] == ["bridge.h"]
    assert included["a_cuda.cpp"] == ["bridge.h", "cuda_bridge.h"]


def test_ninja_generates_again_when_a_function_moves_to_another_header(tmp_path):
    source = write_files(tmp_path / "in", {"a.yaml": F + "    CPU: ::k\n", "x.h": "int k();", "y.h": "int other();"})
    assert run_command("ninja", source, tmp_path / "build") == 0
    run(NINJA, "-C", tmp_path / "build", "generated")
    write_files(source, {"x.h": "int other();", "y.h": "int k();"})
    run(NINJA, "-C", tmp_path / "build", "generated")
    assert re.findall(r'#include "(.*)"', (tmp_path / "build/a_adapters.cpp").read_text()) == ["y.h"]


def test_the_library_of_a_module_in_a_package_has_the_whole_name(tmp_path, capsys):
    source = write_files(tmp_path / "in", {"a.yaml": F + "    CPU: k\n"})
    assert run_command("ninja", source, tmp_path / "build", "--module", "outer.inner._ops") == 0
    link = run(NINJA, "-C", tmp_path / "build", "-t", "commands", "outer/inner/libouter.inner._ops.so")
    assert "-Wl,-soname,libouter.inner._ops.so " in link
    run(NINJA, "-C", tmp_path / "build", "outer/inner/_ops.py", "outer/inner/_ops.pyi")
    assert run_command("ninja", source, tmp_path / "build", "--module", "other._ops") == 1
    assert "this builds the library 'outer.inner._ops'" in capsys.readouterr().err


@pytest.mark.parametrize("module", ["a..b", ".a", "a.", "a.class", "a/b", "a.1"])
def test_a_module_needs_a_name_that_python_can_import(module, tmp_path, capsys):
    source = write_files(tmp_path, {"a.yaml": F + "    CPU: k\n"})
    assert run_command("library", source, tmp_path / "out", "--module", module) == 2
    assert "cannot name a Python module" in capsys.readouterr().err


def test_the_backends_are_those_of_pytorchs_header():
    header = (SITE / "torch/include/c10/core/DispatchKey.h").read_text()
    backends = re.findall(r"^  _\((\w+), extra\)", header, re.M)
    prefixes = re.findall(r"^  _\(\w+, (\w*)\) *\\?$", header.partition("C10_FORALL_FUNCTIONALITY_KEYS(_)")[2], re.M)
    assert len(backends) > 10 and len(prefixes) > 4
    assert {prefix + backend for prefix in prefixes for backend in backends} <= DISPATCH_KEYS.keys()


EVERY_KEY = """
- func: plain(Tensor x) -> Tensor
  dispatch:
{lines}
- func: rows(Tensor x) -> Tensor
  structured_delegate: rows.out
- func: rows.out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)
  structured: True
  dispatch:
    {dense}: rows
"""
EVERY_KEY_KERNELS = """
#include "a_native.h"
namespace _C::meta {
TORCH_META_FUNC(rows)(const at::Tensor& x) { set_output_contiguous(0, x.sizes(), x.options()); }
}
namespace _C::native {
TORCH_IMPL_FUNC(rows)(const at::Tensor& x, const at::Tensor& out) { out.copy_(x); }
}
"""


@pytest.mark.cpp
@pytest.mark.slow
def test_every_key_links_against_the_cpu_wheel_with_a_real_librarys_header(tmp_path):
    keys = sorted(key for key in {*BACKEND_KEYS, *AUTOGRAD_DISPATCH_KEYS} if "CUDA" not in key)
    dense = [key for key in keys if DISPATCH_KEYS[key].structured]
    files = {
        "a.yaml": EVERY_KEY.format(lines="".join(f"    {key}: ::same\n" for key in keys), dense=", ".join(dense)),
        "old.h": "#include <torch/extension.h>\ninline torch::Tensor same(torch::Tensor x) { return x; }\n",
        "kernels.cpp": EVERY_KEY_KERNELS,
    }
    build = build_library(write_files(tmp_path / "in", files), tmp_path / "build", namespace="_C")
    code = f"""if True:
        import torch, _C
        dump = torch._C._dispatch_dump("_C::plain")
        assert dump.count("a_adapters.cpp") == {len(keys)}, dump
        keys = torch._C.DispatchKeySet(torch._C.DispatchKey.XPU)
        assert torch.ops._C.rows.default.redispatch(keys, torch.ones(2)).tolist() == [1, 1]
    """
    run(sys.executable, "-c", code, env=environment_for(build))


@needs_nvcc
@pytest.mark.cpp
@pytest.mark.slow
def test_the_adapter_of_a_cuda_kernel_compiles(tmp_path):
    files = {
        "a.yaml": "- func: f(Tensor? x, Tensor[][] y, int n) -> ()\n  dispatch:\n    CUDA, AutogradCUDA: ::launch\n",
        "k.cuh": "#include <cuda_runtime.h>\n"
        "void launch(std::optional<at::Tensor>, std::vector<std::vector<at::Tensor>>, int, cudaStream_t = nullptr);",
    }
    source = write_files(tmp_path / "in", files)
    # ATen's CUDA headers include those of cuBLAS and others, which a small toolkit lacks.
    wheels, pins = CACHE / "cuda-libraries", ROOT / "third_party/cuda/requirements.txt"
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--upgrade", "--target", wheels, "-r", pins]
    once(wheels, digest(pins.read_text()), lambda: run(*install))
    flags = ["--cxx-flag=-O0", *(f"--cxx-flag=-isystem{folder}" for folder in wheels.glob("nvidia/*/include"))]
    assert run_command("ninja", source, tmp_path / "build", "--header", source / "k.cuh", *flags) == 0
    run(NINJA, "-C", tmp_path / "build", "objects/a_cuda.cpp.o")
