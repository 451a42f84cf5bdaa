"""The generated Meta kernels, which give an operator's results their shapes."""
