"""Asks the dispatcher which kernels a library registers as it loads."""

import re
from dataclasses import dataclass
from pathlib import Path

import torch

_KERNEL = re.compile(r"^(\S+)( \(inactive\))?: registered at (.*?):\d+ ::", re.MULTILINE)

# For each operator and dispatch key, the files that registered a kernel: the active one, then those it displaced.
Kernels = dict[tuple[str, str], list[str]]


@dataclass(frozen=True)
class Loading:
    before: Kernels
    after: Kernels

    def changed(self) -> set[tuple[str, str]]:
        return {slot for slot in self.before | self.after if self.before.get(slot) != self.after.get(slot)}


def load(library: Path) -> Loading:
    before = _kernels()
    torch.ops.load_library(str(library))  # type: ignore[no-untyped-call]
    return Loading(before, _kernels())


def is_shard(file: str, key: str) -> bool:
    return re.fullmatch(rf"Register{key}_\d+\.cpp", Path(file).name) is not None


def _kernels() -> Kernels:
    kernels: Kernels = {}
    for operator in torch._C._dispatch_get_all_op_names():
        for key, inactive, file in _KERNEL.findall(torch._C._dispatch_dump(operator)):
            files = kernels.setdefault((operator, key), [])
            files.insert(len(files) if inactive else 0, file)
    return kernels
