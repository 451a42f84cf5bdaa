"""What the setuptools hook does with projects of several shapes. No generated source is really compiled."""

import re
import sys
import tarfile
import zipfile

import pytest

from tests.support.built_library import run
from tests.support.doc_commands import code_blocks
from tests.support.libraries import write_files
from tests.support.projects import (
    EXAMPLE,
    call_backend,
    compiler_of_own_sources,
    copy_of_example,
    environment_with_hook,
    script,
    small_cuda_torch,
)
from tests.support.trees import ROOT
from torchgen_lib.building.errors import BuildError
from torchgen_lib.building.pyproject import read_libraries

PROJECT = '[project]\nname = "demo"\nversion = "1"\n'
TABLE = '[[tool.torchgen-lib.library]]\nnamespace = "demo"\nops = ["ops.yaml"]\n'
OPS = "- func: f(Tensor x) -> Tensor\n  dispatch: {CPU: f}\n"
UFUNC = "namespace demo::ufunc { template <class T> T f(T x) { return x; } }\n"


@pytest.fixture
def environment(tmp_path):
    return environment_with_hook(tmp_path / "site", CXX=compiler_of_own_sources(tmp_path), CUDA_HOME=str(tmp_path))


def make_project(root, pyproject, files=()):
    project = root / "project"
    for name, text in {"pyproject.toml": pyproject, "ops.yaml": OPS, **dict(files)}.items():
        write_files((project / name).parent, {name.rpartition("/")[2]: text})
    return project


def build(hook, project, environment, arguments=""):
    done = call_backend(hook, project, environment, arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    (path,) = (project / "dist").iterdir()
    return path.rename(project.parent / path.name)


def files_of(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if ".dist-info/" not in name}


def test_the_page_shows_the_example_which_is_short():
    text = (EXAMPLE / "pyproject.toml").read_text()
    assert text in code_blocks(ROOT / "docs/packaging.md")
    assert any(block in (EXAMPLE / "BUILD.bazel").read_text() for block in code_blocks(ROOT / "docs/packaging.md"))
    assert len([line for line in text.splitlines() if line]) <= 12


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE + 'src = ["a.cpp"]', "tool.torchgen-lib.library[0].src: unknown key; did you mean 'srcs'?"),
        (TABLE + TABLE + 'module = "b"\nsrcs = ["a.cpp"]', "tool.torchgen-lib.library[1].srcs: there is no file "),
        (TABLE + TABLE, "tool.torchgen-lib.library[1].module: an earlier library is named 'demo' too"),
        (TABLE + TABLE + 'module = "demo_cuda"', "tool.torchgen-lib.library[1].module: 'demo' would take libdemo_cuda"),
        (TABLE.replace("[[", "[").replace("]]", "]"), "tool.torchgen-lib.library: start each library with [["),
        (TABLE.replace("library", "libraries"), "tool.torchgen-lib.libraries: unknown key"),
        (TABLE.replace(".library", ""), "tool.torchgen-lib: start each library with [["),
        (TABLE.replace("-lib", ""), "tool.torchgen: unknown table"),
        (TABLE.replace("-", "_"), "tool.torchgen_lib: unknown table; did you mean [[tool.torchgen-lib.library]]?"),
    ],
)
def test_a_fault_in_the_table_is_reported_with_its_key(text, message, tmp_path):
    path = make_project(tmp_path, text) / "pyproject.toml"
    with pytest.raises(BuildError, match=re.escape(f"{path}: {message}")):
        read_libraries(str(path))


@pytest.mark.parametrize(
    ("table", "files", "message"),
    [
        ("shards = 0", {}, "error: pyproject.toml: tool.torchgen-lib.library[0].shards: expected a whole number"),
        ('stable_abi = "9.0"', {}, "error: pyproject.toml: tool.torchgen-lib.library[0].stable_abi: 9.0 is newer"),
        ("", {"ops.yaml": "- func: f(Tensr x) -> Tensor\n"}, "ops.yaml:1:11: error: "),
        ("", {"demo.py": "mine = 1\n"}, "error: the module demo would replace demo.py"),
    ],
)
def test_a_fault_ends_the_build_without_a_traceback(table, files, message, environment, tmp_path):
    project = make_project(tmp_path, PROJECT + TABLE + table, files)
    done = call_backend("build_editable", project, environment)
    assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr
    assert all((project / name).read_text() == text for name, text in files.items())


