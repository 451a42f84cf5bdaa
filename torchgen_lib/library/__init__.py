"""Operator libraries: your own operators, with their autograd, vmap and Python module."""
