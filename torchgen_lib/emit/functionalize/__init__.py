"""Kernels that turn mutations and views into a program with neither."""
