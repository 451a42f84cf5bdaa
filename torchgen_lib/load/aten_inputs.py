"""Where PyTorch keeps the files that describe ATen."""

from __future__ import annotations

import os
from typing import NamedTuple


class AtenInputs(NamedTuple):
    """The paths of PyTorch's `native_functions.yaml`, its `tags.yaml` and its folder of templates."""

    native_functions: str
    tags: str
    templates: str

    @staticmethod
    def under(folder: str) -> AtenInputs:
        """Returns the paths in `aten/src/ATen` of PyTorch's source, or in `torchgen/packaged/ATen` of its wheel."""
        return AtenInputs(
            os.path.join(folder, "native/native_functions.yaml"),
            os.path.join(folder, "native/tags.yaml"),
            os.path.join(folder, "templates"),
        )
