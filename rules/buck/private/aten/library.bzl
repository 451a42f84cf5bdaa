"""Generates ATen's dispatch code, and compiles it into a library for each dispatch key."""

load("//rules/buck/private:attributes.bzl", "read_attributes")
load("//rules/buck/private:cpu_capabilities.bzl", "capability_flags", "cpu_kernel_objects")
load("//rules/buck/private:nvcc.bzl", "nvcc_flags")
load("//rules/buck/private:settings.bzl", "cuda", "torch")
load("//rules/buck/private/aten_autograd:library.bzl", "autograd_library")
load("//rules/buck/private/aten_bindings:library.bzl", "bindings_library")
load("//rules/buck/private/aten_bindings:sources.bzl", "generate_bindings")
load("//rules/buck/private/aten_shims:library.bzl", "shim_libraries")
load("//rules/buck/private/platforms:conditions.bzl", "only_on_supported_platforms")
load("//rules/private:flags.bzl", "STANDARD")
load("//rules/private:instruction_sets.bzl", "ATEN_X86_64_SETS")
load("//rules/private/aten:attributes.bzl", "ATEN_LIBRARY")
load("//rules/private/aten:plan.bzl", "check_ufunc_deps", "has_ufuncs", "needs_cuda", "plan_aten", "sibling_libraries")
load(":sources.bzl", "generate_aten")

_FLAGS = STANDARD + ["-DAT_PER_OPERATOR_HEADERS"]

def aten_library(*, name, **kwargs):
    """Builds ATen's dispatch code. The libraries of the CUDA keys are declared only if .buckconfig sets `cuda`."""

    # A torch of the user's own may be for any platform.
    if not kwargs.get("torch_headers"):
        kwargs = only_on_supported_platforms(kwargs)
    _aten_library(read_attributes(ATEN_LIBRARY, name, kwargs))

def _aten_library(attrs):
    name = attrs.name
    plan = plan_aten(attrs)
    check_ufunc_deps(attrs, plan)
    files = generate_aten(name, attrs, plan)

    shared_deps = [attrs.torch_headers or torch("handwritten_headers")] + attrs.deps
    public_includes = _include_flags(files, plan.public_headers)
    native.cxx_library(
        name = name + "_headers",
        exported_preprocessor_flags = public_includes,
        exported_deps = shared_deps,
        **attrs.common
    )

    libraries = {}
    for source in plan.sources:
        if cuda() or not needs_cuda(source.library):
            libraries.setdefault(source.library, []).append(source)
    for library, sources in libraries.items():
        _library(attrs, library, sources, files, shared_deps)
    native.cxx_library(name = name, exported_deps = [":%s_%s" % (name, library) for library in libraries], **attrs.common)
    autograd_library(name, attrs, files, shared_deps)
    if attrs.python_bindings:
        bindings_library(name, attrs, generate_bindings(name, attrs, files), shared_deps)
    if attrs.aoti_shims:
        shim_libraries(name, attrs, plan, files, shared_deps)

def _library(attrs, library, sources, files, shared_deps):
    """Declares the library of one dispatch key, or of one other group of sources."""
    deps = shared_deps
    if needs_cuda(library):
        deps = deps + [cuda()]
    if has_ufuncs(sources):
        deps = deps + attrs.ufunc_deps

    # The sources have a target of their own. In the public library, every public header would be an input of each compile.
    objects = "%s/compile/%s" % (attrs.name, library)
    once = [_compile(attrs, source, files) for source in sources if source.kind != "cpu_kernel"]
    loops = {source.file: _compile(attrs, source, files) for source in sources if source.kind == "cpu_kernel"}
    ufuncs = cpu_kernel_objects(name = objects, srcs = loops, deps = deps, private = attrs.private, x86_64_sets = ATEN_X86_64_SETS)
    native.cxx_library(
        name = objects,
        srcs = once + ufuncs.srcs,
        deps = deps,
        exported_linker_flags = ufuncs.linker_flags,
        link_whole = True,
        preferred_linkage = "static",
        **attrs.private
    )
    siblings = [":%s_%s" % (attrs.name, sibling) for sibling in sibling_libraries(library)]
    native.cxx_library(
        name = "%s_%s" % (attrs.name, library),
        exported_deps = [":" + objects, ":%s_headers" % attrs.name] + siblings,
        **attrs.common
    )

def _compile(attrs, source, files):
    """Returns an entry of `srcs`. Each source has its own flags, and so only its own header sets as inputs."""
    flags = _FLAGS + _include_flags(files, source.header_sets)
    if source.kind != "dispatch":
        flags = flags + capability_flags()
    options = nvcc_flags(attrs.nvcc_opts) if source.kind == "cuda_kernel" else attrs.copts
    return (files.sources[source.slice], flags + options)

def _include_flags(files, slices):
    return ["-I$(location %s)" % files.header_sets[slice] for slice in slices]
