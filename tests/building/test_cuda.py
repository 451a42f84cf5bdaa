"""The GPUs that a library is compiled for, the flags of nvcc's host compiler, and toolkits that cannot serve."""

import os
import re
import shlex
import subprocess

import pytest

from tests.support.built_library import NINJA, run
from tests.support.cmake_project import Project
from tests.support.libraries import QUICKSTART, run_command, write_files
from tests.support.projects import script, small_cuda_torch
from tests.support.skips import needs_nvcc
from tests.support.trees import ATEN
from torchgen_lib.building.toolchain import find_toolchain
from torchgen_lib.building.torch_files import installed_torch
from torchgen_lib.cli.build_steps import cmake_targets

CPU_OPS = {"ops.yaml": "- func: f(Tensor x) -> Tensor\n  dispatch: {CPU: f}\n"}
CUDA_OPS = {"ops.yaml": "- func: f(Tensor x) -> Tensor\n  dispatch: {CUDA: f}\n"}
NVCC = """
    import sys
    print("sm_75 sm_80 sm_86 sm_90")
    print("#$ gcc -D__CUDA_ARCH__=750 -D__CUDACC_VER_MAJOR__=13", file=sys.stderr)
"""


@pytest.fixture(autouse=True)
def gpus(tmp_path, monkeypatch):
    """Returns a function that sets what nvidia-smi lists. At first the machine has no GPU."""
    folder = write_files(tmp_path / "programs", {})
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    for variable in ("TORCH_CUDA_ARCH_LIST", "USE_CUDA", "CUDA_HOME", "CUDAARCHS", "CXX"):
        monkeypatch.delenv(variable, raising=False)

    def set_gpus(*versions):
        script(folder / "nvidia-smi", f"print('compute_cap', *{versions}, sep='\\n')")

    set_gpus()
    return set_gpus


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """Returns a function that runs `ninja` for a CUDA torch, with a stand-in for nvcc 13."""
    script(write_files(tmp_path / "cuda/bin", {}) / "nvcc", NVCC)
    monkeypatch.setenv("CUDA_HOME", str(tmp_path / "cuda"))

    def run_ninja(*flags, source=QUICKSTART, **torch):
        folder = small_cuda_torch(tmp_path / "torch", **torch)
        return run_command("ninja", source, tmp_path / "build", "--torch", folder, "--aten", ATEN, *flags)

    return run_ninja


def codes_in(text):
    return " ".join(re.findall(r",code=\[?([\w,]+)", text))


@pytest.mark.parametrize(
    ("setting", "present", "codes"),
    [
        ("", [], "sm_80 sm_90"),
        ("", ["9.0", "8.6", "9.0"], "sm_86 sm_90 compute_90"),
        ("", ["12.0"], "sm_90 compute_90"),
        ("native", ["8.0"], "sm_80 compute_80"),
        ("All", ["8.6"], "sm_80 sm_90"),
        (" 7.5;  9.0a 12.0f+PTX;\r\n", ["8.6"], "sm_75 sm_90a sm_120f compute_120f"),
    ],
)
def test_the_architectures(setting, present, codes, configure, gpus, tmp_path, monkeypatch):
    gpus(*present)
    monkeypatch.setenv("TORCH_CUDA_ARCH_LIST", setting)
    assert configure() == 0
    assert codes_in((tmp_path / "build/build.ninja").read_text()) == codes


def test_a_gpu_of_torchs_that_nvcc_lacks_gets_ptx(configure, tmp_path):
    assert configure(codes=["sm_80", "sm_100", "sm_120"]) == 0
    assert codes_in((tmp_path / "build/build.ninja").read_text()) == "sm_80 sm_90 compute_90"


@pytest.mark.parametrize(
    ("flag", "codes"),
    [("-arch=sm_86", ""), ("-gencode", ""), ("--gpu-architecture=all", ""), ("-Dsearch", "sm_80 sm_90")],
)
def test_the_librarys_own_architectures_replace_ours(flag, codes, configure, tmp_path):
    assert configure(f"--nvcc-flag={flag}") == 0
    assert codes_in((tmp_path / "build/build.ninja").read_text()) == codes


@pytest.mark.parametrize(
    ("setting", "message"), [("8.0;sm_90", "'sm_90' is no architecture"), ("native", "'native' stands for this")]
)
def test_a_list_that_cannot_be_used(setting, message, configure, monkeypatch, capsys):
    monkeypatch.setenv("TORCH_CUDA_ARCH_LIST", setting)
    assert configure() == 2
    assert f"TORCH_CUDA_ARCH_LIST: {message}" in capsys.readouterr().err


def test_a_toolkit_of_another_major_version_stops_only_a_build_that_uses_it(configure, tmp_path, monkeypatch, capsys):
    assert configure(cuda=12) == 2
    assert re.search(r"nvcc is of CUDA 13, but .* was built with CUDA 12\. Use the CUDA 12", capsys.readouterr().err)
    assert configure(cuda=12, source=write_files(tmp_path / "in", CPU_OPS)) == 0
    monkeypatch.setenv("USE_CUDA", "0")
    assert configure(cuda=12) == 0
    assert "rule nvcc" not in (tmp_path / "build/build.ninja").read_text()


@needs_nvcc
def test_the_real_nvcc_tells_its_version():
    release = re.search(r"release (\d+)\.", run("nvcc", "--version"))
    assert find_toolchain(installed_torch()).cuda.major == int(release[1])


