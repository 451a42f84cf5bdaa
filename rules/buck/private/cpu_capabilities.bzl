"""Compiles CPU kernels once for each instruction set among which ATen's DispatchStub chooses at run time."""

load("//rules/private:instruction_sets.bzl", "BASELINE", "X86_64_DEFINES", "X86_64_SETS")

def _on_x86_64(values):
    return select({"DEFAULT": [], "prelude//cpu:x86_64": values})

def _defining(macros):
    return ["-D" + macro for macro in macros]

def capability_flags():
    return _on_x86_64(_defining(X86_64_DEFINES))

def for_each_capability(sources):
    """Returns entries of `srcs` for pairs of a file and its flags. Put them last: they are in the order of linking."""
    return _compiles([BASELINE], sources) + _on_x86_64(_compiles(X86_64_SETS, sources))

def _compiles(instruction_sets, sources):
    return [(file, flags + each.copts + _defining(each.defines)) for each in instruction_sets for file, flags in sources]
