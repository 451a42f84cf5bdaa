"""A library that is loaded without its module behaves the same."""

import importlib.util
import sys
from pathlib import Path

import torch
import torch._inductor.config

MODULE = Path(importlib.util.find_spec("package._ops").origin)


def test_load_library_alone(capfd):
    early = torch.library.Library("_C", "IMPL", "Autograd")
    early.impl("per_device", lambda x: x * 7)

    torch.ops.load_library(MODULE.with_name("libpackage._ops.so"))
    torch.library.register_autograd("_C::smooth", lambda ctx, grad: 5 * grad)

    assert "package._ops" not in sys.modules
    x = torch.ones((), requires_grad=True)
    assert torch.autograd.grad(torch.ops._C.smooth(x), x)[0] == 5
    assert torch.autograd.grad(torch.ops._C.per_device(x), x)[0] == 7
    # Programs look for a module like this, to learn whether their torch has it.
    assert "torch._functorch.compile_utils" not in sys.modules
    assert importlib.util.find_spec("torch._functorch.compile_utils")
    assert "torchgen_lib." in repr(torch._inductor.config.save_config_portable())
    noise = torch.ops._C.noise
    draw_twice = torch.compile(lambda x, weight: (noise(x) - noise(x)) * weight, backend="aot_eager")
    assert draw_twice(torch.ones(4), x).any()
    assert capfd.readouterr().err == ""

    # The module can still be imported, and prepares nothing a second time.
    impl = torch.library.Library.impl
    from package import _ops as myops

    assert torch.library.Library.impl is impl
    if hasattr(torch.jit, "script"):  # It is gone from torch 2.16.
        assert torch.jit.script(myops.shift)(torch.zeros(())) == 1
