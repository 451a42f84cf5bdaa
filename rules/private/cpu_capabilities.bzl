"""Compiles CPU kernels once for each instruction set. ATen's DispatchStub chooses among them at run time."""

load(":instruction_sets.bzl", "BASELINE", "X86_64_DEFINES", "X86_64_SETS")

_X86_64 = Label("@platforms//cpu:x86_64")

def _on_x86_64(values):
    return select({_X86_64: values, "//conditions:default": []})

CAPABILITY_DEFINES = _on_x86_64(X86_64_DEFINES)

def cpu_kernel_objects(compile_rule, *, name, **kwargs):
    """Declares one compile of the same kernels for each instruction set.

    Args:
      compile_rule: A rule that gives objects.
      name: The prefix of the targets.
      **kwargs: The attributes of `compile_rule`, with `copts` and `local_defines` among them.

    Returns:
      A struct of two lists of targets: the `baseline`, and the `vectorized` ones for the target platform. Link them in
      that order: the linker keeps the first copy of an inline function, and that copy must run on any processor.
    """
    baseline = _compile_for(BASELINE, compile_rule, name, **kwargs)
    only_on_x86_64 = kwargs | {"target_compatible_with": kwargs.get("target_compatible_with", []) + [_X86_64]}
    vectorized = [_compile_for(instruction_set, compile_rule, name, **only_on_x86_64) for instruction_set in X86_64_SETS]
    return struct(baseline = [baseline], vectorized = _on_x86_64(vectorized))

def _compile_for(instruction_set, compile_rule, name, *, copts, local_defines, **kwargs):
    """Declares the compile for one instruction set, and returns its target."""
    target = name + "." + instruction_set.name
    compile_rule(
        name = target,
        copts = copts + instruction_set.copts,
        local_defines = local_defines + instruction_set.defines,
        **kwargs
    )
    return target
