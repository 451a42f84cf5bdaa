"""Lists the options of the compilers and the linker. Buck2's macros load this file too, so it uses nothing of Bazel's."""

STANDARD = ["-std=c++20"]

# The torch wheel is built with these. Without NDEBUG, every call goes through the dispatcher's debug tracing.
OPTIMIZED = ["-O2", "-DNDEBUG"]

# PyTorch's CUDA headers need these. CUDA's own operators and conversions would make `a < b` ambiguous for `at::Half`.
NVCC_OPTS = [
    "-D__CUDA_NO_HALF_OPERATORS__",
    "-D__CUDA_NO_HALF_CONVERSIONS__",
    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
    "-D__CUDA_NO_HALF2_OPERATORS__",
    "--expt-relaxed-constexpr",
    "--extended-lambda",
]

# <torch/extension.h> leaves unused code in an object that calls Python, which a library does not link. With these, the
# linker can drop that code.
DROPPABLE_COPTS = ["-ffunction-sections", "-fvisibility-inlines-hidden"]
DROPPABLE_NVCC_OPTS = ["-Xcompiler=" + option for option in DROPPABLE_COPTS]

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

# A missing kernel fails the link instead of the import, no other library's function can take a kernel's place, and unused
# code is dropped.
LINKOPTS = ["-Wl,-z,defs", "-Wl,-Bsymbolic", "-Wl,--gc-sections"]

# Apple's linker does the first two by default. It must be told that detail/run_module.h's weak references may be missing.
MACOS_LINKOPTS = [
    "-Wl,-dead_strip",
    "-Wl,-U,_Py_IsInitialized",
    "-Wl,-U,_Py_AddPendingCall",
    "-Wl,-U,_PyRun_SimpleStringFlags",
]