@pytest.mark.parametrize(
    ("table", "files"),
    [
        ('cuda_srcs = ["k.cu"]', {"k.cu": ""}),
        (
            'hdrs = ["f.h"]',
            {"ops.yaml": "- func: f(Tensor x) -> Tensor\n  ufunc_inner_loop: f (Float)\n", "f.h": UFUNC},
        ),
    ],
    ids=["sources", "ufunc"],
)
def test_a_wheel_for_a_cuda_torch_is_not_built_without_nvcc(table, files, environment, tmp_path):
    small_cuda_torch(tmp_path / "site/torch")
    done = call_backend("build_wheel", make_project(tmp_path, PROJECT + TABLE + table, files), environment)
    assert done.returncode == 1 and "no nvcc. Install the CUDA 13 toolkit" in done.stderr


def test_a_wheel_is_for_the_gpus_of_torch_and_nvccs_host_gets_cxxflags(environment, tmp_path):
    """An editable install is for this machine's GPU. Neither build gets further than its file."""
    small_cuda_torch(tmp_path / "site/torch")
    script(write_files(tmp_path / "bin", {}) / "nvidia-smi", "print('compute_cap\\n8.6')")
    script(tmp_path / "bin/nvcc", "")
    environment |= {"PATH": f"{tmp_path}/bin:{environment['PATH']}", "CXXFLAGS": "-march=x -Wall", "MAX_JOBS": "none"}
    environment.pop("TORCH_CUDA_ARCH_LIST", None)
    project = make_project(tmp_path, PROJECT + TABLE + 'cuda_srcs = ["k.cu"]', {"k.cu": ""})
    for hook, codes in (("build_wheel", {"sm_80", "sm_90"}), ("build_editable", {"sm_86", "compute_86"})):
        assert "MAX_JOBS must be" in call_backend(hook, project, environment).stderr
        text = (project / "build/torchgen-lib/demo/build.ninja").read_text()
        assert set(re.findall(r",code=(\w+)", text)) == codes
        assert " -Xcompiler=-march=x " in text


def test_another_project_imports_only_the_entry_point(environment, tmp_path):
    code = "import setuptools, sys; setuptools.setup(script_args=['--name']); print(*sorted(sys.modules))"
    modules = run(sys.executable, "-c", code, cwd=make_project(tmp_path, PROJECT), env=environment).split()
    ours = ["torchgen_lib", "torchgen_lib.building", "torchgen_lib.building.setuptools_hook", "torchgen_lib.load"]
    assert [name for name in modules if name.startswith(("torch", "yaml", "ninja"))] == ours


def test_the_sdist_has_the_included_headers_and_suits_any_torch(environment, tmp_path):
    project = copy_of_example(tmp_path / "project")
    with (project / "pyproject.toml").open("a") as file:
        file.write('includes = ["vendor/include"]\ncuda_srcs = ["gpu/k.cu"]\n')
    write_files(project / "gpu", {"k.cu": '#if 0\n#include "../common/a.cuh"\n#endif\n', "unused.h": ""})
    write_files(project / "common", {"a.cuh": '#include "b.h"\n#include <vector>\n', "b.h": '#include "a.cuh"\n'})
    write_files(project / "vendor/include/v", {"v.hpp": ""})
    with tarfile.open(build("build_sdist", project, environment)) as sdist:
        names = {name.partition("/")[2] for name in sdist.getnames()}
        information = sdist.extractfile("mypackage-0.1.0/PKG-INFO").read().decode()
    own = {"csrc/ops.yaml", "csrc/derivatives.yaml", "csrc/kernels.cpp", "gpu/k.cu", "common/a.cuh", "common/b.h"}
    assert own | {"vendor/include/v/v.hpp"} < names and "gpu/unused.h" not in names
    assert re.findall(r"Requires-Dist: .*|Dynamic: requires-dist", information) == [
        "Requires-Dist: torch",
        "Dynamic: requires-dist",
    ]


