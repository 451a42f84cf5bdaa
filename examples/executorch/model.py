"""A model with some of ATen's operators and a custom one, and its export."""

import torch
from executorch.exir import to_edge


def load_operators(library):
    """Exporting traces with fake tensors, so the operator also needs a function that gives its result's shape."""
    torch.ops.load_library(library)
    torch.library.register_fake("example::softclip", lambda self, limit=1.0: torch.empty_like(self))


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = torch.nn.Parameter(torch.randn(4, 4))

    def forward(self, x):
        return torch.ops.example.softclip(torch.add(x, torch.relu(x @ self.weight), alpha=0.5), 1.5)


def export(model, example_input):
    """Returns the bytes of a .pte file."""
    return to_edge(torch.export.export(model, (example_input,))).to_executorch().buffer
