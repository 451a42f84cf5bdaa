"""`python export_example.py FOLDER` writes the example's program, an input, and what eager PyTorch returns for it."""

import sys
from pathlib import Path

import torch
import yaml

from examples.executorch.model import Model, export
from tests.support.trees import ROOT

# The example compiles its operator for PyTorch. Defining it here saves that build.
library = torch.library.Library("example", "DEF")
for entry in yaml.safe_load((ROOT / "examples/executorch/custom_ops.yaml").read_text()):
    library.define(entry["func"])
library.impl("softclip", lambda self, limit=1.0: limit * torch.tanh(self / limit), "CompositeExplicitAutograd")

torch.manual_seed(0)
model = Model().requires_grad_(False)
x = torch.randn(3, 4)
folder = Path(sys.argv[1])
(folder / "model.pte").write_bytes(export(model, torch.zeros_like(x)))
(folder / "input").write_bytes(x.numpy().tobytes())
(folder / "expected").write_bytes(model(x).numpy().tobytes())
