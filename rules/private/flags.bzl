"""Lists the options of the compilers and the linker. Buck2's macros load this file too, so it uses nothing of Bazel's."""

STANDARD = ["-std=c++20"]

# The torch wheel is built with these. Without NDEBUG, every call goes through the dispatcher's debug tracing.
OPTIMIZED = ["-O2", "-DNDEBUG"]

# PyTorch's CUDA headers need these.
NVCC_OPTS = ["--expt-relaxed-constexpr", "--extended-lambda"]

# The CPU loops of a library's ufuncs get these, after the user's options:
# - Integers wrap.
# - `sqrt` need not set errno, and so can be vectorised.
# - Link-time optimisation is off, since it would separate the loops from their private handlers.
# - The compiler checks each integer division. The loops' handlers deal with a failure, so no sanitizer is linked.
UFUNC_COPTS = ["-fwrapv", "-fno-math-errno", "-fno-lto", "-fsanitize=integer-divide-by-zero,signed-integer-overflow"]

# The CUDA loops of a library's ufuncs round a product before they add it, as the CPU loops do.
UFUNC_NVCC_OPTS = ["--fmad=false"]

# A kernel whose signature differs from the generated declaration is an error, and not a new overload. An operator
# library does without this, since its sources may exist already. Its link reports such a kernel.
HANDWRITTEN_COPTS = ["-Werror=missing-declarations"]

# A missing kernel fails the link instead of the import, and no other library's function can take a kernel's place.
LINKOPTS = ["-Wl,-z,defs", "-Wl,-Bsymbolic"]
