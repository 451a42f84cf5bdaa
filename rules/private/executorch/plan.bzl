"""Names an ExecuTorch kernel library's files. Buck2's macros load this file too, so it uses nothing of Bazel's.

A build system must know every output's name before the YAML is read, so these names must match the generator's.
"""

load("//rules/private:attributes.bzl", "is_label")
load("//rules/private:checks.bzl", "check_identifier", "check_type")
load("//rules/private:shards.bzl", "check_shard_count", "shard_names")

# One file may hold both selected and unselected kernels. With a section for each, the linker drops the unselected ones.
SECTION_COPTS = ["-ffunction-sections", "-fdata-sections"]
SECTION_LINKOPTS = ["-Wl,--gc-sections"]
MACOS_SECTION_LINKOPTS = ["-Wl,-dead_strip"]

ATEN_MODE_DEFINE = "USE_ATEN_LIB"

SELECTION_TEST_SOURCE = "CheckSelection.cpp"
SELECTION_TEST_COPTS = ["-std=c++17"]

def plan_executorch(attrs):
    """Checks a macro's attributes, and names the files that they generate.

    Args:
      attrs: The attributes of `executorch_kernel_sources` or `executorch_kernel_library`.

    Returns:
      A struct with these fields:
        arguments: The generator's flags, except those that name input files.
        inputs: The label of each of the user's YAML files, by the flag that takes it.
        reads_aten: Whether the generator needs ATen's YAML files too.
        files: The names of all generated files.
        headers: The names of the headers.
        registrations: The names of the sources that register the kernels with ExecuTorch.
    """
    check_identifier("name", attrs.name, "the libraries")
    check_shard_count(attrs.shards)
    inputs = _yaml_inputs(attrs)
    arguments = _arguments(attrs)
    if not inputs and not attrs.aten_mode:
        fail("give `functions_yaml` or `custom_ops_yaml`")

    stem = "RegisterKernels" if attrs.registration_function else "RegisterCodegenUnboxedKernels"
    registrations = [shard + ".cpp" for shard in shard_names(stem, attrs.shards)]
    headers = ["Functions.h", "NativeFunctions.h", "RegisterKernels.h", "selected_op_variants.h"]
    sources_for_pytorch = []
    if attrs.custom_ops_yaml:
        headers.append("CustomOpsNativeFunctions.h")
        sources_for_pytorch = ["RegisterSchema.cpp", "RegisterCPUCustomOps.cpp", "RegisterCPUStub.cpp"]
    return struct(
        arguments = arguments,
        files = headers + registrations + sources_for_pytorch,
        headers = headers,
        inputs = inputs,
        reads_aten = bool(attrs.functions_yaml or attrs.fallback_yaml or attrs.aten_mode),
        registrations = registrations,
    )

def _yaml_inputs(attrs):
    """Checks the attributes that name YAML files, and returns the given labels by the flags that take them."""
    labels = {
        "custom_ops_yaml": attrs.custom_ops_yaml,
        "fallback_yaml": attrs.fallback_yaml,
        "functions_yaml": attrs.functions_yaml,
    }
    inputs = {}
    for attribute, label in labels.items():
        if label != None and not is_label(label):
            fail("`%s` must be one label, not %r" % (attribute, label))
        if label:
            inputs["--%s-path" % attribute.replace("_", "-")] = label
    return inputs

def _arguments(attrs):
    """Checks the attributes that become plain flags, and returns those flags."""
    check_type("`aten_mode`", attrs.aten_mode, like = True)
    check_type("`exception_boundary`", attrs.exception_boundary, like = True)
    if type(attrs.dtypes) != type([]) or not all([_is_dtype(dtype) for dtype in attrs.dtypes]):
        fail("`dtypes` must be a plain list such as [\"Float\", \"Long\"], not %r" % (attrs.dtypes,))

    arguments = ["--shards=%d" % attrs.shards]
    if attrs.dtypes:
        arguments += ["--dtypes"] + attrs.dtypes
    if attrs.aten_mode:
        arguments.append("--use-aten-lib")
    if attrs.exception_boundary:
        arguments.append("--add-exception-boundary")
    if attrs.registration_function != None:
        check_identifier("registration_function", attrs.registration_function, "a C++ function")
        arguments += ["--manual-registration", "--registration-function=" + attrs.registration_function]
    return arguments

def _is_dtype(value):
    """Returns whether the value can be passed as a dtype without being taken for a flag. The generator checks the rest."""
    return type(value) == type("") and value[:1].isalpha()

def export_sources(attrs):
    """Chooses the generated sources of the library that PyTorch loads.

    Args:
      attrs: The attributes of `executorch_kernel_library`.

    Returns:
      The names of the sources. They register the user's kernels if there are any, and stubs otherwise. The list is empty
      if there are no custom operators, and so no such library.
    """
    has_kernels = attrs.export_srcs or attrs.export_deps
    if not attrs.custom_ops_yaml:
        if has_kernels:
            fail("`export_srcs` and `export_deps` have the kernels of custom operators, so they need `custom_ops_yaml`")
        return []
    if has_kernels:
        return ["RegisterSchema.cpp", "RegisterCPUCustomOps.cpp"]
    return ["RegisterSchema.cpp", "RegisterCPUStub.cpp"]

def selection_test_arguments(attrs):
    """Checks the attributes of `executorch_selection_test`.

    Args:
      attrs: The attributes.

    Returns:
      The generator's flags, except those that name the selection's files.
    """
    if not attrs.selection:
        fail("`selection` must be a `torch_op_selection`, since it is what the test checks")
    check_type("`registration_functions`", attrs.registration_functions, like = [])
    for function in attrs.registration_functions:
        check_identifier("registration_functions", function, "a C++ function")
    return ["--registration-function=" + function for function in attrs.registration_functions]
