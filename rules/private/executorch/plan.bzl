"""An ExecuTorch kernel library's files. Plain Starlark: nothing here is particular to Bazel.

A build system must know every output's name before the YAML is read, so this mirrors the generator's planner.
"""

load("//rules/private/library:plan.bzl", "check_identifier", "check_shards")

# A file may hold selected kernels and others. With a section for each, the linker leaves the others out.
SECTION_COPTS = ["-ffunction-sections", "-fdata-sections"]
SECTION_LINKOPTS = ["-Wl,--gc-sections"]

ATEN_MODE_DEFINE = "USE_ATEN_LIB"

CHECK_SOURCE = "CheckSelection.cpp"
CHECK_COPTS = ["-std=c++17"]

_HEADERS = ["Functions.h", "NativeFunctions.h", "RegisterKernels.h", "selected_op_variants.h"]

def plan_executorch(*, name, functions_yaml, fallback_yaml, custom_ops_yaml, dtypes, shards, registration_function, aten_mode, exception_boundary):
    """Checks a macro's attributes, and names what they generate.

    Args:
      name: As for `executorch_kernel_sources`.
      functions_yaml: As for `executorch_kernel_sources`.
      fallback_yaml: As for `executorch_kernel_sources`.
      custom_ops_yaml: As for `executorch_kernel_sources`.
      dtypes: As for `executorch_kernel_sources`.
      shards: As for `executorch_kernel_sources`.
      registration_function: As for `executorch_kernel_sources`.
      aten_mode: As for `executorch_kernel_sources`.
      exception_boundary: As for `executorch_kernel_sources`.

    Returns:
      A struct of the generator's `arguments`; its `inputs`, a label for each flag; whether it `reads_aten`; all `files`;
      and of those the `headers` and the `registrations`.
    """
    check_identifier("name", name, "the libraries")
    check_shards(shards)
    yamls = {"custom_ops_yaml": custom_ops_yaml, "fallback_yaml": fallback_yaml, "functions_yaml": functions_yaml}
    for attribute, value in yamls.items():
        if value != None and type(value) not in [type(""), "Label"]:
            fail("`%s` must be one label, not %r" % (attribute, value))
    switches = {"aten_mode": aten_mode, "exception_boundary": exception_boundary}
    for attribute, value in switches.items():
        if type(value) != type(True):
            fail("`%s` must be a plain bool, not %r" % (attribute, value))
    if type(dtypes) != type([]) or not all([type(dtype) == type("") and dtype[:1].isalpha() for dtype in dtypes]):
        fail("`dtypes` must be a plain list such as [\"Float\", \"Long\"], not %r" % (dtypes,))
    if not any(yamls.values()) and not aten_mode:
        fail("give `functions_yaml` or `custom_ops_yaml`")

    arguments = ["--shards=%d" % shards] + (["--dtypes"] + dtypes if dtypes else [])
    arguments += (["--use-aten-lib"] if aten_mode else []) + (["--add-exception-boundary"] if exception_boundary else [])
    stem = "RegisterCodegenUnboxedKernels"
    if registration_function != None:
        check_identifier("registration_function", registration_function, "a C++ function")
        arguments += ["--manual-registration", "--registration-function=" + registration_function]
        stem = "RegisterKernels"
    headers = _HEADERS + (["CustomOpsNativeFunctions.h"] if custom_ops_yaml else [])
    registrations = ["%s_%d.cpp" % (stem, index) for index in range(shards)]
    for_pytorch = ["RegisterSchema.cpp", "RegisterCPUCustomOps.cpp", "RegisterCPUStub.cpp"] if custom_ops_yaml else []
    return struct(
        arguments = arguments,
        files = headers + registrations + for_pytorch,
        headers = headers,
        inputs = {"--%s-path" % attribute.replace("_", "-"): label for attribute, label in yamls.items() if label},
        reads_aten = bool(functions_yaml or fallback_yaml or aten_mode),
        registrations = registrations,
    )

def export_sources(*, custom_ops_yaml, export_srcs, export_deps):
    """Chooses between the user's kernels for PyTorch and the stubs.

    Args:
      custom_ops_yaml: As for `executorch_kernel_library`.
      export_srcs: As for `executorch_kernel_library`.
      export_deps: As for `executorch_kernel_library`.

    Returns:
      The generated sources of the library that PyTorch loads. With none, there is no such library.
    """
    has_kernels = export_srcs or export_deps
    if has_kernels and not custom_ops_yaml:
        fail("`export_srcs` and `export_deps` have the kernels of custom operators, so they need `custom_ops_yaml`")
    return ["RegisterSchema.cpp", "RegisterCPUCustomOps.cpp" if has_kernels else "RegisterCPUStub.cpp"] if custom_ops_yaml else []

def check_arguments(*, selection, registration_functions):
    """Checks the attributes of `executorch_selection_test`.

    Args:
      selection: As for `executorch_selection_test`.
      registration_functions: As for `executorch_selection_test`.

    Returns:
      The generator's flags, but for the selection's files.
    """
    if not selection:
        fail("`selection` must be a `torch_op_selection`, since it is what the test checks")
    if type(registration_functions) != type([]):
        fail("`registration_functions` must be a plain list, not %r" % (registration_functions,))
    for function in registration_functions:
        check_identifier("registration_functions", function, "a C++ function")
    return ["--registration-function=" + function for function in registration_functions]
