"""Compiles a CPU kernel once for each instruction set among which ATen's DispatchStub chooses at run time."""

load(":compilation.bzl", "cc_object")

_X86_64 = Label("@platforms//cpu:x86_64")

_X86_64_COPTS = {
    "AVX2": ["-mavx2", "-mfma", "-mf16c"],
    "AVX512": ["-mavx512f", "-mavx512bw", "-mavx512vl", "-mavx512dq", "-mfma", "-mf16c"],
}

def _on_x86_64(values):
    return select({_X86_64: values, "//conditions:default": []})

# These set DispatchStub's layout, so every file that sees a stub must agree on them.
CAPABILITY_DEFINES = _on_x86_64(["HAVE_{}_CPU_DEFINITION".format(name) for name in _X86_64_COPTS])

def cpu_kernel_objects(*, name, copts, local_defines, **kwargs):
    """Declares the compiles of one kernel file.

    Args:
      name: The prefix of the targets.
      copts: As for `cc_object`.
      local_defines: As for `cc_object`.
      **kwargs: The other attributes of `cc_object`.

    Returns:
      The objects for the target platform, in the order in which to link them.
    """
    labels = []
    for capability, flags in ({"DEFAULT": []} | _X86_64_COPTS).items():
        attributes = dict(kwargs)
        if flags:
            attributes["target_compatible_with"] = kwargs.get("target_compatible_with", []) + [_X86_64]
        labels.append("{}.{}".format(name, capability))
        cc_object(
            name = labels[-1],
            # gcc remarks that it passes vectors differently than its version 4.5 did.
            copts = copts + flags + ["-Wno-psabi"],
            local_defines = local_defines + ["CPU_CAPABILITY=" + capability, "CPU_CAPABILITY_" + capability],
            **attributes
        )

    # The linker keeps the first copy of an inline function, which must be the one that runs on any processor.
    return labels[:1] + _on_x86_64(labels[1:])
