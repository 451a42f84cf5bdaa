"""The flags of the compilers and the linker. `rules/private/flags.bzl` says what those without a comment are for."""

from __future__ import annotations

import re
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
    "-D__CUDA_NO_HALF_OPERATORS__",
    "-D__CUDA_NO_HALF_CONVERSIONS__",
    "-D__CUDA_NO_BFLOAT16_CONVERSIONS__",
    "-D__CUDA_NO_HALF2_OPERATORS__",
    "--expt-relaxed-constexpr",
    "--extended-lambda",
)
UFUNC_FLAGS = ("-fwrapv", "-fno-math-errno", "-fno-lto", "-fsanitize=integer-divide-by-zero,signed-integer-overflow")
UFUNC_NVCC_FLAGS = ("--fmad=false",)
LINK_FLAGS = ("-Wl,-z,defs", "-Wl,-Bsymbolic", "-Wl,--gc-sections")
MACOS_LINK_FLAGS = (
    "-Wl,-dead_strip",
    "-Wl,-U,_Py_IsInitialized",
    "-Wl,-U,_Py_AddPendingCall",
    "-Wl,-U,_PyRun_SimpleStringFlags",
)
SLEEF_IF_NEEDED = "-Wl,--push-state,--as-needed,-lsleef,--pop-state"

# The instruction sets among which detail/instruction_sets.h chooses, as in rules/private/instruction_sets.bzl.
X86_64_FLAGS: Mapping[str, Sequence[str]] = {
    "AVX2": ("-mavx2", "-mfma", "-mf16c"),
    "AVX512": ("-mavx512f", "-mavx512bw", "-mavx512vl", "-mavx512dq", "-mfma", "-mf16c"),
}

# nvcc sets the standard itself. The C++ that it writes draws warnings, and its names clash in a link-time optimisation.
_NOT_FOR_NVCCS_HOST = re.compile(r"--?std=.*|-flto.*|-pedantic.*|-W(?![ap],).*")


def for_nvccs_host_compiler(words: Iterable[str]) -> list[str]:
    """Returns nvcc's flags that pass these words on."""
    return [_host_compiler_flag(shlex.quote(word)) for word in words]


def nvcc_flags_for(toolchain_flags: Iterable[str]) -> list[str]:
    """Returns the flag that gives nvcc's host compiler those of the toolchain's C++ flags that it can take, or none."""
    words = [word for word in toolchain_flags if not _NOT_FOR_NVCCS_HOST.fullmatch(word)]
    if not words:
        return []
    # They stay one word, since CMake would drop a second `-isystem`.
    return [_host_compiler_flag(shlex.join(words))]


def _host_compiler_flag(shell_text: str) -> str:
    """nvcc splits the text at commas and removes double quotes and backslashes, before it gives it to a shell."""
    return "-Xcompiler=" + re.sub(r'[\\,"]', r"\\\g<0>", shell_text)
