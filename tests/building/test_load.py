"""`torchgen_lib.load` and the build that it runs, short of importing a library. test_example.py imports one."""

import ctypes
import os
import shutil
import sys

import pytest

import torchgen_lib
from tests.support.built_library import NINJA, run
from tests.support.libraries import write_files
from tests.support.projects import compiler_of_own_sources
from tests.support.skips import needs_nvcc
from tests.support.trees import ROOT
from torchgen_lib.building.attributes import read_attributes
from torchgen_lib.building.describe import describe_build
from torchgen_lib.building.ninja import build_file
from torchgen_lib.building.runner import built
from torchgen_lib.building.toolchain import find_toolchain
from torchgen_lib.building.torch_files import installed_torch

FILES = {"ops.yaml": "- func: first(Tensor x) -> Tensor\n", "k.cpp": 'extern "C" int answer() { return 1; }\n'}
TABLE = {"namespace": "demo", "ops": "ops.yaml", "srcs": "k.cpp"}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("CXX", compiler_of_own_sources(tmp_path))
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(write_files(tmp_path, FILES))
    return tmp_path


def replace_with_older(path, old, new):
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, (1e9, 1e9))


def build(project, **keys):
    """Builds the project, and returns what its library answers."""
    toolchain = find_toolchain(installed_torch())
    steps = describe_build(read_attributes(TABLE | keys, str(project)), toolchain)
    with built(steps, toolchain, str(project / "build"), verbose=False):
        # A process loads each path only once.
        copy = shutil.copy(project / "build/libdemo.so", project / f"{len(os.listdir(project))}.so")
    return ctypes.CDLL(copy).answer()


def test_load_is_the_function_whatever_is_imported_and_the_package_stays_cheap():
    code = """if True:
        import sys, torchgen_lib
        print(*sorted(name for name in sys.modules if name.startswith(("torch", "yaml", "ninja"))))
        from torchgen_lib.load import keys
        import torchgen_lib.building.load
        from torchgen_lib import load
        print(type(load).__name__, "torch" in sys.modules)
    """
    assert run(sys.executable, "-c", code, cwd=ROOT) == "torchgen_lib torchgen_lib.load\nfunction False\n"


def test_faults_of_the_call_and_of_the_yaml(project):
    with pytest.raises(torchgen_lib.BuildError, match="sources: unknown key; did you mean 'srcs'"):
        torchgen_lib.load(**TABLE, sources=[])
    with pytest.raises(ImportError, match="a module named os is imported already"):
        torchgen_lib.load("os", **TABLE)
    replace_with_older(project / "ops.yaml", "Tensor x", "Tensr x")
    with pytest.raises(torchgen_lib.InputError, match=r"ops\.yaml:1:15: error"):
        torchgen_lib.load(**TABLE)


@pytest.mark.cpp
def test_a_failed_compile_raises_the_compilers_message(project):
    replace_with_older(project / "k.cpp", "1", "undeclared_name")
    with pytest.raises(torchgen_lib.BuildError, match=r"(?s)of demo in .*/mine/demo-\w+ has failed.*undeclared_name"):
        torchgen_lib.load(**TABLE, build_directory="mine")


@pytest.mark.cpp
def test_a_file_with_an_older_date_is_noticed(project):
    assert build(project) == 1
    replace_with_older(project / "k.cpp", "1", "2")
    replace_with_older(project / "ops.yaml", "first", "other")
    assert build(project) == 2
    assert "def other(" in (project / "build/demo.py").read_text()

    # The source compiles, but the build fails.
    replace_with_older(project / "k.cpp", "2", "3")
    with pytest.raises(torchgen_lib.BuildError, match="absent"):
        build(project, linkopts=["-labsent"])
    replace_with_older(project / "k.cpp", "3", "2")
    assert build(project) == 2

    # A build that is killed leaves no record.
    (project / "build/.digests.json").unlink()
    replace_with_older(project / "k.cpp", "2", "4")
    assert build(project) == 4


@pytest.mark.cpp
def test_an_archive_in_linkopts_is_an_input(project):
    for answer in (1, 2):
        (project / "k.cpp").write_text(FILES["k.cpp"].replace("1", str(answer)))
        run("c++", "-fPIC", "-c", "k.cpp")
        run("ar", "rcs", "libk.a", "k.o")
        os.utime("libk.a", (1e9, 1e9))
        assert build(project, srcs=[], linkopts=["-Wl,-u,answer", f"-L{project}", "-lk"]) == answer


@pytest.mark.cpp
@pytest.mark.slow
@needs_nvcc
def test_nvcc_takes_paths_for_text_and_can_hide_them(project, monkeypatch):
    monkeypatch.delenv("CUDA_HOME")
    monkeypatch.delenv("CXX")
    source = '#include <cassert>\n#include <far.h>\n#include "near.h"\n__global__ void k(int* x) { assert(x); }\n'
    folder = write_files(project / "a, $b `c`", {"ops.yaml": FILES["ops.yaml"], "k.cu": source, "near.h": ""})
    write_files(folder / "include", {"far.h": ""})
    keys = {"namespace": "demo", "ops": "ops.yaml", "cuda_srcs": "k.cu", "includes": "include"}
    toolchain = find_toolchain(installed_torch())._replace(optimization=[])
    steps = describe_build(read_attributes(keys, str(folder)), toolchain, {str(folder): "."})
    file = build_file(steps, toolchain)
    write_files(folder / "build", {"build.ninja": file.text})
    (product,) = (path for path in file.products if path.endswith("/k.cu.o"))
    run(NINJA, "-C", folder / "build", product)
    data = (folder / "build" / product).read_bytes()
    assert b"./k.cu" in data and os.fsencode(project) not in data
