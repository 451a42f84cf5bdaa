"""The autograd sources of ATen itself, whose classes PyTorch's hand-written code and Python bindings rely on."""
