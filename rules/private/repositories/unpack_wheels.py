"""Fills the current directory with parts of pinned wheels: `unpack_wheels.py LAYOUT REQUIREMENTS`."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

Layout = Callable[[str], str | None]
"""Maps a path in a wheel to its path in the repository, or to None to leave the file out."""

# The headers that torchgen wrote when the wheel was built.
_GENERATED_HEADER = re.compile(
    r"""ATen/ops/(?!(from_blob|tensor)\.h$).*
      | ATen/\w*Functions(_inl)?\.h
      | ATen/(Operators|MethodOperators|RegistrationDeclarations|VmapGeneratedPlumbing)\.h
      | ATen/core/(TensorBody|aten_interned_strings)\.h
      | torch/headeronly/core/enum_tag\.h""",
    re.VERBOSE,
)


def packages_layout(path: str) -> str | None:
    return None if re.search(r"^\.\./|\.dist-info/|\.pyc$", path) else f"site/{path}"


def torch_layout(path: str) -> str | None:
    """Puts the generated headers in a tree of their own, where only a compile that asks for them can find them."""
    if match := re.fullmatch(r"torch/include/(.+)", path):
        return f"{'generated' if _GENERATED_HEADER.fullmatch(match[1]) else 'include'}/{match[1]}"
    if match := re.fullmatch(r"torch/(lib/[^/]+\.so[.\d]*)", path):
        return match[1]
    if match := re.fullmatch(r"torchgen/packaged/ATen/((native|templates)/(?!BUILD)[^/]+)", path):
        return f"aten/{match[1]}"
    if match := re.fullmatch(r"torchgen/packaged/(autograd/(derivatives\.yaml|templates/[^/]+))", path):
        return f"aten/{match[1]}"
    return None


def cuda_headers_layout(path: str) -> str | None:
    match = re.fullmatch(r"nvidia/\w+/(include/.+\.(h|hpp))", path)
    return match[1] if match else None


def executorch_layout(path: str) -> str | None:
    """The runtime, and ExecuTorch's own generator, which the tests compare ours with."""
    if match := re.fullmatch(r"executorch/(include/.+|lib/libexecutorch\.so)", path):
        return match[1]
    return f"site/{path}" if re.fullmatch(r"executorch/codegen/(api/.+|\w+)\.py", path) else None


def executorch_export_layout(path: str) -> str | None:
    """Without the native extensions, which are tied to one build of torch."""
    unused = re.search(r"^(test|executorch/(examples|include|share))/|\.so$|/BUILD(\.bazel)?$", path)
    return None if unused else packages_layout(path)


LAYOUTS: dict[str, Layout] = {
    "packages": packages_layout,
    "torch": torch_layout,
    "cuda_headers": cuda_headers_layout,
    "executorch": executorch_layout,
    "executorch_export": executorch_export_layout,
}


def read_pins(requirements: Path) -> dict[str, str]:
    pins = dict(re.findall(r"^([\w.-]+)\s*==\s*([\w.+!]+)", requirements.read_text(), re.MULTILINE))
    if not pins:
        sys.exit(f"{requirements} has no line of the form name==version")
    return pins


def find_installed(name: str, version: str) -> metadata.Distribution | None:
    """As in pip, a pin without a local part such as `+cpu` accepts any."""
    try:
        found = metadata.distribution(name)
    except metadata.PackageNotFoundError:
        return None
    return found if version in (found.version, found.version.partition("+")[0]) and found.files else None


def link_installed(distribution: metadata.Distribution, layout: Layout) -> None:
    """Uses no symbolic links, since a sandbox may hide the place that they would point to."""
    for file in distribution.files or ():
        if target := _prepare(layout(file.as_posix())):
            try:
                os.link(os.path.realpath(file.locate()), target)
            except OSError:
                shutil.copy(file.locate(), target)


def download(requirements: Path, layout: Layout) -> None:
    with tempfile.TemporaryDirectory(dir=".") as directory:
        pip = [sys.executable, "-I", "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        if subprocess.run([*pip, "--no-deps", "--only-binary=:all:", "-d", directory, "-r", requirements]).returncode:
            sys.exit(f"pip failed. Either make it work for {sys.executable}, or install these versions there.")
        for wheel in sorted(Path(directory).glob("*.whl")):
            _extract(wheel, layout)


def _extract(wheel: Path, layout: Layout) -> None:
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            if not member.is_dir() and (target := layout(member.filename)):
                member.filename = target
                archive.extract(member)
                if "/bin/" in target:
                    os.chmod(target, 0o755)


def _prepare(target: str | None) -> str | None:
    """Removes an earlier file of the name, as writing through a hard link would change the installed package."""
    if target:
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        Path(target).unlink(missing_ok=True)
    return target


def compile_bytecode(directory: str) -> None:
    """A sandbox keeps no `__pycache__`. A new process with a fixed seed writes the same bytes everywhere."""
    command = [sys.executable, "-s", "-S", "-m", "compileall", "-q", "--invalidation-mode=unchecked-hash", directory]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    subprocess.run(command, env={**environment, "PYTHONHASHSEED": "0"}, check=True)


def main(layout_name: str, requirements: Path) -> None:
    layout = LAYOUTS[layout_name]
    pins = read_pins(requirements)
    installed = [found for name, version in pins.items() if (found := find_installed(name, version))]
    if len(installed) == len(pins):
        for distribution in installed:
            link_installed(distribution, layout)
    else:
        download(requirements, layout)
    if layout is packages_layout:
        compile_bytecode("site")
    elif layout is torch_layout:
        # The generator reads this header, so it must also be in the package that loads no C++ rules.
        shutil.copy("include/torch/csrc/lazy/core/shape_inference.h", "aten")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
