"""ATen's files, one module for each kind."""
