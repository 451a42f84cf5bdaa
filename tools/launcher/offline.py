"""Lets Bazel run with no network: blocks its downloads, and stands in for the modules that it would fetch."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from .installation import Installation
from .steps import CACHE, ROOT, digest, once

_STAND_INS = ROOT / "tools" / "offline"
_WORKSPACE_REPOSITORIES = ("bazel_skylib", "rules_cc", "rules_license", "rules_python")
_PLATFORMS_MODULE = """\
bazel_dep(name = "rules_license")
use_repo(use_extension("//host:extension.bzl", "host_platform"), "host_platform")
"""


def offline_options(bazel: Installation, *, bzlmod: bool) -> list[str]:
    directory = _ensure_stand_ins(bazel)
    downloader = "--downloader_config" if bazel.major >= 9 else "--experimental_downloader_config"
    options = [
        f"{downloader}={directory / 'downloader.cfg'}",
        "--repository_disable_download",
        "--incompatible_autoload_externally=",
    ]
    if not bzlmod:
        return [*options, *(f"--override_repository={name}={directory / name}" for name in _WORKSPACE_REPOSITORIES)]
    return [
        *options,
        "--noenable_workspace",
        f"--registry={(directory / 'registry').as_uri()}",
        "--lockfile_mode=off",
        "--check_direct_dependencies=off",
        *(f"--override_module={name}={directory / name}" for name in _modules(bazel)),
    ]


def _modules(bazel: Installation) -> list[str]:
    """Returns the modules on which the rules or Bazel itself depend."""
    text = "".join((folder / "MODULE.bazel").read_text() for folder in (ROOT, bazel.install_base / "embedded_tools"))
    return sorted(set(re.findall(r'^bazel_dep\(name = "([^"]+)"(?!.*repo_name = None)', text, re.MULTILINE)))


def _ensure_stand_ins(bazel: Installation) -> Path:
    """Returns the stand-ins' folder. It is named after its contents, so that different commits do not share it."""
    sources = [Path(__file__), *sorted(path for path in _STAND_INS.rglob("*") if path.is_file())]
    fingerprint = digest(*_modules(bazel), *(f"{path.relative_to(ROOT)}\n{path.read_text()}" for path in sources))
    directory = CACHE / f"offline-{bazel.version}-{fingerprint}"
    once(directory, fingerprint, lambda: _write_stand_ins(bazel, directory))
    return directory


def _write_stand_ins(bazel: Installation, directory: Path) -> None:
    shutil.rmtree(directory, ignore_errors=True)
    shutil.copytree(_STAND_INS, directory)
    shutil.copytree(bazel.install_base / "platforms", directory / "platforms", copy_function=shutil.copyfile)
    (directory / "registry").mkdir()
    (directory / "downloader.cfg").write_text("block *\n")
    for name in {*_modules(bazel), *_WORKSPACE_REPOSITORIES}:
        module = directory / name
        module.mkdir(exist_ok=True)
        body = _PLATFORMS_MODULE if name == "platforms" else ""
        (module / "MODULE.bazel").write_text(f'module(name = "{name}")\n{body}')
        (module / "WORKSPACE").touch()
        for package in {module, *(path.parent for path in module.rglob("*.bzl"))}:
            if not (package / "BUILD.bazel").exists():
                (package / "BUILD").touch()
