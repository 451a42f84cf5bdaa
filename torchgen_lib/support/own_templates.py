"""Reads the project's own templates, from the folder `templates/`."""

from __future__ import annotations

import os
from functools import cache

from torchgen_lib.support.code_template import CodeTemplate

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
# A wheel has the folder inside the package. A checkout and the build rules' archive have it beside the package.
TEMPLATE_FOLDER = os.path.join(_PACKAGE, "templates")
if not os.path.isdir(TEMPLATE_FOLDER):
    TEMPLATE_FOLDER = os.path.join(os.path.dirname(_PACKAGE), "templates")


@cache
def own_template(name: str) -> CodeTemplate:
    """Returns the template at this path under `templates/`."""
    # The loader reads from a zip file too, and importlib.resources takes longer to import than a shard to write.
    data: bytes = __spec__.loader.get_data(os.path.join(TEMPLATE_FOLDER, name))  # type: ignore[union-attr]
    return CodeTemplate(data.decode().replace("\r\n", "\n"), name)


def shared_code(name: str) -> str:
    """Returns C++ that libraries and ATen both need.

    A library gets it from a support header. ATen's files cannot include those headers, so they hold a copy.
    """
    return own_template(f"include/torchgen_lib/detail/{name}.inc").pattern.rstrip()


def support_headers() -> dict[str, str]:
    """Returns the text of each header that a library's generated code includes, by its path: `include/...`."""
    paths = []
    for folder, _, names in os.walk(os.path.join(TEMPLATE_FOLDER, "include")):
        paths += [os.path.relpath(os.path.join(folder, name), TEMPLATE_FOLDER) for name in names]
    return {path: own_template(path).pattern for path in sorted(paths)}
