"""An out-of-tree backend: the declarations of its kernels, and their registration."""
