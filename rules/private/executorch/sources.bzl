"""Generates the declarations, unboxing wrappers and registration of ExecuTorch kernels."""

load("//rules/private:attributes.bzl", "read_attributes")
load("//rules/private:generation.bzl", "directory_genrule")
load("//rules/private/selection:rule.bzl", "selection_flags")
load(":attributes.bzl", "EXECUTORCH_KERNEL_SOURCES")
load(":plan.bzl", "plan_executorch")

_ATEN_INPUTS = {
    "--aten-yaml-path": Label("//third_party/torch:native_functions"),
    "--tags-path": Label("//third_party/torch:tags_yaml"),
}

def executorch_kernel_sources(*, name, **kwargs):
    """Generates the files of `executorch_kernel_library`, for you to compile.

    ```starlark
    load("@rules_torchgen//rules:generate.bzl", "executorch_kernel_sources")

    executorch_kernel_sources(name = "kernels", functions_yaml = "functions.yaml")
    ```

    `:kernels` is all of [the files](executorch.md#the-files-that-it-writes). Each is a target too, such as
    `:kernels/NativeFunctions.h`.
    """
    attrs = read_attributes(EXECUTORCH_KERNEL_SOURCES, name, kwargs)
    paths = generate_executorch(name, attrs, plan_executorch(attrs))
    native.filegroup(name = name, srcs = paths.values(), **attrs.common)

def generate_executorch(name, attrs, plan):
    """Declares the step that writes every file of the plan.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      plan: The result of `plan_executorch`.

    Returns:
      The path of each file in the package, by its name.
    """
    paths = {file: name + "/" + file for file in plan.files}
    inputs = dict(plan.inputs)
    if plan.reads_aten:
        inputs.update(_ATEN_INPUTS)
    selection_flags(name = name + "/selection", selection = attrs.selection, **attrs.private)
    directory_genrule(
        name = name + "/generate",
        step = "executorch $(SELECTION)",
        variables = [name + "/selection"],
        arguments = plan.arguments,
        inputs = inputs,
        outs = paths.values(),
        message = "Generating the kernels' registration",
        **attrs.common
    )
    return paths
