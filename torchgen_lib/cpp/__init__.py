"""C++ types, the signature of each calling convention, and translation between them."""
