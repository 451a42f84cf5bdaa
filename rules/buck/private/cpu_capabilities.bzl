"""Compiles CPU kernels once for each instruction set. ATen's DispatchStub chooses among them at run time."""

load("//rules/private:instruction_sets.bzl", "BASELINE", "X86_64_DEFINES", "X86_64_SETS")

def capability_flags():
    """Returns the flags that every file which sees a DispatchStub must have."""
    return _on_x86_64(_define_flags(X86_64_DEFINES))

def for_each_capability(sources):
    """Repeats entries of `srcs`, each a pair of a file and its flags, for each instruction set.

    Put the result last in `srcs`, since the vectorized objects must be linked after all other code.
    """
    return _compiles([BASELINE], sources) + _on_x86_64(_compiles(X86_64_SETS, sources))

def _compiles(instruction_sets, sources):
    compiles = []
    for instruction_set in instruction_sets:
        for file, flags in sources:
            compiles.append((file, flags + instruction_set.copts + _define_flags(instruction_set.defines)))
    return compiles

def _on_x86_64(values):
    return select({"DEFAULT": [], "prelude//cpu:x86_64": values})

def _define_flags(macros):
    return ["-D" + macro for macro in macros]
