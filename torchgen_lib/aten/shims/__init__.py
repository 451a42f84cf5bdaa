"""AOTInductor's C shims: the functions with a stable ABI through which a compiled model calls ATen's operators."""
