"""Builds setuptools projects with the checkout's hook, and installs their wheels."""

import os
import shutil
import subprocess
import sys
import textwrap
from importlib import metadata

from packaging.requirements import Requirement

from tests.support.built_library import run
from tests.support.libraries import write_files
from tests.support.trees import ROOT, SITE
from torchgen_lib.building.pyproject import tomllib

EXAMPLE = ROOT / "examples/package"
# The last words of a compile are `-MF DEPFILE -c SOURCE -o OBJECT`.
_ONLY_OWN_SOURCES = """
    import os, sys
    words = sys.argv[1:]
    if "-c" in words and not os.path.isabs(words[-3]):
        words[-3:-2] = ["-x", "c++", os.devnull]
    os.execvp("c++", ["c++", *words])
"""


def copy_of_example(folder):
    ignored = shutil.ignore_patterns("build", "dist", "*.egg-info", "*.so", "_ops.py*", "__pycache__")
    return shutil.copytree(EXAMPLE, folder, ignore=ignored)


def small_torch(folder, version="2.12.1", symbols="_ZNSt7__cxx1112basic_string"):
    """Writes the files by which a torch is known."""
    numbers = zip(("MAJOR", "MINOR", "PATCH"), version.split("."), strict=True)
    header = "".join(f"#define TORCH_VERSION_{name} {number}\n" for name, number in numbers)
    write_files(folder / "include/torch/headeronly", {"version.h": header})
    write_files(folder / "include/ATen/core", {"enum_tag.h": "enum class Tag {\n  pointwise,\n  core\n};"})
    write_files(folder / "lib", {"libtorch_cpu.so": "", "libc10.so": symbols})
    return folder


def small_cuda_torch(folder, cuda=13, codes=("sm_80", "sm_90")):
    """Writes the files by which a CUDA build of torch is known."""
    flags = ";".join(f"-gencode;arch=compute_{code.partition('_')[2]},code={code}" for code in codes)
    write_files(folder / "include/ATen/cuda", {"CUDAConfig.h": f'#define NVCC_FLAGS_EXTRA "{flags}"\n'})
    write_files(folder / "lib", {"libtorch_cuda.so": "", "libc10_cuda.so": f"\0libcudart.so.{cuda}\0"})
    write_files(folder, {"__init__.py": ""})
    return small_torch(folder)


def script(path, code):
    """Writes a Python program that starts quickly, and returns its path as a string."""
    path.write_text(f"#!{sys.executable} -IS\n{textwrap.dedent(code)}")
    path.chmod(0o755)
    return str(path)


def compiler_of_own_sources(folder):
    """Returns a compiler that takes generated sources for empty. Its libraries have no operators, and cost no time."""
    return script(folder / "c++", _ONLY_OWN_SOURCES)


def environment_with_hook(folder, **variables):
    """Returns an environment in which the checkout counts as installed, with its entry points."""
    lines = []
    for group, entries in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"].items():
        lines += [f"[{group}]", *(f"{name} = {target}" for name, target in entries.items())]
    files = {
        "METADATA": "Metadata-Version: 2.1\nName: torchgen-lib\nVersion: 0\n",
        "entry_points.txt": "\n".join(lines),
    }
    write_files(folder / "torchgen_lib-0.dist-info", files)
    return {"MAX_JOBS": "2", **os.environ, "PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)]), **variables}


def call_backend(hook, project, environment, arguments=""):
    """Calls a hook of setuptools' backend, such as `build_wheel`, as pip would. The result goes into `dist`."""
    code = f"from setuptools import build_meta; build_meta.{hook}('dist', {arguments})"
    return subprocess.run([sys.executable, "-c", code], cwd=project, env=environment, capture_output=True, text=True)


def environment_with_only_torch(folder):
    """Makes a virtual environment of links to torch and to what it requires, and returns its Python."""
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    (site,) = folder.glob("lib/python*/site-packages")
    pending = [Requirement("torch")]
    while pending:
        wanted = pending.pop()
        distribution = metadata.distribution(wanted.name)
        for name in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (site / name).exists():
                (site / name).symlink_to(SITE / name)
        for each in map(Requirement, distribution.requires or []):
            if each.marker is None or any(each.marker.evaluate({"extra": extra}) for extra in {"", *wanted.extras}):
                pending.append(each)
    return folder / "bin/python"


def pip_install(python, wheel):
    """Installs a wheel. pip may fetch nothing, so the environment must have all that the wheel requires."""
    run(sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-index", wheel)
