"""The instruction sets for which a CPU kernel is compiled. Plain Starlark: nothing here is particular to Bazel."""

def _instruction_set(name, flags):
    return struct(
        # gcc remarks that it passes vectors differently than its version 4.5 did.
        copts = flags + ["-Wno-psabi"],
        defines = ["CPU_CAPABILITY=" + name, "CPU_CAPABILITY_" + name],
        name = name,
    )

BASELINE = _instruction_set("DEFAULT", [])

# gcc 12 warns a hundred times about its own AVX-512 intrinsics.
_QUIET = ["-Wno-uninitialized", "-Wno-maybe-uninitialized"]

# From the oldest to the newest, which is the order in which to link them.
X86_64_SETS = [
    _instruction_set("AVX2", ["-mavx2", "-mfma", "-mf16c"]),
    _instruction_set("AVX512", ["-mavx512f", "-mavx512bw", "-mavx512vl", "-mavx512dq", "-mfma", "-mf16c"] + _QUIET),
]

# These set DispatchStub's layout, so every file that sees a stub must agree on them.
X86_64_DEFINES = ["HAVE_%s_CPU_DEFINITION" % each.name for each in X86_64_SETS]
