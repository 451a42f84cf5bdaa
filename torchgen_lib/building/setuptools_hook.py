"""The entry point that setuptools calls for every project. It imports nothing more unless a project names us."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from setuptools import Distribution

PYPROJECT = "pyproject.toml"
# It matches a misspelt table too, which must be reported.
_OUR_NAME = rb"(?i)torchgen.?lib|tool\.\S*torchgen"


def finalize_distribution(distribution: Distribution) -> None:
    """Has the libraries of pyproject.toml added to the distribution."""
    if not os.path.isfile(PYPROJECT) or not re.search(_OUR_NAME, Path(PYPROJECT).read_bytes()):
        return
    parse_config_files = distribution.parse_config_files

    # setuptools reads the project's settings after this call, and they would replace any commands and requirements.
    def parse_and_add_libraries(*args: Any, **kwargs: Any) -> None:
        from torchgen_lib.building.setuptools_commands import add_libraries

        parse_config_files(*args, **kwargs)
        add_libraries(distribution)

    distribution.parse_config_files = parse_and_add_libraries
