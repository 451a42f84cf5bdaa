"""Generates ATen's dispatch code, and compiles it into a library for each dispatch key."""

load("//rules/buck/private:attributes.bzl", "read_attributes")
load("//rules/buck/private:cpu_capabilities.bzl", "capability_flags", "for_each_capability")
load("//rules/buck/private:settings.bzl", "cuda", "torch")
load("//rules/buck/private/aten_autograd:library.bzl", "autograd_library")
load("//rules/private:flags.bzl", "NVCC_OPTS", "STANDARD")
load("//rules/private/aten:attributes.bzl", "ATEN_LIBRARY")
load("//rules/private/aten:plan.bzl", "check_ufunc_deps", "has_ufuncs", "needs_cuda", "plan_aten", "sibling_libraries")
load(":sources.bzl", "generate_aten")

_FLAGS = STANDARD + ["-DAT_PER_OPERATOR_HEADERS"]

def aten_library(*, name, **kwargs):
    """Builds ATen's dispatch code. The libraries of the CUDA keys are declared only if .buckconfig sets `cuda`."""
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
    autograd_library(name, attrs, files, _FLAGS + public_includes + attrs.copts, shared_deps)

def _library(attrs, library, sources, files, shared_deps):
    """Declares the library of one dispatch key, or of one other group of sources."""
    deps = shared_deps
    if needs_cuda(library):
        deps = deps + [cuda()]
    if has_ufuncs(sources):
        deps = deps + attrs.ufunc_deps

    # The sources have a target of their own. In the public library, every public header would be an input of each compile.
    objects = "%s/compile/%s" % (attrs.name, library)
    native.cxx_library(
        name = objects,
        srcs = _compiles(attrs, sources, files),
        deps = deps,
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

def _compiles(attrs, sources, files):
    """Returns the entries of `srcs`. Each source has its own flags, and so only its own header sets as inputs."""
    compiled_once = []
    cpu_kernels = []
    for source in sources:
        flags = _FLAGS + _include_flags(files, source.header_sets)
        if source.kind != "dispatch":
            flags = flags + capability_flags()

        file = files.sources[source.slice]
        if source.kind == "cpu_kernel":
            cpu_kernels.append((file, flags + attrs.copts))
        elif source.kind == "cuda_kernel":
            compiled_once.append((file, flags + NVCC_OPTS + attrs.nvcc_opts))
        else:
            compiled_once.append((file, flags + attrs.copts))
    return compiled_once + for_each_capability(cpu_kernels)

def _include_flags(files, slices):
    return ["-I$(location %s)" % files.header_sets[slice] for slice in slices]
