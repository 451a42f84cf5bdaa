"""Compiles CPU kernels once for each instruction set. The processor's own is chosen at run time."""

load("//rules/private/generator:tool.bzl", "GeneratorInfo")
load("//rules/private/platforms:conditions.bzl", "LINUX_X86_64")
load(":instruction_sets.bzl", "BASELINE", "X86_64_DEFINES", "X86_64_SETS")

def _on_x86_64(values):
    return select({LINUX_X86_64: values, "//conditions:default": []})

# Every file of ATen that sees a DispatchStub must have these.
CAPABILITY_DEFINES = _on_x86_64(X86_64_DEFINES)

def cpu_kernel_objects(compile_rule, *, name, private, x86_64_sets = X86_64_SETS, **kwargs):
    """Declares one compile of the same kernels for each instruction set.

    Args:
      compile_rule: A rule that gives objects.
      name: The prefix of the targets.
      private: The common attributes of the targets.
      x86_64_sets: The instruction sets of x86-64 to compile for, besides the baseline.
      **kwargs: The other attributes of `compile_rule`, with `copts` among them.

    Returns:
      The targets with the objects for the target platform. They can be linked in any order.
    """
    baseline = _compile_for(BASELINE, compile_rule, name, **(kwargs | private))
    only_on_x86_64 = private | {"target_compatible_with": private.get("target_compatible_with", []) + [Label("@platforms//cpu:x86_64")]}
    vectorized = []
    for instruction_set in x86_64_sets:
        compiled = _compile_for(instruction_set, compile_rule, name, **(kwargs | only_on_x86_64))
        isolated = compiled + ".isolated"
        _isolated_objects(name = isolated, objects = compiled, instruction_set = instruction_set.name, **only_on_x86_64)
        vectorized.append(isolated)
    return [baseline] + _on_x86_64(vectorized)

def _compile_for(instruction_set, compile_rule, name, *, copts, local_defines = [], **kwargs):
    """Declares the compile for one instruction set, and returns its target."""
    target = name + "." + instruction_set.name
    compile_rule(
        name = target,
        copts = copts + instruction_set.copts,
        local_defines = local_defines + instruction_set.defines,
        **kwargs
    )
    return target

def _isolated_objects_impl(ctx):
    generator = ctx.attr._generator[GeneratorInfo]
    outputs = [ctx.actions.declare_file(ctx.label.name + "/" + file.basename) for file in ctx.files.objects]
    args = ctx.actions.args().add_all(generator.arguments)
    args.add_all(["isolate", ctx.attr.instruction_set] + ctx.files.objects).add_all("-o", outputs)
    ctx.actions.run(
        executable = generator.interpreter,
        arguments = [args],
        inputs = depset(ctx.files.objects, transitive = [generator.files]),
        outputs = outputs,
        mnemonic = "TorchgenIsolate",
        progress_message = "Renaming the inline functions of %{label}",
    )
    return [DefaultInfo(files = depset(outputs))]

_isolated_objects = rule(
    implementation = _isolated_objects_impl,
    attrs = {
        "instruction_set": attr.string(mandatory = True, doc = "The name of the objects' instruction set."),
        "objects": attr.label(mandatory = True, doc = "A target that gives objects."),
        "_generator": attr.label(default = "//rules/private/generator:emitter", providers = [GeneratorInfo]),
    },
    doc = "Copies objects so that the linker cannot take one of their inline functions for the baseline's.",
)