@needs_nvcc
@pytest.mark.cpp
def test_halves_compare_and_the_host_compiler_has_the_flags_of_cxx(tmp_path, monkeypatch):
    kernel = """
        #include <c10/util/BFloat16.h>
        #include <c10/util/Half.h>
        #include <one.h>
        #include <two.h>
        static_assert(FIRST(1, 2) == 1 && sizeof(TEXT) == 3 && __cplusplus > 201703);
        template <class T>
        __global__ void less(const T* a, const T* b, bool* out) { *out = a[0] < b[0]; }
        template __global__ void less(const c10::Half*, const c10::Half*, bool*);
        template __global__ void less(const c10::BFloat16*, const c10::BFloat16*, bool*);
        #if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 900
        #error
        #endif
    """
    source = write_files(tmp_path / "in", {**CPU_OPS, "k.cu": kernel})
    one, two = write_files(tmp_path / "a, b", {"one.h": ""}), write_files(tmp_path / "c", {"two.h": ""})
    flags = f"-isystem '{one}' -isystem {two} '-DFIRST(a,b)=a' -std=c++17 -Wpedantic -Werror"
    monkeypatch.setenv("CXX", f"c++ {flags} " + shlex.quote(r'-DTEXT="a\n"'))
    monkeypatch.setenv("TORCH_CUDA_ARCH_LIST", "9.0")
    assert run_command("ninja", source, tmp_path / "build", "--cuda-src", source / "k.cu") == 0
    run(NINJA, "-C", tmp_path / "build", f"objects{source}/k.cu.o")


@pytest.mark.cpp
@pytest.mark.parametrize("ops", [CUDA_OPS, None], ids=["wrapper", "ufunc"])
def test_missing_headers_of_cusparse_name_what_to_install(ops, tmp_path):
    source = write_files(tmp_path / "in", ops) if ops else QUICKSTART
    assert run_command("library", source, tmp_path / "out") == 0
    (path,) = (tmp_path / "out").glob("ops_cuda.cpp" if ops else "*.cu")
    torch = installed_torch().includes[0]
    # Some systems have cusparse.h among their own headers, so those are not searched.
    command = ["c++", "-std=c++20", "-E", "-xc++", f"-I{tmp_path}/out/include", "-nostdinc", "-isystem", torch, path]
    done = subprocess.run(command, capture_output=True, text=True)
    first = next(line for line in done.stderr.splitlines() if "error" in line)
    assert "pip install nvidia-cusparse nvidia-cublas nvidia-cusolver" in first


@pytest.mark.cpp
def test_a_wheel_from_cmake_does_not_lack_its_cuda_half(tmp_path, monkeypatch):
    torch = small_cuda_torch(tmp_path / "torch")
    project = Project(tmp_path)
    call = "torch_op_library(small NAMESPACE small OPS ops.yaml)"
    project.write(f"set(SKBUILD_STATE wheel)\nset(TorchgenLib_TORCH {torch})\n{call}", CUDA_OPS)
    output = " ".join(project.configure(succeeds=False).split())
    assert "Install the CUDA 13 toolkit, and enable the language CUDA" in output
    monkeypatch.setenv("USE_CUDA", "0")
    project.configure()


@needs_nvcc
@pytest.mark.cpp
def test_cmakes_architectures_and_host_compiler(tmp_path, gpus, monkeypatch):
    torch = small_cuda_torch(tmp_path / "torch", cuda=find_toolchain(installed_torch()).cuda.major)
    project = Project(tmp_path)
    call = "torch_op_library(small NAMESPACE small OPS ops.yaml NVCC_OPTS ${OPTS})"
    project.write(f"cmake_policy(VERSION 3.22)\nenable_language(CUDA)\n{call}", CUDA_OPS)

    def command(*options):
        project.configure(f"-DTorchgenLib_TORCH={torch}", *options)
        return project.compile_commands("small_cuda")["ops_ufunc_cuda.cu"]

    words = command("-DCMAKE_CXX_FLAGS=-isystem /a -isystem /b -Wall")
    assert codes_in(" ".join(words)) == "sm_80 sm_90"
    assert "-Xcompiler=-isystem /a -isystem /b" in words
    assert f"-ccbin={project.compile_commands('small')['ops_ops.cpp'][0]}" in words
    gpus("8.6")
    assert codes_in(" ".join(command())) == "sm_86 compute_86"
    assert codes_in(" ".join(command("-DSKBUILD_STATE=wheel"))) == "sm_80 sm_90"
    monkeypatch.setenv("TORCH_CUDA_ARCH_LIST", "9.0a")
    assert codes_in(" ".join(command())) == "sm_90a"
    assert codes_in(" ".join(command("-DOPTS=-arch=sm_89"))) == ""
    assert codes_in(" ".join(command("-DOPTS=", "-DCMAKE_CUDA_ARCHITECTURES=75"))) == "compute_75,sm_75"


def test_cmake_gives_nvcc_the_compiler_behind_a_launcher(tmp_path):
    """For `CXX="ccache g++"`, CMake takes the first word for the compiler, and the second for an argument."""
    nvcc = script(tmp_path / "nvcc", NVCC)
    torch = small_cuda_torch(tmp_path / "torch")
    source = write_files(tmp_path / "in", CUDA_OPS)
    flags = ["--keywords=OPS", f"--source-dir={source}", "--system=Linux", "--processor=x86_64", f"--torch={torch}"]
    flags += ["--cxx=/bin/ccache", "--cxx-flags= g++ @options -m64", f"--nvcc={nvcc}", "-d", str(tmp_path / "out")]
    assert cmake_targets.main([*flags, "name=small", "namespace=small", "ops=ops.yaml"]) == 0
    text = (tmp_path / "out/targets.cmake").read_text()
    assert 'set("host_compiler" "g++")' in " ".join(text.split())
    assert "-Xcompiler=@options -m64" in text
