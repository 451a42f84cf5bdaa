"""PyTorch's own operators: the files that `torchgen.gen` writes for LibTorch."""
