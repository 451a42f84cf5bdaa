"""Fills the current directory with parts of pinned wheels: `unpack_wheels.py LAYOUT REQUIREMENTS`.

Bazel runs it twice. `--plan` tells Bazel what to watch and to download, and `--downloaded` then takes those wheels.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import site
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import Any

Layout = Callable[[str], str | None]
"""Maps a path in a wheel to its path in the repository, or to None to leave the file out."""

# This matches the headers that torchgen wrote when the wheel was built.
_GENERATED_HEADER = re.compile(
    r"""ATen/ops/(?!(from_blob|tensor)\.h$).*
      | ATen/\w*Functions(_inl)?\.h
      | ATen/(Operators|MethodOperators|NativeAotStubs|RegistrationDeclarations|VmapGeneratedPlumbing)\.h
      | ATen/core/(TensorBody|aten_interned_strings)\.h
      | torch/headeronly/core/enum_tag\.h""",
    re.VERBOSE,
)

# pip logs this when it cannot read a place and goes on. A 403 or 404 only means that an index lacks the package.
_UNREACHABLE = re.compile(
    r"Could not fetch URL \S+: (?!40[34] ).*|Location '.*' is ignored: it is either a non-existing path.*"
)
_ONLY_NAMED_PLACES = "Only the places that the file names are searched, so name every one that it needs."
_ANY_PLACE = (
    "Without an index, set PIP_FIND_LINKS to a folder with the wheels. "
    "Installed packages serve only a file that has nothing but name==version lines."
)


def packages_layout(path: str) -> str | None:
    """Keeps what Python imports, under `site`. It drops scripts, metadata and bytecode."""
    if path.startswith("../") or ".dist-info/" in path or path.endswith(".pyc"):
        return None
    return f"site/{path}"


def torch_layout(path: str) -> str | None:
    """Keeps torch's headers and libraries, and under `aten` the generator's inputs."""
    if match := re.fullmatch(r"torch/include/(.+)", path):
        # The generated headers have a tree of their own, so that only a compile that asks for them can find them.
        tree = "generated" if _GENERATED_HEADER.fullmatch(match[1]) else "include"
        return f"{tree}/{match[1]}"
    if match := re.fullmatch(r"torch/(lib/[^/]+\.(so[.\d]*|dylib))", path):
        return match[1]
    if match := re.fullmatch(r"torchgen/packaged/ATen/((native|templates)/(?!BUILD)[^/]+)", path):
        return f"aten/{match[1]}"
    if match := re.fullmatch(r"torch/_native/ops/(\w+/aot\.py)", path):
        return f"aten/aot/{match[1]}"
    if match := re.fullmatch(r"torchgen/packaged/(autograd/((derivatives|deprecated)\.yaml|templates/[^/]+))", path):
        return f"aten/{match[1]}"
    if path == "torchgen/aoti/fallback_ops.py":
        return "aten/aoti/fallback_ops.py"
    return None


def cuda_headers_layout(path: str) -> str | None:
    """Keeps the headers of NVIDIA's wheels, in one tree."""
    match = re.fullmatch(r"nvidia/\w+/(include/.+\.(h|hpp))", path)
    return match[1] if match else None


def executorch_layout(path: str) -> str | None:
    """Keeps the runtime, and ExecuTorch's own generator, with which the tests compare ours."""
    if match := re.fullmatch(r"executorch/(include/.+|lib/libexecutorch\.so)", path):
        return match[1]
    if re.fullmatch(r"executorch/codegen/(api/.+|\w+)\.py", path):
        return f"site/{path}"
    return None


def executorch_export_layout(path: str) -> str | None:
    """Keeps what exporting imports. It drops the native extensions, which are tied to one build of torch."""
    if re.search(r"^(test|executorch/(examples|include|share))/|\.so$|/BUILD(\.bazel)?$", path):
        return None
    return packages_layout(path)


LAYOUTS: dict[str, Layout] = {
    "packages": packages_layout,
    "torch": torch_layout,
    "cuda_headers": cuda_headers_layout,
    "executorch": executorch_layout,
    "executorch_export": executorch_export_layout,
}

# These layouts hold the one package of the same name, whatever else the requirements list.
_OF_ONE_PACKAGE = ("torch", "executorch")

# Without -B, Python would write bytecode beside its own modules, which may be files of another repository.
_PYTHON = [sys.executable, "-B"]


