"""`torchgen_lib.load`, which builds a library in a cache and imports it."""

from __future__ import annotations

import ctypes
import hashlib
import importlib.util
import os
import sys
import threading
import warnings
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from torchgen_lib.building.attributes import Attributes, read_attributes
from torchgen_lib.building.cache import cache_folder
from torchgen_lib.building.cuda_checks import check_cuda
from torchgen_lib.building.describe import describe_build
from torchgen_lib.building.generation import absolute
from torchgen_lib.building.runner import built, digests
from torchgen_lib.building.steps import Build
from torchgen_lib.building.toolchain import find_toolchain, why_no_cuda
from torchgen_lib.building.torch_files import Torch, installed_torch


class _Loaded(NamedTuple):
    """A library that this process has loaded, and can never unload."""

    digests: Mapping[str, str]
    module: ModuleType | None
    """None if the import failed after the shared library was loaded."""


_loaded: dict[str, _Loaded] = {}
# The lock on a folder keeps out other processes, but not this one's threads.
_lock = threading.Lock()


def build_and_import(table: Mapping[str, object], cache: str | os.PathLike[str] | None, verbose: bool) -> ModuleType:
    """Does the work of `torchgen_lib.load`, whose docstring describes it."""
    attributes = read_attributes(table, os.getcwd())
    name = attributes.module
    toolchain = find_toolchain(installed_torch())
    build = describe_build(attributes, toolchain)
    check_cuda(build, toolchain, is_shipped=False)
    messages = [str(warning) for warning in build.generation.plan.warnings]
    if attributes.cuda_srcs and (reason := why_no_cuda(toolchain)):
        messages.append(f"{reason}; CUDA is left out of {name}")
    for message in messages:
        warnings.warn(message, stacklevel=3)

    folder = os.path.abspath(os.path.join(cache or cache_folder("builds"), _folder_name(attributes, toolchain.torch)))
    with _lock:
        if name in sys.modules and name not in _loaded:
            raise ImportError(f"a module named {name} is imported already; give the library another `module`")
        with built(build, toolchain, folder, verbose=verbose):
            return _import_once(name, build, folder)


def _folder_name(attributes: Attributes, torch: Torch) -> str:
    """Returns a name for each project and environment. Another source or flag keeps the name, and so the objects."""
    identity = (absolute(attributes.ops), torch.folder, torch.version, sys.prefix)
    return f"{attributes.module}-{hashlib.sha256(repr(identity).encode()).hexdigest()[:16]}"


def _import_once(name: str, build: Build, folder: str) -> ModuleType:
    current = digests(folder, build.installed_files)
    if earlier := _loaded.get(name):
        if earlier.digests == current and earlier.module is not None:
            return earlier.module
        problem = "has changed since this process loaded it" if earlier.module else "has failed to load before"
        raise ImportError(
            f"{name} {problem}, and PyTorch cannot unload operators. "
            "Restart Python, or the notebook's kernel. The new build is ready, so it will load at once."
        )

    path = os.path.join(folder, *name.split(".")) + ".py"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        # Python's cache of bytecode would miss an edit that keeps the size, and comes within the same second.
        exec(compile(Path(path).read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except BaseException:
        del sys.modules[name]
        if _is_loaded(os.path.join(folder, build.libraries[0].path)):
            _loaded[name] = _Loaded(current, None)
        raise
    _loaded[name] = _Loaded(current, module)
    package, _, child = name.rpartition(".")
    if package in sys.modules:  # An import would do this too.
        setattr(sys.modules[package], child, module)
    return module


def _is_loaded(library: str) -> bool:
    try:
        ctypes.CDLL(library, os.RTLD_NOLOAD)
    except OSError:
        return False
    return True
