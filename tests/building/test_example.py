"""`examples/package` as a wheel, as an editable install and under `load`. Its sources are compiled only once."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

from tests.support.built_library import run
from tests.support.doc_commands import FENCE, blocks_of
from tests.support.libraries import write_files
from tests.support.projects import (
    EXAMPLE,
    call_backend,
    copy_of_example,
    environment_with_hook,
    environment_with_only_torch,
    pip_install,
    script,
)
from tests.support.trees import ROOT, SITE

pytestmark = pytest.mark.cpp

PAGE = ROOT / "docs/packaging.md"
CHECKS = Path(__file__).with_name("package_checks.py")
LIBRARY = "mypackage/libmypackage._ops.so"
# It keeps each object by the text of its source. The last words of a compile are `DEPFILE -c SOURCE -o OBJECT`.
REMEMBERING_COMPILER = """
    import hashlib, os, shutil, subprocess, sys
    command = [{compiler!r}, *sys.argv[1:]]
    if "-c" not in command or command[-3].endswith("extra.cpp"):
        os.execvp(command[0], command)
    depfile, _, source, _, output = command[-5:]
    kept = os.path.join({folder!r}, hashlib.sha256(open(source, "rb").read()).hexdigest())
    if os.path.exists(kept):
        shutil.copyfile(kept, output)
        open(depfile, "w").write("object: " + source)
    else:
        subprocess.run(command, check=True)
        shutil.copyfile(output, kept)
"""
EXTRA = {"extra.cpp": '#include "extra.h"\nextern "C" int answer() { return ANSWER; }', "extra.h": "#define ANSWER 1"}
LOAD = """
import ctypes, os, pathlib, pickle, torchgen_lib
def load():
    files = dict(ops="csrc/ops.yaml", derivatives="csrc/derivatives.yaml", srcs=["csrc/kernels.cpp", "csrc/extra.cpp"])
    return torchgen_lib.load("demo", namespace="mypackage", verbose=True, **files)
def answer(module):
    return ctypes.CDLL(os.path.join(os.path.dirname(module.__file__), "libdemo.so")).answer()
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("example")


@pytest.fixture(scope="module")
def environment(root):
    code = REMEMBERING_COMPILER.format(compiler=os.environ.get("CXX", "c++"), folder=str(root))
    compiler = script(root / "c++", code)
    return environment_with_hook(root / "site", CXX=compiler, CXXFLAGS="-O0 -g1", XDG_CACHE_HOME=str(root / "cache"))


@pytest.fixture(scope="module")
def wheel(root, environment):
    """The wheel, built from the sdist in a folder whose name a shell would split. No source is left."""
    project = copy_of_example(root / "project")
    assert call_backend("build_sdist", project, environment).returncode == 0
    with tarfile.open(project / "dist/mypackage-0.1.0.tar.gz") as sdist:
        sdist.extractall(root / "un $packed", filter="data")
    shutil.rmtree(project)
    pip = [sys.executable, "-m", "pip", "wheel", "--no-build-isolation", "--no-deps", "--no-index", "-w", "dist"]
    run(*pip, root / "un $packed/mypackage-0.1.0", cwd=root, env=environment)
    shutil.rmtree(root / "un $packed")
    (path,) = root.glob("dist/*.whl")
    return path


def steps(output):
    return [re.sub(r" \S*/", " ", step) for step in re.findall(r"^\[\d+/\d+\] (.*)", output, re.M)]


def test_the_wheel_serves_every_python_and_requires_its_torch(wheel):
    assert wheel.name == f"mypackage-0.1.0-py3-none-{sysconfig.get_platform().replace('-', '_')}.whl"
    with zipfile.ZipFile(wheel) as archive:
        files = {name for name in archive.namelist() if ".dist-info/" not in name}
        requirements = re.findall(r"Requires-Dist: (.*)", archive.read("mypackage-0.1.0.dist-info/METADATA").decode())
    assert files == {"mypackage/__init__.py", "mypackage/_ops.py", "mypackage/_ops.pyi", LIBRARY}
    major, minor, _ = metadata.version("torch").split(".", 2)
    assert requirements == [f"torch=={major}.{minor}.*"]


def test_the_wheel_holds_no_path_of_this_machine(wheel, root, tmp_path):
    with zipfile.ZipFile(wheel) as archive:
        data = b"\n".join(archive.read(name) for name in archive.namelist())
        library = archive.extract(LIBRARY, tmp_path)
    assert b"./csrc/kernels.cpp" in data and b"include/ATen/core/" in data  # From __FILE__.
    folders = [root, ROOT, SITE, SITE.resolve(), sysconfig.get_path("include")]
    assert [folder for folder in folders if os.fsencode(folder) in data] == []
    report = run("readelf", "--dynamic", "--sections", library)
    assert ".debug_info" in report and ".zdebug" not in report
    assert re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", report) == ["$ORIGIN"]
    assert not re.search(r"\(NEEDED\).*python", report)


