"""Ufuncs: pointwise operators whose CPU and CUDA loops are generated around one C++ function template."""
