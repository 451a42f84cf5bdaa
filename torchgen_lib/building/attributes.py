"""Reads the attributes of `torch_op_library` from a table, as pyproject.toml, CMake and `load` give them."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from torchgen_lib.building.errors import BuildError
from torchgen_lib.library.input_names import file_names_problem, module_problem, stem_of
from torchgen_lib.library.load import namespace_problem
from torchgen_lib.library.stable.abi import stable_abi_problem
from torchgen_lib.support.diagnostics import did_you_mean
from torchgen_lib.support.sharding import MOST_SHARDS

_BAZELS_KEYS = ("deps", "cuda_deps")


class Attributes(NamedTuple):
    """What the user says of a library. Its paths are absolute, or start from the current folder."""

    module: str
    namespace: str
    ops: Sequence[str]
    derivatives: Sequence[str] = ()
    hdrs: Sequence[str] = ()
    shards: int = 1
    srcs: Sequence[str] = ()
    """C++ files, and headers that only they include."""
    cuda_srcs: Sequence[str] = ()
    includes: Sequence[str] = ()
    """Further folders of headers. With `linkopts`, they do the job of Bazel's `deps`."""
    copts: Sequence[str] = ()
    nvcc_opts: Sequence[str] = ()
    linkopts: Sequence[str] = ()
    stable_abi: str | None = None
    glue_srcs: Sequence[str] = ()
    """C++ files that use ATen, such as batch rules. Under the stable ABI they are compiled into each glue."""
    glue_torches: Sequence[str] | None = None
    """The folder or the requirement of each torch that gets glue. None stands for the torch that builds."""

    @property
    def code_files(self) -> list[str]:
        """Returns all of the user's C++ and CUDA files, in the order in which their folders are searched."""
        # The headers come first, since a source's folder may have another header of the same name.
        return [*self.hdrs, *self.srcs, *self.cuda_srcs, *self.glue_srcs]


