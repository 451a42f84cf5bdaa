"""A library for PyTorch's stable ABI: its kernels are built once, and the glue once for each version of torch."""
