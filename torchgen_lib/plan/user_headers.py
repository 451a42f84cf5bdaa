"""Which of a library's own headers a generated source has to include."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from torchgen_lib.load.reserved import CPP_KEYWORDS
from torchgen_lib.model.formula import names_in
from torchgen_lib.support.source_text import read_source

# All but a macro with a body, which may be what a formula uses.
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(?!define[ \t]+\w+[ \t]*[^\s/\w])(?!define[ \t]+\w+[ \t]+\w)\w+.*", re.M)
_FOREIGN = re.compile(r"(::)?(at|c10|std|torch|torchgen_lib)::")
_EVERYWHERE = frozenset(("Tensor", "Scalar", "int64_t", "size_t", "define", *CPP_KEYWORDS))


def own_names(code: str) -> set[str]:
    """The names in C++ code that PyTorch and the language do not plainly own."""
    return {name.text for name in names_in(code) if not _FOREIGN.match(name.path)} - _EVERYWHERE


class UserHeaders:
    def __init__(self, paths: Mapping[str, str]) -> None:
        """`paths` has each header's path by the name under which it is included."""
        self._names = {include: own_names(_DIRECTIVE.sub("", read_source(path))) for include, path in paths.items()}

    def declaring(self, names: Collection[str], *, for_cuda: bool = False) -> list[str]:
        """Those that mention one of `names`, and those that only include others, which may."""
        return [
            include
            for include, mentioned in self._names.items()
            if (not mentioned or not mentioned.isdisjoint(names)) and (for_cuda or not include.endswith(".cuh"))
        ]
