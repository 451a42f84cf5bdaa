"""Options of the compilers and the linker. Plain Starlark: nothing here is particular to Bazel."""

STANDARD = ["-std=c++20"]

# As the wheel is built. Without NDEBUG, every call has the dispatcher's debug tracing.
OPTIMIZED = ["-O2", "-DNDEBUG"]

# PyTorch's CUDA headers need these.
NVCC_OPTS = ["--expt-relaxed-constexpr", "--extended-lambda"]

# A definition whose signature differs from the generated declaration would otherwise be an overload.
HANDWRITTEN_COPTS = ["-Werror=missing-declarations"]

# A missing kernel fails the link and not the import, and no other library's function can take a kernel's place.
LINKOPTS = ["-Wl,-z,defs", "-Wl,-Bsymbolic"]
