"""Generates and compiles an ExecuTorch kernel library."""

load("//rules/buck/private:attributes.bzl", "check_common", "for_inner_targets", "named_files")
load("//rules/buck/private:compilation.bzl", "compile_generated", "compile_handwritten", "shared_library", "with_torch")
load("//rules/buck/private:settings.bzl", "executorch", "torch")
load("//rules/private/executorch:plan.bzl", "ATEN_MODE_DEFINE", "SECTION_COPTS", "SECTION_LINKOPTS", "export_sources", "plan_executorch")
load(":sources.bzl", "generate_executorch")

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
    # buildifier: disable=function-docstring-args
    """As under Bazel."""
    check_common("executorch_kernel_library", kwargs)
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
    files = generate_executorch(name, plan, selection, kwargs)
    private = for_inner_targets(kwargs)
    generated_headers, hdrs = {file: files[file] for file in plan.headers}, named_files("hdrs", hdrs)
    library = struct(copts = SECTION_COPTS + copts, files = files, headers = generated_headers | hdrs, name = name, private = private)

    runtime = runtime or executorch("aten_mode_headers" if aten_mode else "runtime")
    native.cxx_library(
        name = name + "/runtime",
        exported_deps = [runtime] + ([torch("headers"), torch("libraries")] if aten_mode else []),
        exported_preprocessor_flags = ["-D" + ATEN_MODE_DEFINE] if aten_mode else [],
        **private
    )

    # The linker takes from the kernels only what the registrations call, and those whole.
    native.cxx_library(
        name = name + "/kernels",
        srcs = compile_handwritten(library, "srcs", srcs),
        exported_deps = deps + [":%s/runtime" % name],
        preferred_linkage = "static",
        **private
    )
    native.cxx_library(
        name = name + "/registrations",
        srcs = compile_generated(library, plan.registrations),
        exported_deps = [":%s/kernels" % name],
        exported_linker_flags = SECTION_LINKOPTS + linkopts,
        link_whole = True,
        preferred_linkage = "static",
        **private
    )

    # The headers are exported apart from the compiles, each of which has only those that it includes.
    in_package = {name + "/" + file: label for file, label in generated_headers.items()} | hdrs
    headers = generated_headers | {(package_name() + "/" + path).removeprefix("/"): label for path, label in in_package.items()}
    native.cxx_library(name = name, exported_deps = [":%s/registrations" % name], exported_headers = headers, header_namespace = "", **kwargs)

    generated = export_sources(custom_ops_yaml = custom_ops_yaml, export_srcs = export_srcs, export_deps = export_deps)
    if generated:
        compiles = compile_generated(library, generated) + compile_handwritten(library, "export_srcs", export_srcs)
        shared_library(name + "_export", compiles, with_torch(name, export_deps, private), [], kwargs)
