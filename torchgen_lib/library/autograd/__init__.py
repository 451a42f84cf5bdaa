"""The parts of a library's autograd source: formulas, backward nodes and kernels."""
