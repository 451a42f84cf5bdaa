"""ExecuTorch: kernel declarations, the wrappers that unbox their arguments, and registration."""
