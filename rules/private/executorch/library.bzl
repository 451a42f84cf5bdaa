"""Generates and compiles an ExecuTorch kernel library."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("//rules/private:attributes.bzl", "check_common_attributes", "for_inner_targets")
load("//rules/private:compilation.bzl", "op_objects")
load("//rules/private:linking.bzl", "TORCH", "shared_library")
load(":plan.bzl", "ATEN_MODE_DEFINE", "SECTION_COPTS", "SECTION_LINKOPTS", "export_sources", "plan_executorch")
load(":sources.bzl", "generate_executorch")

_RUNTIME = Label("//third_party/executorch:runtime")
_ATEN_MODE_HEADERS = Label("//third_party/executorch:aten_mode_headers")

def executorch_kernel_library(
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
        srcs = [],
        hdrs = [],
        deps = [],
        runtime = None,
        export_srcs = [],
        export_deps = [],
        copts = [],
        linkopts = [],
        **kwargs):
    """Generates and compiles the registration of ExecuTorch kernels, and the kernels.

    `:<name>` is the C++ library. With custom operators, `:lib<name>_export.so` is the file that PyTorch loads.

    Args:
      name: As for `executorch_kernel_sources`.
      functions_yaml: As for `executorch_kernel_sources`.
      fallback_yaml: As for `executorch_kernel_sources`.
      custom_ops_yaml: As for `executorch_kernel_sources`.
      selection: As for `executorch_kernel_sources`.
      dtypes: As for `executorch_kernel_sources`.
      shards: As for `executorch_kernel_sources`.
      registration_function: As for `executorch_kernel_sources`.
      aten_mode: As for `executorch_kernel_sources`.
      exception_boundary: As for `executorch_kernel_sources`.
      srcs: C++ files with the kernels, and headers that only they include.
      hdrs: Headers that every source and every dependent may include.
      deps: C++ libraries, which may have kernels too.
      runtime: The library with ExecuTorch's headers and runtime. By default, the wheel's.
      export_srcs: C++ files with the custom operators' kernels for PyTorch.
      export_deps: C++ libraries for those. With neither, the kernels are stubs.
      copts: Options for the C++ compiler, one word each.
      linkopts: Options for linking what depends on the library, as in `cc_library`.
      **kwargs: Common attributes, such as `visibility`, `tags` and `testonly`.
    """
    check_common_attributes("executorch_kernel_library", kwargs)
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
    private = for_inner_targets(kwargs)
    headers = [paths[file] for file in plan.headers]
    compiling = private | {"generated_hdrs": headers, "hdrs": hdrs}

    # A target of our own, so that `deps` may name the same ones.
    cc_library(
        name = name + "/runtime",
        defines = [ATEN_MODE_DEFINE] if aten_mode else [],
        deps = [runtime or _ATEN_MODE_HEADERS] + TORCH if aten_mode else [runtime or _RUNTIME],
        **private
    )
    deps = deps + [name + "/runtime"]
    registrations = [paths[file] for file in plan.registrations]
    op_objects(name = name + "/compile", generated_srcs = registrations, deps = deps, copts = copts, **compiling)
    op_objects(name = name + "/compile_kernels", srcs = srcs, deps = deps, copts = SECTION_COPTS + copts, **compiling)

    # With a header, since `cc_library` refuses a target with no files, and all kernels may come from `deps`.
    native.filegroup(name = name + "/kernel_objects", srcs = [name + "/compile_kernels", paths["NativeFunctions.h"]], **private)

    # The linker takes from the kernels only what the registrations call, and those whole. Neither is ever a shared
    # library, which would have every kernel, and would hide a second registration from the linker.
    cc_library(name = name + "/kernels", srcs = [name + "/kernel_objects"], deps = deps, linkstatic = True, **private)
    cc_library(
        name = name,
        srcs = [name + "/compile"],
        hdrs = headers + hdrs,
        deps = [name + "/kernels"],
        includes = [name],
        linkopts = SECTION_LINKOPTS + linkopts,
        alwayslink = True,
        linkstatic = True,
        **kwargs
    )

    generated = export_sources(custom_ops_yaml = custom_ops_yaml, export_srcs = export_srcs, export_deps = export_deps)
    if generated:
        _export_library(name, [paths[file] for file in generated], export_srcs, export_deps, compiling | {"copts": copts}, kwargs)

def _export_library(name, generated, srcs, deps, compiling, common):
    cc_library(name = name + "/torch", deps = TORCH, **for_inner_targets(common))
    deps = deps + [name + "/torch"]
    op_objects(name = name + "/compile_export", generated_srcs = generated, srcs = srcs, deps = deps, **compiling)
    shared_library(name = "lib{}_export.so".format(name), srcs = [name + "/compile_export"], deps = deps, linkopts = [], **common)
