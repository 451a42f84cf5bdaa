"""The templates that ship inside this package."""

from __future__ import annotations

import os
from functools import cache

from torchgen_lib.support.code_template import CodeTemplate

_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "templates")


@cache
def own_template(name: str) -> CodeTemplate:
    # The loader reads from a zip file too, and importlib.resources takes longer to import than a shard to write.
    data: bytes = __spec__.loader.get_data(os.path.join(_FOLDER, name))  # type: ignore[union-attr]
    return CodeTemplate(data.decode().replace("\r\n", "\n"), name)
