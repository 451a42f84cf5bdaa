"""Generates, compiles and links a user's own operators."""

load("//rules/buck/private:attributes.bzl", "named_files", "read_attributes")
load("//rules/buck/private:compilation.bzl", "compile_context", "compile_generated", "compile_handwritten")
load("//rules/buck/private:cpu_capabilities.bzl", "for_each_capability")
load("//rules/buck/private:linking.bzl", "shared_library", "shared_library_import", "with_torch")
load("//rules/buck/private:settings.bzl", "cuda", "torch")
load("//rules/private:flags.bzl", "UFUNC_COPTS")
load("//rules/private/library:attributes.bzl", "TORCH_OP_LIBRARY")
load("//rules/private/library:plan.bzl", "plan_op_library", "sources_of_kind")
load(":sources.bzl", "generate_ops")

def torch_op_library(*, name, **kwargs):
    """Builds your own operators. The CUDA targets are declared only if .buckconfig sets `cuda`."""
    _op_library(read_attributes(TORCH_OP_LIBRARY, name, kwargs))

def _op_library(attrs):
    name = attrs.name
    plan = plan_op_library(attrs)
    files = generate_ops(name, attrs, plan)
    headers = {file: files[file] for file in plan.headers} | named_files("hdrs", attrs.hdrs)
    context = compile_context(attrs, files = files, headers = headers, copts = attrs.copts, nvcc_opts = attrs.nvcc_opts)
    deps = with_torch(name, attrs, attrs.deps)

    cpu_library = _cpu_library(attrs, plan, context, deps)
    libraries = [cpu_library]
    if cuda():
        libraries.append(_cuda_library(attrs, plan, context, cpu_library))
    module = plan.module
    native.python_library(
        name = name + "_py",
        srcs = {module.source: files[module.source]},
        base_module = "",
        resources = {module.folder + library: ":%s[shared]" % library for library in libraries},
        type_stubs = {module.stub: files[module.stub]},
        deps = deps,
        **attrs.common
    )

def _cpu_library(attrs, plan, context, deps):
    """Declares `:NAME` and `:libNAME.so`, and returns the shared library's name."""
    name = attrs.name
    generated = compile_generated(context, sources_of_kind(plan, "cpu"))
    handwritten = compile_handwritten(context, "srcs", attrs.srcs, needs_declarations = False)
    ufuncs = compile_generated(context, sources_of_kind(plan, "cpu_kernel"))
    ufuncs = for_each_capability([(file, flags + UFUNC_COPTS) for file, flags in ufuncs])

    # The user's objects come first, so that their custom classes and kernels are registered before ours.
    library = plan.module.library
    shared_library(name = library, srcs = handwritten + generated + ufuncs, deps = deps, linkopts = attrs.linkopts, **attrs.common)
    shared_library_import(name, attrs, library, context.headers)
    return library

def _cuda_library(attrs, plan, context, cpu_library):
    """Declares `:NAME_cuda` and `:libNAME_cuda.so`, and returns the shared library's name."""
    generated = compile_generated(context, sources_of_kind(plan, "cuda"))
    handwritten = compile_handwritten(context, "cuda_srcs", attrs.cuda_srcs, needs_declarations = False)

    library = plan.module.cuda_library
    shared_library(
        name = library,
        srcs = handwritten + generated,
        deps = [":" + cpu_library, torch("cuda_libraries"), cuda()] + attrs.cuda_deps,
        linkopts = attrs.linkopts,
        **attrs.common
    )
    native.cxx_library(name = attrs.name + "_cuda", exported_deps = [":" + attrs.name, ":" + library], **attrs.common)
    return library
