"""Calls the operator that softclip.yaml declares: `limit * tanh(x / limit)`."""

import myops
import torch

x = torch.tensor([-4.0, -1.0, 0.0, 1.0, 4.0], requires_grad=True)
y = myops.softclip(x, limit=2)
y.sum().backward()
batched = torch.vmap(myops.softclip)(torch.stack([x, 2 * x]))

print("values  ", y.detach())
print("gradient", x.grad)
print("vmap    ", batched.detach(), sep="\n")
