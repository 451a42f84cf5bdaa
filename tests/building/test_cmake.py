"""The targets that CMake's `torch_op_library()` declares, and its faults. Nothing is compiled here."""

import platform
import re
import subprocess
import sys

import pytest

from tests.support.bazel.small_library import FILES
from tests.support.cmake_project import TORCH, Project, libtorch_in
from tests.support.skips import needs_nvcc
from tests.support.trees import ROOT
from torchgen_lib.building.attributes import Attributes
from torchgen_lib.building.describe import describe_build
from torchgen_lib.building.toolchain import find_toolchain
from torchgen_lib.building.torch_files import find_torch
from torchgen_lib.cli.main import main

pytestmark = pytest.mark.cpp

SMALL = "small NAMESPACE small OPS first.yaml second.yaml HDRS halve_math.h"
OTHER_FILES = {
    "late.cpp": "",
    "kernel.cu": "",
    "stable.yaml": "- func: f(Tensor x) -> Tensor\n  dispatch: {CPU: f}\n",
    "typo.yaml": "- func: f(Tensor x) -> Tensor\n  dispatch: {CDUA: f}\n",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The tests share one build folder, since CMake takes a second to examine a compiler."""
    made = Project(tmp_path_factory.mktemp("cmake"))
    made.write("", FILES | OTHER_FILES)
    return made


def test_each_compile_has_the_flags_of_the_other_builds_and_is_linked_in_their_order(project):
    project.write(f"torch_op_library({SMALL} SRCS first_kernels.cpp SHARDS 2)\ntarget_sources(small PRIVATE late.cpp)")
    project.configure()
    paths = {name: str(project.source / name) for name in [*FILES, "late.cpp"]}
    attributes = Attributes("small", "small", [paths["first.yaml"], paths["second.yaml"]], shards=2)
    attributes = attributes._replace(hdrs=[paths["halve_math.h"]], srcs=[paths["first_kernels.cpp"], paths["late.cpp"]])
    library = describe_build(attributes, find_toolchain(find_torch(TORCH))).libraries[0]

    commands = project.compile_commands("small")
    names = []
    for step in library.compiles:
        name = step.source.rpartition("/")[2]
        names.append(name.replace(".cpp", f".{step.variant}.cpp") if step.variant else name)
        assert {*step.flags, *step.headers.system} <= set(commands[names[-1]]), name
        assert ("-mavx2" in commands[names[-1]]) == (step.variant == "AVX2")
    link = project.link_command("small")
    link = link[link.index("-shared") :]
    assert [word.rpartition("/")[2] for word in link if word.endswith(".o")] == [f"{name}.o" for name in names]
    assert {word for word in library.link_flags if word.startswith("-Wl")} < set(link)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 has several instruction sets")
def test_the_avx_objects_are_isolated_before_the_link(project):
    project.write(f"torch_op_library({SMALL})")
    project.configure()
    words = project.link_command("small")
    for name in ("AVX2", "AVX512"):
        start = words.index(name) + 1
        objects = [word.rpartition("/")[2] for word in words[start : words.index("&&", start)]]
        assert words[start - 2] == "isolate" and start < words.index("-shared")
        assert objects == [f"first_ufunc.{name}.cpp.o", f"second_ufunc.{name}.cpp.o"]


def test_the_projects_settings_reach_every_compile(project):
    project.write(f"""
        set(CMAKE_BUILD_TYPE Debug)
        set(CMAKE_DEBUG_POSTFIX _d)
        add_custom_command(OUTPUT made.cpp COMMAND touch made.cpp)
        add_library(helper INTERFACE)
        target_compile_definitions(helper INTERFACE HELPER)
        torch_op_library(NAME {SMALL} MODULE a.b._ops DEPS helper
            LINKOPTS -u symbol -z now "-L/a b" -Xlinker -rpath -Xlinker /c -lm
            SRCS ${{CMAKE_CURRENT_BINARY_DIR}}/made.cpp $<$<CONFIG:Debug>:late.cpp>
            COPTS -include one.h -include "two's > 1.h" [[-DTEXT="a b"]])
        target_compile_definitions(small PRIVATE LATE)
    """)
    project.configure()
    commands = project.compile_commands("small")
    assert {"made.cpp", "late.cpp", "second_ufunc.AVX2.cpp"} < commands.keys()
    for words in commands.values():
        assert {"-DHELPER", "-DLATE", "-g"} < set(words) and "-O2" not in words
        assert words[words.index("-include") :][:5] == ["-include", "one.h", "-include", "two's > 1.h", '-DTEXT="a b"']
    link = project.link_command("small")
    assert link[link.index("-o") + 1] == "a/b/liba.b._ops.so"
    assert "-u|symbol|-z|now|-L/a b|-Xlinker|-rpath|-Xlinker|/c|" in "|".join(link)
    assert link.index("-lm") > max(index for index, word in enumerate(link) if word.endswith(".o"))


def test_the_torch_that_the_project_has_found_is_used(project, tmp_path):
    libtorch = libtorch_in(tmp_path)
    project.write(f"find_package(Torch REQUIRED PATHS {libtorch})\ntorch_op_library({SMALL})")
    assert f"in {libtorch}\n" in project.configure("-UTorch_DIR")
    assert f"{libtorch}/include" in project.compile_commands("small")["first_ops.cpp"]


def test_the_kernels_of_the_stable_abi_are_compiled_once_and_the_glue_for_each_torch(project, tmp_path):
    other = libtorch_in(tmp_path, version="2.99.0")
    arguments = f"STABLE_ABI 2.11 SRCS first_kernels.cpp GLUE_SRCS late.cpp GLUE_TORCHES {TORCH} {other}"
    project.write(f"torch_op_library(small NAMESPACE small OPS stable.yaml {arguments})")
    project.configure()
    kernels = project.compile_commands("small")
    assert kernels.keys() == {"first_kernels.cpp", "stable_stable.cpp"}
    assert all("-DTORCH_TARGET_VERSION=0x020b000000000000" in words for words in kernels.values())
    for target, torch, not_torch in (("small_glue", TORCH, other), ("small_glue_2_99", other, TORCH)):
        glue = project.compile_commands(target)
        assert glue.keys() == {"late.cpp", "stable_ops.cpp", "stable_autograd.cpp"}
        for words in [*glue.values(), project.link_command(target)]:
            text = " ".join(words)
            assert f"{torch}/" in text and f"{not_torch}/" not in text and "TORCH_TARGET_VERSION" not in text
    assert "libsmall_glue_2_99.so" in project.link_command("small_glue_2_99")


@pytest.mark.parametrize(
    ("setting", "argument", "is_right"),
    [("2.11", "", False), ("2.11", "STABLE_ABI 2.12", False), ("2.12", "STABLE_ABI 2.11", True)],
)
def test_a_wheel_cannot_admit_a_torch_that_the_library_refuses(project, setting, argument, is_right):
    table = f'[[tool.dynamic-metadata]]\nprovider = "torchgen-lib"\nstable_abi = "{setting}"\n'
    call = f"torch_op_library(small NAMESPACE small OPS stable.yaml {argument})"
    project.write(f"set(SKBUILD_STATE wheel)\n{call}", {"pyproject.toml": table})
    output = project.configure(succeeds=is_right)
    assert is_right or "the wheel would require torch>=2.11, but this library needs" in output


def test_cuda_sources_are_not_left_out_in_silence(project):
    project.write(f"torch_op_library({SMALL} CUDA_SRCS kernel.cu)")
    assert "CUDA_SRCS is left out" in project.configure()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("NAMESPACE n OPS first.yaml", "the first argument must be the name of the target"),
        ("small NAMESPAC n OPS first.yaml", "torch_op_library(small): unknown argument 'NAMESPAC'"),
        ("small OPS first.yaml NAMESPACE", "NAMESPACE needs a value"),
        ("small OPS first.yaml", "NAMESPACE: this key is required"),
        (
            "small NAMESPACE n OPS first.yaml SRC late.cpp",
            "OPS: SRC is neither a file nor a keyword; did you mean 'SRCS'?",
        ),
        ("my-ops NAMESPACE n OPS first.yaml", "NAME: 'my-ops' cannot name a Python module"),
        (f"{SMALL} SHARDS many", "SHARDS: expected a whole number"),
        (f"{SMALL} STABLE_ABI 2", "STABLE_ABI: '2' is not a minor version of torch"),
        (f"{SMALL} SRCS absent.cpp", "SRCS: there is no file"),
        ("small NAMESPACE n OPS typo.yaml", "typo.yaml:2:14: error: unknown dispatch key 'CDUA'"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_fault_names_its_argument(project, arguments, message):
    project.write(f"torch_op_library({arguments})")
    output = project.configure(succeeds=False)
    assert message in " ".join(output.split())
    assert "Traceback" not in output


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("TorchgenLib_TORCH /nowhere", "/nowhere has no lib/libtorch_cpu.so"),
        ("TorchgenLib_PYTHON /nowhere/python", "cannot run /nowhere/python"),
        # The build folder has been configured with another Python already.
        ("Python_EXECUTABLE /nowhere/python", "cannot run /nowhere/python"),
    ],
)
def test_a_wrong_setting(project, setting, message):
    project.write(f"set({setting})\ntorch_op_library({SMALL})")
    assert message in project.configure(succeeds=False)


def test_a_python_without_the_generators_packages_is_named():
    done = subprocess.run(
        [sys.executable, "-S", ROOT / "torchgen_lib/cmake/run_step.py"], capture_output=True, text=True
    )
    assert re.fullmatch(r"\S+ lacks PyYAML\. Set TorchgenLib_PYTHON .*\n", done.stderr)


def test_a_later_release_is_not_found(project):
    project.write("find_package(TorchgenLib 999 REQUIRED)")
    assert 'compatible with requested version "999"' in " ".join(project.configure(succeeds=False).split())


def test_the_command_prints_the_packages_folder(capsys):
    assert main(["cmake-dir"]) == 0
    assert capsys.readouterr().out == f"{ROOT / 'torchgen_lib/cmake'}\n"


@needs_nvcc
@pytest.mark.slow
def test_cuda_sources_compile(tmp_path):
    project = Project(tmp_path)
    kernel = '#include "ops_native.h"\n#include "size.cuh"\n__global__ void fill(int* to) { *to = kSize + ONE; }\n'
    files = {"ops.yaml": "[]\n", "kernel.cu": kernel, "size.cuh": "constexpr int kSize = 3;\n"}
    arguments = "NAMESPACE small OPS ops.yaml CUDA_SRCS kernel.cu size.cuh NVCC_OPTS -DONE=1"
    project.write(f"torch_op_library(small {arguments})", files, "CXX CUDA")
    project.configure()
    assert {"kernel.cu", "ops_cuda.cpp", "ops_ufunc_cuda.cu"} == set(project.build("small_cuda"))
    commands = project.compile_commands("small_cuda")
    assert "--fmad=false" in commands["ops_ufunc_cuda.cu"] and "--fmad=false" not in commands["kernel.cu"]
    (compiled,) = project.binary.rglob("kernel.cu.o")
    assert "fill(int*)" in subprocess.check_output(["nm", "--demangle", compiled], text=True)
