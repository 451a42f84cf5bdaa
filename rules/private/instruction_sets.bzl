"""Lists the instruction sets of CPU kernels. Buck2's macros load this file too, so it uses nothing of Bazel's."""

def _instruction_set(name, flags, defines = []):
    return struct(
        # Without -Wno-psabi, gcc remarks that it passes vectors differently than its version 4.5 did.
        copts = flags + ["-Wno-psabi"],
        defines = ["CPU_CAPABILITY=" + name, "CPU_CAPABILITY_" + name] + defines,
        name = name,
    )

BASELINE = _instruction_set("DEFAULT", [])

# gcc 12 warns a hundred times about its own AVX-512 intrinsics. This also turns off -Wmaybe-uninitialized, which
# clang does not know.
_QUIET = ["-Wno-uninitialized"]

# The step `isolate` needs machine code, so link-time optimisation is off.
_AVX2_FLAGS = ["-mavx2", "-mfma", "-mf16c", "-fno-lto"]
X86_64_SETS = [
    _instruction_set("AVX2", _AVX2_FLAGS),
    _instruction_set("AVX512", ["-mavx512f", "-mavx512bw", "-mavx512vl", "-mavx512dq", "-mfma", "-mf16c", "-fno-lto"] + _QUIET),
]

# PyTorch runs ATen's AVX2 ufuncs on AVX-512 too. With the macro, their source defines the stub's empty slot for AVX-512.
ATEN_X86_64_SETS = [_instruction_set("AVX2", _AVX2_FLAGS, ["TORCHGEN_LIB_WITHOUT_AVX512"])]

# These set DispatchStub's layout, so every file that sees a stub must agree on them.
X86_64_DEFINES = ["HAVE_%s_CPU_DEFINITION" % instruction_set.name for instruction_set in X86_64_SETS]