class AttributeFault(BuildError):
    """One key of the table is unknown or missing, or has a wrong value."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key = key
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.key}: {self.problem}"


def read_attributes(table: Mapping[str, object], folder: str) -> Attributes:
    """Returns the attributes, whose relative paths start from `folder`. Raises `AttributeFault` for the first fault.

    The module's name is `module`, or else `name`, or else the namespace. None stands for a key's default.
    """
    table = {key: value for key, value in table.items() if value is not None}
    _check_keys(table)
    values = _Values(table, folder)
    namespace = values.text("namespace")
    if problem := namespace_problem(namespace):
        raise AttributeFault("namespace", problem)

    module_key = next(key for key in ("module", "name", "namespace") if key in table)
    module = values.text(module_key)
    if problem := module_problem(module):
        raise AttributeFault(module_key, problem)

    attributes = Attributes(
        module=module,
        namespace=namespace,
        ops=values.files("ops"),
        derivatives=values.files("derivatives"),
        hdrs=values.files("hdrs"),
        shards=values.shards(),
        srcs=values.files("srcs"),
        cuda_srcs=values.files("cuda_srcs"),
        includes=values.folders("includes"),
        copts=values.words("copts"),
        nvcc_opts=values.words("nvcc_opts"),
        linkopts=values.words("linkopts"),
        stable_abi=values.stable_abi(),
        glue_srcs=values.files("glue_srcs"),
        glue_torches=values.glue_torches(),
    )
    for key in ("glue_srcs", "glue_torches"):
        if table.get(key) and attributes.stable_abi is None:
            raise AttributeFault(key, "only a library with stable_abi has glue")
    if not attributes.ops:
        raise AttributeFault("ops", "give one or more YAML files that declare the operators")
    _check_names("ops", attributes.ops, stem_of)
    _check_names("hdrs", attributes.hdrs, os.path.basename)
    for path in attributes.srcs:
        if path.endswith(".cu"):
            raise AttributeFault("srcs", f"{path} is CUDA code, which belongs in cuda_srcs")
    return attributes


def is_requirement(entry: str) -> bool:
    """Returns whether an entry of `glue_torches` names a version, as `torch==2.11.0` and `torch==2.11.*` do."""
    return bool(re.fullmatch(r"torch==\d+\.\d+(\.\*|[\w.+]*)", entry))


def _check_keys(table: Mapping[str, object]) -> None:
    known = ["name", *Attributes._fields]
    for key in table:
        if key in _BAZELS_KEYS:
            raise AttributeFault(key, "this key names Bazel's targets; use includes and linkopts instead")
        if key not in known:
            hint = did_you_mean(key, known) or f"the keys are {', '.join(known)}"
            raise AttributeFault(key, f"unknown key; {hint}")
    for key in ("namespace", "ops"):
        if key not in table:
            raise AttributeFault(key, "this key is required")


def _check_names(key: str, paths: Iterable[str], name_of: Callable[[str], str]) -> None:
    """Checks the names by which generated code includes these files, or the headers that come of them."""
    if problem := file_names_problem([(name_of(path), path) for path in paths]):
        raise AttributeFault(key, problem)


class _Values:
    """Reads each value of a table as the kind that its key needs."""

    def __init__(self, table: Mapping[str, object], folder: str) -> None:
        self._table = table
        self._folder = folder

    def text(self, key: str) -> str:
        value = self._table[key]
        if not isinstance(value, str):
            raise AttributeFault(key, f"expected a string, not {value!r}")
        return value

    def shards(self) -> int:
        value = self._table.get("shards", 1)
        if type(value) is not int or not 1 <= value <= MOST_SHARDS:
            raise AttributeFault("shards", f"expected a whole number from 1 to {MOST_SHARDS}, not {value!r}")
        return value

    def stable_abi(self) -> str | None:
        value = self._table.get("stable_abi")
        if value is None:
            return None
        if not isinstance(value, str):  # As a number, 2.20 would be 2.2.
            raise AttributeFault("stable_abi", f'expected a version in quotes, such as "2.11", not {value!r}')
        if problem := stable_abi_problem(value):
            raise AttributeFault("stable_abi", problem)
        return value

    def glue_torches(self) -> list[str] | None:
        if "glue_torches" not in self._table:
            return None
        entries = []
        for entry in self._texts("glue_torches"):
            if is_requirement(entry):
                entries.append(entry)
            elif os.path.isdir(self._path(entry)):
                entries.append(self._path(entry))
            else:
                raise AttributeFault("glue_torches", f"'{entry}' is neither a folder nor a version like torch==2.11.0")
        return entries

    def words(self, key: str) -> list[str]:
        value = self._table.get(key, [])
        if not isinstance(value, (list, tuple)) or not all(isinstance(word, str) for word in value):
            raise AttributeFault(key, f"expected a list with one argument in each string, not {value!r}")
        return list(value)

    def files(self, key: str) -> list[str]:
        paths = self._paths(key)
        for path in paths:
            if not os.path.isfile(path):
                hint = "; list each file, since patterns are not expanded" if "*" in path else ""
                raise AttributeFault(key, f"there is no file {path}{hint}")
        return paths

    def folders(self, key: str) -> list[str]:
        paths = self._paths(key)
        for path in paths:
            if not os.path.isdir(path):
                raise AttributeFault(key, f"there is no folder {path}")
        return paths

    def _paths(self, key: str) -> list[str]:
        """Returns each path once."""
        return list(dict.fromkeys(self._path(text) for text in self._texts(key)))

    def _path(self, text: str) -> str:
        return os.path.normpath(os.path.join(self._folder, text))

    def _texts(self, key: str) -> list[str]:
        """Returns a list of paths as they are written. A single path stands for a list of one."""
        value = self._table.get(key, [])
        items = value if isinstance(value, (list, tuple)) else [value]
        texts = []
        for item in items:
            if not isinstance(item, (str, os.PathLike)):
                raise AttributeFault(key, f"expected a path or a list of paths, not {value!r}")
            texts.append(os.fspath(item))
        return texts
