"""Our generator and its output, measured beside torchgen and its output in one run."""
