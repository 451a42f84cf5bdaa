"""What CMake builds, builds again after an edit, and installs."""

import shutil
import subprocess
import sys

import pytest

from tests.support.bazel.small_library import FILES
from tests.support.cmake_project import ONLY_INCLUDES, PROGRAMS, Project, files_in, libtorch_in
from tests.support.doc_commands import blocks_of, code_blocks, run_commands
from tests.support.libraries import QUICKSTART
from tests.support.trees import ROOT

pytestmark = pytest.mark.cpp

TWICE = {
    "ops.yaml": "- func: twice(Tensor self) -> Tensor\n  tags: pointwise\n",
    "twice.cpp": '#include "ops_native.h"\n'
    "at::Tensor myops::native::twice(const at::Tensor& self) { return self.add(self); }\n",
    # It names no symbol of any library, PyTorch's included.
    "main.cpp": """
        #include <link.h>
        #include <cstdio>
        int main() {
          dl_iterate_phdr([](dl_phdr_info* each, size_t, void*) { return std::puts(each->dlpi_name), 0; }, nullptr);
        }
    """,
}
NO_OPERATORS = {"ops.yaml": "[]\n"}


@pytest.mark.parametrize("generator", ["Ninja", pytest.param("Unix Makefiles", marks=pytest.mark.slow)])
def test_an_edit_compiles_only_what_it_changes(tmp_path, generator):
    for folder in ("torchgen_lib", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / "the generator" / folder)
    project = Project(tmp_path, generator, package=tmp_path / "the generator/torchgen_lib")
    files = "OPS first.yaml second.yaml DERIVATIVES derivatives.yaml HDRS halve_math.h SRCS first_kernels.cpp"
    project.write(f"torch_op_library(small NAMESPACE small {files} {ONLY_INCLUDES})", FILES)
    project.configure()
    assert "first_kernels.cpp" in project.build()
    assert "Generating" not in project.cmake("--build", project.binary)

    project.edit("first.yaml", "- func: smooth", "# A comment.\n- func: smooth")
    assert project.build() == []
    project.edit("derivatives.yaml", "grad * 3", "grad * 4")
    assert project.build() == ["first_autograd.cpp"]
    project.edit("halve_math.h", "x / T(2)", "x * T(0.5)")
    loops = project.build()
    assert "second_ufunc.DEFAULT.cpp" in loops and all(name.startswith("second_ufunc.") for name in loops)

    project.edit("first.yaml", "int seed", "int salt")
    compiled = project.build()
    assert "first_kernels.cpp" in compiled and all(name.startswith("first_") for name in compiled)
    assert "salt" in (project.binary / "small.py").read_text()

    with (tmp_path / "the generator/templates/library/Module.py.in").open("a") as template:
        template.write("# From a later release.\n")
    assert project.build() == []
    assert "# From a later release." in (project.binary / "small.py").read_text()


def test_a_libtorch_serves_a_program_that_keeps_the_registrations(tmp_path):
    project = Project(tmp_path)
    project.write(
        """
        set(CMAKE_CXX_VISIBILITY_PRESET hidden)
        torch_op_library(ops MODULE mine._ops NAMESPACE myops OPS ops.yaml SRCS twice.cpp COPTS -O0)
        add_library(between STATIC empty.cpp)
        target_link_libraries(between PRIVATE ops)
        add_executable(main main.cpp)
        target_link_libraries(main PRIVATE between)
        """,
        TWICE | {"empty.cpp": ""},
    )
    project.configure(f"-DTorchgenLib_TORCH={libtorch_in(tmp_path)}", "-DCMAKE_EXE_LINKER_FLAGS=-Wl,--as-needed")
    project.build()
    loaded = subprocess.check_output([project.binary / "main"], text=True)
    assert "/mine/libmine._ops.so\n" in loaded and "python" not in loaded

    prefix = project.install("--component", "ops")
    assert files_in(prefix) == ["mine/_ops.py", "mine/_ops.pyi", "mine/libmine._ops.so"]
    assert "runpath: [$ORIGIN]" in subprocess.check_output(
        ["readelf", "-d", prefix / "mine/libmine._ops.so"], text=True
    )
    shutil.rmtree(project.binary)
    code = "import torch, mine._ops; print(mine._ops.twice(torch.ones(())))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=prefix, text=True) == "tensor(2.)\n"


def test_the_project_chooses_the_folders_and_loses_no_file(tmp_path):
    project = Project(tmp_path)
    project.write(
        f"""
        set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${{CMAKE_SOURCE_DIR}})
        torch_op_library(one NAMESPACE one OPS ops.yaml DESTINATION lib/mine {ONLY_INCLUDES})
        torch_op_library(two NAMESPACE two OPS ops.yaml NO_INSTALL {ONLY_INCLUDES})
        """,
        NO_OPERATORS | {"two.py": "by_hand = True\n"},
    )
    project.configure()
    project.build("one")
    assert (project.source / "one.py").exists() and (project.source / "libone.so").exists()
    assert files_in(project.install()) == ["lib/mine/libone.so", "lib/mine/one.py", "lib/mine/one.pyi"]

    assert "two.py: a generated file would replace this one" in project.cmake("--build", project.binary, succeeds=False)
    assert (project.source / "two.py").read_text() == "by_hand = True\n"


def test_glue_that_the_build_no_longer_has_is_removed_and_an_rpath_is_kept(tmp_path):
    project = Project(tmp_path)
    arguments = f"NAMESPACE one OPS ops.yaml STABLE_ABI 2.11 {ONLY_INCLUDES} -Wl,-rpath,$ORIGIN/more"
    for more, count in (("", 1), ("GLUE_TORCHES", 0)):
        project.write(f"torch_op_library(one {arguments} {more})", {} if more else NO_OPERATORS)
        project.configure()
        project.build()
        for folder in (project.binary, project.install()):
            assert len(list(folder.glob("libone_glue*.so"))) == count and (folder / "libone.so").exists()
            assert "$ORIGIN/more" in subprocess.check_output(["readelf", "-d", folder / "libone.so"], text=True)


@pytest.mark.slow
def test_the_pages_commands_build_the_quickstart(tmp_path):
    page = ROOT / "docs/cmake.md"
    folder = shutil.copytree(QUICKSTART, tmp_path / "quickstart", ignore=shutil.ignore_patterns("build"))
    (folder / "CMakeLists.txt").write_text(code_blocks(page)[0])
    (block,) = blocks_of(page)
    not_installed = f"torchgen-lib() {{ PYTHONPATH='{ROOT}' python -m torchgen_lib \"$@\"; }}"
    output = run_commands([not_installed, *block.commands], folder, PROGRAMS)
    assert "values   tensor([-1.9281, -0.9242,  0.0000,  0.9242,  1.9281])" in output
