"""Generates the declarations, unboxing wrappers and registration of ExecuTorch kernels."""

load("//rules/private:attributes.bzl", "check_common_attributes", "for_inner_targets")
load("//rules/private:generation.bzl", "plan_genrule")
load("//rules/private/selection:rule.bzl", "selection_flags")
load(":plan.bzl", "plan_executorch")

_ATEN = {
    "--aten-yaml-path": Label("//third_party/torch:native_functions"),
    "--tags-path": Label("//third_party/torch:tags_yaml"),
}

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
    """Generates an ExecuTorch kernel library's files, without compiling them.

    `:<name>` is every file. One of them is `:<name>/<file>`.

    Args:
      name: The target's name, and the directory of the outputs.
      functions_yaml: The operators and their kernels.
      fallback_yaml: More of those, for the operators that `functions_yaml` lacks.
      custom_ops_yaml: Operators that PyTorch has to be told of too.
      selection: A `torch_op_selection` of the operators to register. By default, all.
      dtypes: The dtypes to keep, such as `Float`. By default, all.
      shards: The number of registration sources.
      registration_function: The name of a function that registers the kernels, in place of registration at start-up.
      aten_mode: Whether kernels take ATen's types, and ATen serves its own operators.
      exception_boundary: Whether a kernel's exception becomes an error of the runtime.
      **kwargs: Common attributes, such as `visibility`, `tags` and `testonly`.
    """
    check_common_attributes("executorch_kernel_sources", kwargs)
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
    paths = generate_executorch(name, plan, selection, kwargs)
    native.filegroup(name = name, srcs = paths.values(), **kwargs)

def generate_executorch(name, plan, selection, common):
    """Declares the generation of everything in `plan`.

    Args:
      name: The prefix of the targets.
      plan: From `plan_executorch`.
      selection: As for `executorch_kernel_sources`.
      common: The common attributes. Only the named files get its `visibility`.

    Returns:
      The path of each file in the package, by its name.
    """
    paths = {file: name + "/" + file for file in plan.files}
    selection_flags(name = name + "/selection", selection = selection, **for_inner_targets(common))
    plan_genrule(
        name = name + "/generate",
        step = "executorch $(SELECTION)",
        variables = [name + "/selection"],
        arguments = plan.arguments,
        inputs = plan.inputs | (_ATEN if plan.reads_aten else {}),
        slices = paths.values(),
        message = "Generating the kernels' registration",
        **common
    )
    return paths
