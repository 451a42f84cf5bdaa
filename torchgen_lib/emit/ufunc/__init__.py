"""Pointwise operators whose loops are generated around one C++ function template."""
