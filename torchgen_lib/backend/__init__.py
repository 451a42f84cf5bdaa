"""Out-of-tree backends: kernels for ATen's operators on another device."""