def test_the_repaired_wheel_passes_pytorchs_checks_with_only_torch(wheel, tmp_path):
    (command,) = (line for block in blocks_of(PAGE) for line in block.commands if line.startswith("auditwheel "))
    shutil.copytree(wheel.parent, tmp_path / "dist")
    run(command, shell=True, cwd=tmp_path, env={"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"})
    (repaired,) = tmp_path.glob("wheelhouse/mypackage-0.1.0-py3-none-manylinux*.whl")
    with zipfile.ZipFile(repaired) as archive:
        assert [name for name in archive.namelist() if ".so" in name] == [LIBRARY]
    python = environment_with_only_torch(tmp_path / "venv")
    pip_install(python, repaired)
    assert "passed under" in run(python, "-I", CHECKS, cwd=tmp_path)


def test_an_editable_install_builds_only_what_has_changed(wheel, environment, tmp_path):
    project = copy_of_example(tmp_path / "project")
    write_files(project / "csrc", EXTRA)
    table = project / "pyproject.toml"
    table.write_text(table.read_text().replace('"csrc/kernels.cpp"', '"csrc/kernels.cpp", "csrc/extra.cpp"'))

    def install():
        done = call_backend("build_editable", project, environment)
        assert done.returncode == 0, done.stdout + done.stderr
        return steps(done.stdout)

    assert "Compiling kernels.cpp" in install()
    assert install() == []
    (project / "csrc/extra.h").write_text("#define ANSWER 2")
    assert install() == ["Compiling extra.cpp", "Linking libmypackage._ops.so"]
    # The library is built for one minor version, and so loads under another patch release.
    code = f"""if True:
        import ctypes, torch
        torch.__version__ = torch.__version__.rpartition(".")[0] + ".99"
        import mypackage
        print(mypackage.leaky(torch.tensor(-2.0), 0.5).item(), ctypes.CDLL("./{LIBRARY}").answer())
    """
    assert run(sys.executable, "-c", code, cwd=project / "src") == "-1.0 2\n"


def test_load_builds_once_for_two_processes_and_is_never_stale(wheel, environment, tmp_path):
    project = copy_of_example(tmp_path / "project")
    write_files(project / "csrc", EXTRA)

    def start(code):
        command = [sys.executable, "-c", LOAD + code]
        return subprocess.Popen(command, cwd=project, env=environment, stdout=subprocess.PIPE, text=True)

    both = [start("print('answer', answer(load()))") for _ in range(2)]
    outputs = [process.communicate()[0] for process in both]
    assert [output.endswith("answer 1\n") for output in outputs] == [True, True]
    assert steps("".join(outputs)).count("Compiling extra.cpp") == 1

    # The new header has the size of the old one, and an older date.
    (project / "csrc/extra.h").write_text("#define ANSWER 2")
    os.utime(project / "csrc/extra.h", (1e9, 1e9))
    output, _ = start("""if True:
        ops = load()
        import torch
        x = torch.tensor(-2.0, requires_grad=True)
        ops.leaky(x, 0.5).backward()
        print("first", answer(ops), x.grad.item(), pickle.loads(pickle.dumps(ops.leaky)) is ops.leaky)
        with open("csrc/extra.cpp", "a") as file:
            file.write("// A comment.")
        print("same", load() is ops)
        pathlib.Path("csrc/extra.h").write_text("#define ANSWER 3")
        try:
            load()
        except ImportError as error:
            print(error)
        print("still", answer(ops), ops.leaky(x, 0.5).item())
    """).communicate()
    assert steps(output) == ["Compiling extra.cpp", "Linking libdemo.so"] * 3
    assert "first 2 0.5 True\n" in output and "same True\n" in output and "still 2 -1.0\n" in output
    assert "demo has changed since this process loaded it" in output and "Restart Python" in output


@pytest.mark.slow
def test_the_pages_call_of_load(tmp_path):
    (code,) = (text for _, language, text in FENCE.findall(PAGE.read_text()) if language == "python")
    environment = environment_with_hook(tmp_path, XDG_CACHE_HOME=str(tmp_path))
    assert run(sys.executable, "-c", code, cwd=EXAMPLE, env=environment) == "tensor([-0.1000,  2.0000])\n"
