"""Exports the model, and runs it in the C++ runners."""

import functools
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import torch
from model import Model, export, load_operators

# Among the test's runfiles, this folder has the built runners and the library.
EXAMPLE = Path(__file__).parents[3] / "examples/executorch"
# Self, other and out; and as a program has it, with the result too.
FLOAT_KEYS = ["v1/6;0,1|6;0,1|6;0,1", "v1/6;0,1|6;0,1|6;0,1|6;0,1"]


@pytest.fixture(scope="module", autouse=True)
def operators():
    load_operators(EXAMPLE / "libcustom_kernels_export.so")


@functools.cache
def exported(dtype):
    """The program, an input that it was not exported with, and eager PyTorch's output."""
    torch.manual_seed(0)
    model = Model().to(dtype).requires_grad_(False)
    x = torch.randn(3, 4, dtype=dtype)
    return export(model, torch.zeros_like(x)), x, model(x)


def run(runner, dtype):
    program, x, _ = exported(dtype)
    with tempfile.NamedTemporaryFile(suffix=".pte") as file:
        Path(file.name).write_bytes(program)
        return subprocess.run([EXAMPLE / runner, file.name], input=x.numpy().tobytes(), capture_output=True)


def registered(runner):
    """Besides the runtime's own operators on numbers and sizes, none of which has an `out` form."""
    lines = subprocess.check_output([EXAMPLE / runner], text=True).splitlines()
    sizes = ("aten::sym_size.int", "aten::sym_numel", "aten::_local_scalar_dense")
    return sorted(line for line in lines if not line.startswith(("executorch_prim::", *sizes)))


def linked_kernels(runner):
    names = subprocess.check_output(["nm", "-C", "--defined-only", EXAMPLE / runner], text=True)
    kernels = ("add_out", "add_float_out", "mm_out", "relu_out", "tanh_out", "softclip_out")
    return {kernel for kernel in kernels if f" example::native::{kernel}(" in names}


@pytest.mark.parametrize(
    ("runner", "dtype", "kernel"),
    [
        ("model_runner", torch.float32, "float"),
        ("model_runner", torch.float64, "default"),
        ("float_model_runner", torch.float32, "float"),
    ],
    ids=str,
)
def test_the_output_is_eager_pytorchs(runner, dtype, kernel):
    done = run(runner, dtype)
    assert done.returncode == 0, done.stderr.decode()
    output = torch.frombuffer(bytearray(done.stdout), dtype=dtype)
    torch.testing.assert_close(output.view(3, 4), exported(dtype)[2])
    assert [name for name in ("float", "default") if f"the {name} kernel" in done.stderr.decode()] == [kernel]


@pytest.mark.parametrize(
    ("runner", "dtype", "operator"),
    [("linear_runner", torch.float32, "aten::relu.out"), ("float_model_runner", torch.float64, "aten::add.out")],
    ids=str,
)
def test_a_kernel_that_is_not_selected_is_named(runner, dtype, operator):
    done = run(runner, dtype)
    assert done.returncode == 1
    assert [line.split()[-1] for line in done.stderr.decode().splitlines() if "Missing operator" in line] == [operator]


def test_only_the_selected_kernels_are_registered():
    others = ["aten::mm.out default", "aten::relu.out default", "example::softclip.out default"]
    assert registered("model_runner") == [*(f"aten::add.out {key}" for key in ["default", *FLOAT_KEYS]), *others]
    # This one runs the model too, so the longer key is the one that a program asks for.
    assert registered("float_model_runner") == [f"aten::add.out {FLOAT_KEYS[1]}", *others]


def test_only_the_selected_kernels_are_linked():
    always = {"add_float_out", "mm_out", "softclip_out"}
    assert linked_kernels("model_runner") == always | {"add_out", "relu_out"}
    assert linked_kernels("linear_runner") == always | {"add_out"}
    assert linked_kernels("float_model_runner") == always | {"relu_out"}


if __name__ == "__main__":
    sys.exit(pytest.main([__file__, "--noconftest", "-p", "no:cacheprovider", "-q", *sys.argv[1:]]))
