"""Checks the installed `examples/package`. It is a script, since its environment has nothing but torch."""

import importlib.util

import mypackage
import torch

assert importlib.util.find_spec("torchgen_lib") is None
assert "site-packages" in mypackage.__file__

x = torch.tensor([[-2.0, 1.0], [3.0, -0.5]], dtype=torch.float64, requires_grad=True)
torch.testing.assert_close(mypackage.leaky(x.t(), 0.25), torch.nn.functional.leaky_relu(x.t(), 0.25))
assert torch.autograd.gradcheck(mypackage.leaky, (x, 0.25), check_forward_ad=True)
assert set(torch.library.opcheck(torch.ops.mypackage.leaky.default, (x, 0.25)).values()) == {"SUCCESS"}
print("passed under", torch.__version__)
