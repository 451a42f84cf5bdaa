"""Generates and compiles an ExecuTorch kernel library."""

load("//rules/buck/private:attributes.bzl", "named_files", "read_attributes")
load("//rules/buck/private:compilation.bzl", "by_path_in_cell", "compile_context", "compile_generated", "compile_handwritten")
load("//rules/buck/private:linking.bzl", "shared_library", "with_torch")
load("//rules/buck/private:settings.bzl", "executorch", "torch")
load("//rules/buck/private/platforms:conditions.bzl", "by_linker", "only_on_supported_platforms")
load("//rules/private/executorch:attributes.bzl", "EXECUTORCH_KERNEL_LIBRARY")
load("//rules/private/executorch:plan.bzl", "ATEN_MODE_DEFINE", "MACOS_SECTION_LINKOPTS", "SECTION_COPTS", "SECTION_LINKOPTS", "export_sources", "plan_executorch")
load(":sources.bzl", "generate_executorch")

def executorch_kernel_library(*, name, **kwargs):
    """Builds ExecuTorch kernels and their registration into a C++ library."""

    # A runtime of the user's may be for any platform, such as a phone.
    if not kwargs.get("runtime"):
        kwargs = only_on_supported_platforms(kwargs)
    _executorch_library(read_attributes(EXECUTORCH_KERNEL_LIBRARY, name, kwargs))

def _executorch_library(attrs):
    name = attrs.name
    plan = plan_executorch(attrs)
    files = generate_executorch(name, attrs, plan)
    generated_headers = {file: files[file] for file in plan.headers}
    hdrs = named_files("hdrs", attrs.hdrs)
    context = compile_context(attrs, files = files, headers = generated_headers | hdrs, copts = SECTION_COPTS + attrs.copts)

    # The linker takes all of the registrations, but only the kernels that they call.
    native.cxx_library(
        name = name + "/kernels",
        srcs = compile_handwritten(context, "srcs", attrs.srcs),
        exported_deps = attrs.deps + [_runtime(attrs)],
        preferred_linkage = "static",
        **attrs.private
    )
    native.cxx_library(
        name = name + "/registrations",
        srcs = compile_generated(context, plan.registrations),
        exported_deps = [":%s/kernels" % name],
        exported_linker_flags = by_linker(elf = SECTION_LINKOPTS, macos = MACOS_SECTION_LINKOPTS) + attrs.linkopts,
        link_whole = True,
        preferred_linkage = "static",
        **attrs.private
    )

    # A target without sources exports the headers, so that each compile has only those that it includes.
    in_package = {name + "/" + file: label for file, label in generated_headers.items()} | hdrs
    native.cxx_library(
        name = name,
        exported_deps = [":%s/registrations" % name],
        exported_headers = generated_headers | by_path_in_cell(in_package),
        header_namespace = "",
        **attrs.common
    )
    _export_library(attrs, context)

def _runtime(attrs):
    """Declares the runtime as a target of our own, so that `deps` may name it too. Returns its label."""
    if attrs.aten_mode:
        flags = ["-D" + ATEN_MODE_DEFINE]
        deps = [attrs.runtime or executorch("aten_mode_headers"), torch("headers"), torch("libraries")]
    else:
        flags = []
        deps = [attrs.runtime or executorch("runtime")]
    native.cxx_library(name = attrs.name + "/runtime", exported_deps = deps, exported_preprocessor_flags = flags, **attrs.private)
    return ":%s/runtime" % attrs.name

def _export_library(attrs, context):
    """Declares `:libNAME_export.so`, if there are custom operators to register with PyTorch."""
    name = attrs.name
    sources = export_sources(attrs)
    if not sources:
        return
    shared_library(
        name = "lib%s_export.so" % name,
        srcs = compile_generated(context, sources) + compile_handwritten(context, "export_srcs", attrs.export_srcs),
        deps = with_torch(name, attrs, attrs.export_deps),
        linkopts = [],
        **only_on_supported_platforms(attrs.common)
    )
