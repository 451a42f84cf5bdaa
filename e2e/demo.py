"""Prints the cubes of three numbers."""

import myops
import torch

print(myops.cube(torch.tensor([1.0, 2.0, 3.0])))