@pytest.mark.cpp
@pytest.mark.slow
def test_the_projects_own_commands_requirements_and_extensions_stay(environment, tmp_path):
    settings = """
        dependencies = ["numpy"]
        [tool.setuptools]
        py-modules = []
        ext-modules = [{name = "plain", sources = ["plain.c"]}]
        cmdclass = {build = "commands.Build"}
    """
    commands = """
        from setuptools.command.build import build
        class Build(build):
            def run(self):
                open("ran", "w").close()
                super().run()
    """
    project = make_project(tmp_path, PROJECT + settings + TABLE, {"commands.py": commands, "plain.c": "int plain;"})
    wheel = build("build_wheel", project, environment)
    assert (project / "ran").exists()
    assert wheel.name.startswith("demo-1-cp3")
    assert {name.partition(".cpython")[0] for name in files_of(wheel)} == {"demo.py", "demo.pyi", "libdemo.so", "plain"}
    with zipfile.ZipFile(wheel) as archive:
        assert re.findall(rb"Requires-Dist: (\w+)", archive.read("demo-1.dist-info/METADATA")) == [b"numpy", b"torch"]


@pytest.mark.cpp
def test_a_second_wheel_has_nothing_that_only_the_first_had(environment, tmp_path):
    project = make_project(tmp_path, PROJECT + TABLE + 'stable_abi = "2.11"\n')
    wheel = build("build_wheel", project, environment)
    (glue,) = files_of(wheel) - {"demo.py", "demo.pyi", "libdemo.so"}
    assert re.fullmatch(r"libdemo_glue_2_\d+\.so", glue)
    with zipfile.ZipFile(wheel) as archive:
        assert re.findall(rb"Requires-Dist: (.*)", archive.read("demo-1.dist-info/METADATA")) == [b"torch>=2.11"]
    with (project / "pyproject.toml").open("a") as file:
        file.write("glue_torches = []\n")
    assert files_of(build("build_wheel", project, environment)) == {"demo.py", "demo.pyi", "libdemo.so"}


@pytest.mark.cpp
@pytest.mark.slow
@pytest.mark.parametrize("mode", ["lenient", "strict"])
def test_an_editable_install_finds_a_module_that_is_in_no_package(mode, environment, tmp_path):
    project = make_project(tmp_path, PROJECT + TABLE)
    wheel = build("build_editable", project, environment, {"editable_mode": mode})
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "installed")
    code = """if True:
        import importlib.util, os, site
        site.addsitedir("installed")
        print(os.path.realpath(os.path.dirname(importlib.util.find_spec("demo").origin) + "/libdemo.so"))
    """
    assert run(sys.executable, "-c", code, cwd=tmp_path) == f"{project / 'libdemo.so'}\n"
    assert (project / "libdemo.so").exists()


@pytest.mark.cpp
@pytest.mark.parametrize(
    "sources", ["pkg/csrc", *(pytest.param(name, marks=pytest.mark.slow) for name in ("src", "csrc"))]
)
def test_a_package_at_the_root_is_shipped_and_the_sources_are_not(sources, environment, tmp_path):
    table = TABLE.replace("ops.yaml", f"{sources}/ops.yaml") + 'module = "pkg._ops"\nhdrs = ["pkg/public.h"]\n'
    data = '[tool.setuptools.package-data]\npkg = ["*.h"]\n'
    files = {f"{sources}/ops.yaml": OPS, "pkg/__init__.py": "", "pkg/public.h": ""}
    wheel = build("build_wheel", make_project(tmp_path, PROJECT + data + table, files), environment)
    assert files_of(wheel) == {"pkg/__init__.py", "pkg/public.h", "pkg/_ops.py", "pkg/_ops.pyi", "pkg/libpkg._ops.so"}


@pytest.mark.cpp
@pytest.mark.slow
def test_a_renamed_library_leaves_nothing_behind(environment, tmp_path):
    table = TABLE.replace("ops.yaml", "csrc/ops.yaml")
    project = make_project(tmp_path, PROJECT + table, {"csrc/ops.yaml": OPS})
    build("build_editable", project, environment)
    assert files_of(build("build_wheel", project, environment)) == {"demo.py", "demo.pyi", "libdemo.so"}
    (project / "pyproject.toml").write_text(PROJECT + table + 'module = "other"')
    assert files_of(build("build_wheel", project, environment)) == {"other.py", "other.pyi", "libother.so"}
    assert list(project.glob("*demo.[ps]*")) == []


def test_an_sdist_that_would_lack_a_source_is_refused(environment, tmp_path):
    (tmp_path / "k.cpp").touch()
    done = call_backend("build_sdist", make_project(tmp_path, PROJECT + TABLE + 'srcs = ["../k.cpp"]'), environment)
    assert done.returncode == 1 and "library[0].srcs: an sdist cannot hold ../k.cpp" in done.stderr
