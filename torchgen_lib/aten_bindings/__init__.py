"""PyTorch's Python bindings: the functions of `torch`, the methods of Tensor, and the classes of autograd nodes."""
