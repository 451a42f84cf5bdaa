"""Generates the declarations, unboxing wrappers and registration of ExecuTorch kernels."""

load("//rules/buck/private:attributes.bzl", "check_common", "for_inner_targets")
load("//rules/buck/private:generator.bzl", "FIND_SELECTIONS", "run_generator", "words")
load("//rules/buck/private:settings.bzl", "torch")
load("//rules/private/executorch:plan.bzl", "plan_executorch")

def executorch_kernel_sources(
        *,
        name,
        functions_yaml = None,
        fallback_yaml = None,
        custom_ops_yaml = None,
        selection = None,
        dtypes = [],
        shards = 1,
        registration_function = None,
        aten_mode = False,
        exception_boundary = False,
        **kwargs):
    # buildifier: disable=function-docstring-args
    """As under Bazel. `:<name>` is a directory of every file."""
    check_common("executorch_kernel_sources", kwargs)
    plan = plan_executorch(
        name = name,
        functions_yaml = functions_yaml,
        fallback_yaml = fallback_yaml,
        custom_ops_yaml = custom_ops_yaml,
        dtypes = dtypes,
        shards = shards,
        registration_function = registration_function,
        aten_mode = aten_mode,
        exception_boundary = exception_boundary,
    )
    native.filegroup(name = name, srcs = generate_executorch(name, plan, selection, kwargs), **kwargs)

def generate_executorch(name, plan, selection, common):
    """Declares the generation of everything in `plan`.

    Args:
      name: The prefix of the targets.
      plan: From `plan_executorch`.
      selection: As for `executorch_kernel_sources`.
      common: The common attributes.

    Returns:
      The label of each generated file, by its name.
    """

    # A fault names its file, so one of the package keeps its path.
    paths = {label: flag.removeprefix("--") if ":" in label else label for flag, label in plan.inputs.items()}
    srcs = {path: label for label, path in paths.items()}
    flags = [flag + "=" + paths[label] for flag, label in plan.inputs.items()]
    if plan.reads_aten:
        srcs |= {".aten/native/native_functions.yaml": torch("native_functions"), ".aten/native/tags.yaml": torch("tags_yaml")}
        flags.append("--aten=.aten")
    run_generator(
        name = name + "/generate",
        srcs = srcs | ({"selection": selection} if selection else {}),
        prologue = FIND_SELECTIONS if selection else "",
        arguments = 'executorch %s -d "$OUT"%s' % (words(flags + plan.arguments), ' "${selections[@]}"' if selection else ""),
        outs = {file: file for file in plan.files},
        packages = True,
        **for_inner_targets(common)
    )
    return {file: ":%s/generate[%s]" % (name, file) for file in plan.files}
