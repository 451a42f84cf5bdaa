"""How the repositories lay out wheels."""

import os
import zipfile
from importlib import metadata

import pytest

from rules.private.repositories import unpack_wheels


def test_no_header_that_torchgen_wrote_is_among_the_handwritten_ones():
    files = {unpack_wheels.torch_layout(file.as_posix()): file for file in metadata.files("torch")}
    handwritten = [path for path in files if path and path.startswith(("include/ATen/", "include/torch/headeronly/"))]
    assert len(handwritten) > 500
    assert [path for path in handwritten if b"@generated" in files[path].read_binary()] == []


@pytest.mark.parametrize(
    ("header", "tree"),
    [
        # These carry no mark of being generated.
        ("ATen/core/TensorBody.h", "generated"),
        ("ATen/CPUFunctions.h", "generated"),
        ("ATen/RegistrationDeclarations.h", "generated"),
        ("ATen/VmapGeneratedPlumbing.h", "generated"),
        # These only look it.
        ("ATen/core/enum_tag.h", "include"),
        ("ATen/ops/from_blob.h", "include"),
        ("ATen/ops/tensor.h", "include"),
        ("ATen/TensorOperators.h", "include"),
        ("ATen/native/CPUFallback.h", "include"),
    ],
)
def test_header_trees(header, tree):
    assert unpack_wheels.torch_layout(f"torch/include/{header}") == f"{tree}/{header}"


def test_a_version_that_is_not_installed_comes_from_pip(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "pytest-0.0.1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("old.py", "")
        wheel.writestr("pytest-0.0.1.dist-info/METADATA", "Metadata-Version: 2.1\nName: pytest\nVersion: 0.0.1\n")
        wheel.writestr("pytest-0.0.1.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
    (tmp_path / "pins.txt").write_text("--no-index\n--find-links .\npytest==0.0.1\n")
    monkeypatch.chdir(tmp_path)
    unpack_wheels.main("packages", tmp_path / "pins.txt")
    assert sorted(os.listdir("site")) == ["__pycache__", "old.py"]


def test_requirements_without_a_pin_are_refused(tmp_path):
    (tmp_path / "pins.txt").write_text("torch>=2\n")
    with pytest.raises(SystemExit, match="name==version"):
        unpack_wheels.read_pins(tmp_path / "pins.txt")
