"""Compiles CPU kernels once for each instruction set. The processor's own is chosen at run time."""

load("//rules/private:instruction_sets.bzl", "BASELINE", "X86_64_DEFINES", "X86_64_SETS")
load(":generator.bzl", "output_label", "run_generator")

def capability_flags():
    """Returns the flags that every file which sees a DispatchStub must have."""
    return _on_x86_64(_define_flags(X86_64_DEFINES))

def cpu_kernel_objects(*, name, srcs, deps, private, x86_64_sets = X86_64_SETS):
    """Declares the compiles of the same kernels for each instruction set.

    Args:
      name: The prefix of the targets.
      srcs: Pairs of a generated source and its flags, by the source's path among its genrule's outputs.
      deps: The libraries whose headers they include.
      private: The common attributes of the targets.
      x86_64_sets: The instruction sets of x86-64 to compile for, besides the baseline.

    Returns:
      A struct of the baseline's entries for a library's `srcs`, and the `linker_flags` that add the other objects.
    """
    if not srcs:
        return struct(linker_flags = [], srcs = [])
    linker_flags = []
    for instruction_set in x86_64_sets:
        compiled = name + "." + instruction_set.name
        native.cxx_library(name = compiled, srcs = _compiles(instruction_set, srcs), deps = deps, preferred_linkage = "static", **private)
        linker_flags += _isolated_objects(compiled, list(srcs), instruction_set, private)
    return struct(linker_flags = _on_x86_64(linker_flags), srcs = _compiles(BASELINE, srcs))

def _compiles(instruction_set, srcs):
    own_flags = instruction_set.copts + _define_flags(instruction_set.defines)
    return [(file, flags + own_flags) for file, flags in srcs.values()]

def _isolated_objects(library, paths, instruction_set, private):
    """Copies a library's objects so that the linker cannot take one of their inline functions for the baseline's.

    Returns:
      A linker flag for each copy.
    """
    name = library + ".isolated"
    objects = {"%d.o" % index: ":%s[objects][%s.pic.o]" % (library, path) for index, path in enumerate(paths)}
    outputs = ['"$OUT"/' + file for file in objects]
    run_generator(
        name = name,
        srcs = objects,
        arguments = " ".join(["isolate", instruction_set.name] + list(objects) + ["-o"] + outputs),
        outs = {file: file for file in objects},
        **private
    )
    return ["$(location %s)" % output_label(name, file) for file in objects]

def _on_x86_64(values):
    return select({"DEFAULT": [], "prelude//cpu:x86_64": values})

def _define_flags(macros):
    return ["-D" + macro for macro in macros]
