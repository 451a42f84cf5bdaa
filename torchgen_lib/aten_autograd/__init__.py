"""Autograd for PyTorch's own operators: the files that are generated from its `derivatives.yaml`."""
