"""How the repositories lay out wheels."""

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