def describe(requirements: Path, layout_name: str = "") -> dict[str, Any]:
    """Returns what `describe` in read_requirements.py does."""
    reader = [*_PYTHON, "-I", str(Path(__file__).with_name("read_requirements.py")), str(requirements)]
    if layout_name in _OF_ONE_PACKAGE:
        reader.append(layout_name)
    done = subprocess.run(reader, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr.strip())
    return dict(json.loads(done.stdout))


def plan(described: dict[str, Any]) -> dict[str, Any]:
    """Returns the paths and the variables on which the result depends, and the wheels that Bazel is to download."""
    watched = described["files"][1:] + described["wheels"]
    for name in described["pins"]:
        # Installing the package makes its folder, and replacing or removing it changes its RECORD.
        watched += [os.path.join(folder, name) for folder in site.getsitepackages()]
        for distribution in metadata.distributions(name=name):
            watched += [str(file.locate()) for file in distribution.files or () if file.name == "RECORD"]
    downloads = [line["download"] for line in described["packages"] if line["download"]]
    return {"watched": watched, "variables": described["variables"], "downloads": downloads}


def find_installed(name: str, version: str) -> metadata.Distribution | None:
    """Returns the installed package if it fits the pin. As in pip, a pin without a suffix like `+cpu` fits any."""
    try:
        found = metadata.distribution(name)
    except metadata.PackageNotFoundError:
        return None
    public_version = found.version.partition("+")[0]
    if version in (found.version, public_version) and found.files:
        return found
    return None


def link_installed(distribution: metadata.Distribution, layout: Layout) -> None:
    """Hard-links or copies an installed package's files. A sandbox may hide the target of a symbolic link."""
    for file in distribution.files or ():
        if target := layout(file.as_posix()):
            _make_room_for(target)
            try:
                os.link(os.path.realpath(file.locate()), target)
            except OSError:
                shutil.copy(file.locate(), target)


def _write_for_pip(lines: list[dict[str, Any]], scratch: Path) -> list[str]:
    """Writes a file of requirements and one of constraints, and returns pip's options for them.

    A line has the same number in either file as in `lines`.
    """
    options = []
    for flag, is_constraint in (("-r", False), ("-c", True)):
        path = scratch / f"lines{flag}.txt"
        texts = [line["text"] if line["is_constraint"] == is_constraint else "" for line in lines]
        # The byte order mark keeps pip from decoding the file as the locale says.
        path.write_text("\n".join(texts), encoding="utf-8-sig")
        options += [flag, str(path)]
    return options


def _with_origins(message: str, lines: list[dict[str, Any]], scratch: Path) -> str:
    """Makes a message of pip's point to the user's own files."""
    pattern = rf"-[rc] {re.escape(str(scratch))}/lines-[rc]\.txt \(line (\d+)\)"
    return re.sub(pattern, lambda match: lines[int(match[1]) - 1]["origin"], message)


def _without_credentials(message: str) -> str:
    """Hides the login and the password of each URL. pip does so only in some of its messages."""
    return re.sub(r"(?<=://)[^/\s]*@", "****@", message)


def download(requirements: Path, lines: list[dict[str, Any]], layout: Layout, *, names_places: bool) -> None:
    """Downloads the lines' wheels with pip and unpacks them. `names_places` is whether they say where to look."""
    with tempfile.TemporaryDirectory(dir=".") as folder:
        scratch = Path(folder).absolute()
        wheels, log = scratch / "wheels", scratch / "log"
        environment = dict(os.environ)
        if names_places:
            # Hide the machine's own indexes and folders, or pip may take another build from them. Its proxies and
            # certificates still apply. pip ignores an empty variable, but reads a space as an empty list.
            environment.update(PIP_FIND_LINKS=" ", PIP_EXTRA_INDEX_URL=" ", PIP_CONSTRAINT=" ")
            environment.update(PIP_INDEX_URL=(scratch / "default-index").as_uri(), PIP_NO_INDEX="0")
        pip = [*_PYTHON, "-I", "-m", "pip", "download", "--quiet", "--disable-pip-version-check", "--no-deps"]
        pip += ["--only-binary=:all:", "--log", str(log), "-d", str(wheels), *_write_for_pip(lines, scratch)]
        done = subprocess.run(
            pip, cwd=requirements.parent, env=environment, stderr=subprocess.PIPE, text=True, errors="replace"
        )
        if done.returncode:
            advice = _ONLY_NAMED_PLACES if names_places else _ANY_PLACE
            cause = _without_credentials(_with_origins(done.stderr, lines, scratch))
            sys.exit(f"{cause}the pip of {sys.executable} could not get what {requirements} names. {advice}")
        if names_places and (skipped := _UNREACHABLE.search(log.read_text(errors="replace"))):
            cause = _without_credentials(skipped[0])
            sys.exit(f"{requirements} names a place that pip could not read, which may have another build:\n{cause}")
        files = sorted(wheels.glob("*"))
        if not files or any(file.suffix != ".whl" for file in files):
            sys.exit(f"{requirements} must name wheels for this Python; pip got {[file.name for file in files]}")
        for wheel in files:
            _extract(wheel, layout)


