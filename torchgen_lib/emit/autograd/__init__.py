"""Backward nodes, and the kernels that record them and compute tangents."""
