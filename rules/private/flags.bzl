"""Options of the compilers and the linker. Plain Starlark: nothing here is particular to Bazel."""

STANDARD = ["-std=c++20"]

# As the wheel is built. Without NDEBUG, every call has the dispatcher's debug tracing.
OPTIMIZED = ["-O2", "-DNDEBUG"]

# PyTorch's CUDA headers need these.
NVCC_OPTS = ["--expt-relaxed-constexpr", "--extended-lambda"]

# For the CPU loops of a library's ufuncs. Integers wrap, `sqrt` need not set errno and so can be vectorised, and the
# compiler checks each integer division. The loops handle a failed check themselves, so no sanitizer is linked.
# Link-time optimisation would part them from their private handlers, so these come after the user's options.
UFUNC_COPTS = ["-fwrapv", "-fno-math-errno", "-fno-lto", "-fsanitize=integer-divide-by-zero,signed-integer-overflow"]

# For their CUDA loops. As on the CPU, a product is rounded before it is added.
UFUNC_NVCC_OPTS = ["--fmad=false"]

# A definition whose signature differs from the generated declaration would otherwise be an overload.
HANDWRITTEN_COPTS = ["-Werror=missing-declarations"]

# A missing kernel fails the link and not the import, and no other library's function can take a kernel's place.
LINKOPTS = ["-Wl,-z,defs", "-Wl,-Bsymbolic"]
