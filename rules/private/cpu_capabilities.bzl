"""Compiles CPU kernels once for each instruction set among which ATen's DispatchStub chooses at run time."""

load(":instruction_sets.bzl", "BASELINE", "X86_64_DEFINES", "X86_64_SETS")

_X86_64 = Label("@platforms//cpu:x86_64")

def _on_x86_64(values):
    return select({_X86_64: values, "//conditions:default": []})

CAPABILITY_DEFINES = _on_x86_64(X86_64_DEFINES)

def cpu_kernel_objects(compile_rule, *, name, copts, local_defines, **kwargs):
    """Declares the compiles of kernels.

    Args:
      compile_rule: A rule that gives objects.
      name: The prefix of the targets.
      copts: As for `compile_rule`.
      local_defines: As for `compile_rule`.
      **kwargs: The other attributes of `compile_rule`.

    Returns:
      A struct of two lists of targets: the `baseline`, and the `vectorized` ones for the target platform. Link them in
      that order: the linker keeps the first copy of an inline function, which must run on any processor.
    """
    labels = []
    for each in [BASELINE] + X86_64_SETS:
        attributes = dict(kwargs)
        if each != BASELINE:
            attributes["target_compatible_with"] = kwargs.get("target_compatible_with", []) + [_X86_64]
        labels.append("{}.{}".format(name, each.name))
        compile_rule(name = labels[-1], copts = copts + each.copts, local_defines = local_defines + each.defines, **attributes)
    return struct(baseline = labels[:1], vectorized = _on_x86_64(labels[1:]))
