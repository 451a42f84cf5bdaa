"""The flags of the compilers and the linker. `rules/private/flags.bzl` says what those without a comment are for."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Mapping, Sequence

STANDARD = ("-std=c++20",)
OPTIMIZED = ("-O2", "-DNDEBUG")
# <torch/extension.h> leaves unused code in an object that calls Python, which a library does not link. With these
# flags and `--gc-sections`, the linker drops that code.
_DROPPABLE = ("-ffunction-sections", "-fvisibility-inlines-hidden")
CXX_FLAGS = ("-fPIC", "-Wno-psabi", *_DROPPABLE)
NVCC_FLAGS = (
    *(f"-Xcompiler={flag}" for flag in ("-fPIC", *_DROPPABLE)),
    "--expt-relaxed-constexpr",
    "--extended-lambda",
)
UFUNC_FLAGS = ("-fwrapv", "-fno-math-errno", "-fno-lto", "-fsanitize=integer-divide-by-zero,signed-integer-overflow")
UFUNC_NVCC_FLAGS = ("--fmad=false",)
LINK_FLAGS = ("-Wl,-z,defs", "-Wl,-Bsymbolic", "-Wl,--gc-sections")
SLEEF_IF_NEEDED = "-Wl,--push-state,--as-needed,-lsleef,--pop-state"
# A library finds the others of its build beside it. torch's libraries are loaded already.
RPATH = "$ORIGIN"

# The instruction sets among which ATen's DispatchStub chooses at run time, as in rules/private/instruction_sets.bzl.
X86_64_FLAGS: Mapping[str, Sequence[str]] = {
    "AVX2": ("-mavx2", "-mfma", "-mf16c"),
    "AVX512": ("-mavx512f", "-mavx512bw", "-mavx512vl", "-mavx512dq", "-mfma", "-mf16c"),
}


def for_nvccs_host_compiler(words: Iterable[str]) -> list[str]:
    """Returns nvcc's flags that pass these words on. It splits them at commas, and then gives them to a shell."""
    return ["-Xcompiler=" + shlex.quote(word).replace(",", "\\,") for word in words]
