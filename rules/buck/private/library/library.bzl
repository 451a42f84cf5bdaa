"""Generates, compiles and links a user's own operators."""

load("//rules/buck/private:attributes.bzl", "named_files", "read_attributes")
load("//rules/buck/private:compilation.bzl", "compile_context", "compile_cpu_kernels", "compile_generated", "compile_handwritten")
load("//rules/buck/private:cpu_capabilities.bzl", "cpu_kernel_objects")
load("//rules/buck/private:linking.bzl", "shared_library", "shared_library_import", "with_torch")
load("//rules/buck/private:settings.bzl", "CELL", "cuda", "torch", "torch_package")
load("//rules/buck/private/platforms:conditions.bzl", "only_on_supported_platforms")
load("//rules/private/library:attributes.bzl", "TORCH_OP_LIBRARY")
load("//rules/private/library:plan.bzl", "plan_op_library", "sources_of_kind")
load("//rules/private/library:stable_abi.bzl", "plan_glue", "stable_defines")
load(":sources.bzl", "generate_ops")

def torch_op_library(*, name, **kwargs):
    """Builds your own operators. The CUDA targets are declared only if .buckconfig sets `cuda`."""
    _op_library(read_attributes(TORCH_OP_LIBRARY, name, only_on_supported_platforms(kwargs)))

def _op_library(attrs):
    name = attrs.name
    plan = plan_op_library(attrs)
    files = generate_ops(name, attrs, plan)
    headers = {file: files[file] for file in plan.headers} | named_files("hdrs", attrs.hdrs)
    deps = with_torch(name, attrs, attrs.deps)

    cpu_context = _context(attrs, files, headers, stable_defines(attrs, on_cuda = False))
    cpu_library = _cpu_library(attrs, plan, cpu_context, deps)
    libraries = [cpu_library]
    if cuda():
        cuda_context = _context(attrs, files, headers, stable_defines(attrs, on_cuda = True))
        libraries.append(_cuda_library(attrs, plan, cuda_context, cpu_library))
    libraries += _glue_libraries(attrs, plan, _context(attrs, files, headers, []))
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

def _context(attrs, files, headers, defines):
    flags = ["-D" + define for define in defines]
    return compile_context(attrs, files = files, headers = headers, copts = flags + attrs.copts, nvcc_opts = flags + attrs.nvcc_opts)

def _cpu_library(attrs, plan, context, deps):
    """Declares `:NAME` and `:libNAME.so`, and returns the shared library's name."""
    name = attrs.name
    generated = compile_generated(context, sources_of_kind(plan, "cpu"))
    handwritten = compile_handwritten(context, "srcs", attrs.srcs, needs_declarations = False)
    loops = compile_cpu_kernels(context, sources_of_kind(plan, "cpu_kernel"))
    ufuncs = cpu_kernel_objects(name = name + "/compile/ufuncs", srcs = loops, deps = deps, private = attrs.private)

    # The user's objects come first, so that their custom classes and kernels are registered before ours.
    library = plan.module.library
    shared_library(
        name = library,
        srcs = handwritten + generated + ufuncs.srcs,
        deps = deps,
        linkopts = ufuncs.linker_flags + attrs.linkopts,
        **attrs.common
    )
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

def _glue_libraries(attrs, plan, context):
    """Declares the glue of a library with `stable_abi`, and returns the shared libraries' names."""
    glues = plan_glue(attrs, plan.module, own_torch = torch_package())
    if not glues:
        return []
    srcs = compile_handwritten(context, "glue_srcs", attrs.glue_srcs, needs_declarations = False)
    srcs += compile_generated(context, sources_of_kind(plan, "glue"))
    for glue in glues:
        # Its own torch comes first, so that its headers hide those of another torch which `deps` may bring.
        its_torch = [glue.torch + ":headers", glue.torch + ":libraries", CELL + ":support_headers"]
        shared_library(name = glue.library, srcs = srcs, deps = its_torch + attrs.deps, linkopts = attrs.linkopts, **attrs.common)
        if glue.is_for_own_torch:
            native.cxx_library(name = attrs.name + "_glue", exported_deps = [":" + attrs.name, ":" + glue.library], **attrs.common)
    return [glue.library for glue in glues]
