"""Compiles a model with AOTInductor, or runs it on a library of our shims. test_shims_run.py runs this.

Usage: python compiled_model.py compile PACKAGE
       python compiled_model.py run PACKAGE RESULTS [LIBRARY]
"""

import ctypes
import sys

import torch
import torch._inductor

functional = torch.nn.functional


class Model(torch.nn.Module):
    """Inductor has no code of its own for these operators. Between them they have most types of argument."""

    def forward(self, x, image, rows):
        values, places = torch.sort(x @ x.T, dim=0, descending=True)
        weight = image[:, :, :2, :2].contiguous()
        blurred = functional.conv2d(image, weight)
        gradients = torch.ops.aten.convolution_backward(
            blurred, image, weight, [2], [1, 1], [0, 0], [1, 1], False, [0, 0], 1, [False, True, True]
        )
        return (
            values,
            places,
            torch.addmm(values, x, x.T, beta=0.5, alpha=2),
            blurred,
            *gradients[1:],
            torch.cumsum(x, 1, dtype=torch.float64),
            torch.kthvalue(x, 2, 1, keepdim=True).values,
            torch.ops.aten.searchsorted(torch.sort(x).values, x, side="right"),
            torch.ops.aten.segment_reduce(x, "max", lengths=torch.ones_like(rows) * 2),
            *torch.histogram(x, 3, range=(-1.0, 1.0)),
            functional.scaled_dot_product_attention(image, image, image, scale=0.25),
            torch.polar(x.abs(), x),
            torch.randperm(7),
        )


def inputs():
    torch.manual_seed(0)
    return torch.randn(4, 6), torch.randn(2, 3, 5, 8), torch.tensor([2, 0])


def compile(package):
    # Inductor's checks of the instruction sets and its precompiled header would take most of the time.
    options = {"cpp.vec_isa_ok": False, "aot_inductor.precompile_headers": False, "fallback_random": True}
    with torch._inductor.config.patch(options):
        torch._inductor.aoti_compile_and_package(torch.export.export(Model(), inputs()), package_path=package)


def run(package, results, library=None):
    if library:
        ctypes.CDLL(library, ctypes.RTLD_GLOBAL)  # The model then finds its shims here, before the wheel's.
    model = torch._C._aoti.AOTIModelPackageLoader(package, "model", False, 1, -1)
    computed = model.run(list(inputs()))
    torch.testing.assert_close(computed, list(Model()(*inputs())))
    torch.save(computed, results)


if __name__ == "__main__":
    {"compile": compile, "run": run}[sys.argv[1]](*sys.argv[2:])
