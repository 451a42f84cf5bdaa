"""The autograd files of ATen, one module for each kind."""
