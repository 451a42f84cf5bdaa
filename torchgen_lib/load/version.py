"""Tells the version of PyTorch from its templates, which are the same in a checkout and in a wheel."""

from __future__ import annotations

import os

from torchgen_lib.model.versions import VERSIONS, TorchVersion
from torchgen_lib.support.code_template import CodeTemplate


def detect_version(template_dir: str) -> TorchVersion:
    """Returns the first version in `VERSIONS` whose marker is in the templates. One with no marker always matches."""
    return next(version for version in VERSIONS.values() if _has_marker(version, template_dir))


def _has_marker(version: TorchVersion, template_dir: str) -> bool:
    if version.marker is None:
        return True
    template, text = version.marker
    path = os.path.join(template_dir, template)
    return os.path.isfile(path) and text in CodeTemplate.from_file(path).pattern