def _extract(wheel: Path, layout: Layout) -> None:
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            if member.is_dir() or ".." in member.filename.split("/"):
                continue
            if target := layout(member.filename):
                _make_room_for(target)
                member.filename = target
                archive.extract(member)
                if "/bin/" in target:
                    os.chmod(target, 0o755)


def _make_room_for(target: str) -> None:
    """Makes a file's folder, and removes an earlier file: writing to a hard link would change an installed package."""
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    Path(target).unlink(missing_ok=True)


def compile_bytecode(directory: str) -> None:
    """Compiles the packages once, since a sandbox keeps no `__pycache__`."""
    # A new process with a fixed hash seed writes the same bytes on every machine.
    command = [*_PYTHON, "-s", "-S", "-m", "compileall", "-q", "--invalidation-mode=unchecked-hash", directory]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    subprocess.run(command, env={**environment, "PYTHONHASHSEED": "0"}, check=True)


def _copy_headers_for_the_generator(requirements: Path) -> None:
    """Puts the headers that the generator reads into `aten`, the package that loads no C++ rules."""
    shapes = Path("include/torch/csrc/lazy/core/shape_inference.h")
    if not shapes.exists():
        sys.exit(f"the torch of {requirements} lacks torch/{shapes}; the rules need a wheel of torch 2.11 or newer")
    copies = {shapes: "aten/shape_inference.h"}
    for header in Path("include/torch/csrc/inductor/aoti_torch/generated").glob("c_shim_*.h"):
        copies[header] = f"aten/aoti/headers/{header.name}"
    for header, target in copies.items():
        _make_room_for(target)
        shutil.copy(header, target)


def unpack(layout: Layout, requirements: Path, described: dict[str, Any], downloaded: Path | None) -> None:
    pins = described["pins"]
    installed = [found for name, version in pins.items() if (found := find_installed(name, version))]
    packages = described["packages"]
    if downloaded:
        packages = [line for line in packages if not line["download"]]
        for wheel in sorted(downloaded.glob("*")):
            _extract(wheel, layout)

    # An installed package can serve only a plain version pin, since it does not tell its wheel's origin or hash.
    if pins and len(installed) == len(pins):
        for distribution in installed:
            link_installed(distribution, layout)
    elif any(not line["is_constraint"] for line in packages):
        download(requirements, described["options"] + packages, layout, names_places=described["names_places"])

    if layout is packages_layout:
        compile_bytecode("site")
    elif layout is torch_layout:
        _copy_headers_for_the_generator(requirements)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("layout", choices=LAYOUTS)
    parser.add_argument("requirements", type=Path)
    parser.add_argument("--plan", type=Path, help="only write what to watch and to download to this file, as JSON")
    parser.add_argument("--downloaded", type=Path, help="the folder that has the plan's downloads")
    flags = parser.parse_args()
    requirements = flags.requirements.absolute()
    described = describe(requirements, flags.layout)
    if flags.plan:
        # Bazel holds a path as its bytes. Only a file without JSON's escapes gives it those.
        flags.plan.write_bytes(os.fsencode(json.dumps(plan(described), ensure_ascii=False)))
        return
    try:
        unpack(LAYOUTS[flags.layout], requirements, described, flags.downloaded)
    except (OSError, zipfile.BadZipFile) as error:
        sys.exit(f"cannot unpack what {requirements} names: {error}")


if __name__ == "__main__":
    main()
