"""Generates ATen's dispatch code, and compiles it into a library for each dispatch key."""

load("//rules/buck/private:attributes.bzl", "check_common", "for_inner_targets")
load("//rules/buck/private:cpu_capabilities.bzl", "capability_flags", "for_each_capability")
load("//rules/buck/private:settings.bzl", "cuda", "torch")
load("//rules/buck/private/aten_autograd:sources.bzl", "generate_autograd")
load("//rules/private:flags.bzl", "NVCC_OPTS", "STANDARD")
load("//rules/private/aten:plan.bzl", "plan_aten")
load("//rules/private/aten:targets.bzl", "check_ufunc_deps", "needs_cuda", "sibling_libraries")
load(":sources.bzl", "generate_aten")

def aten_library(
        *,
        name,
        native_functions = None,
        tags_yaml = None,
        templates = None,
        native_aot_ops = None,
        dispatch_keys = None,
        shards = {},
        ufuncs = ["add"],
        selection = None,
        force_schema_registration = False,
        skip_dispatcher_op_registration = False,
        static_dispatch_backends = [],
        derivatives = None,
        autograd_templates = None,
        autograd_shards = {},
        ufunc_deps = [],
        torch_headers = None,
        deps = [],
        copts = [],
        nvcc_opts = [],
        **kwargs):
    # buildifier: disable=function-docstring-args
    """As under Bazel. Without CUDA, its keys have no libraries."""
    check_common("aten_library", kwargs)
    plan = plan_aten(
        dispatch_keys = dispatch_keys,
        shards = shards,
        ufuncs = ufuncs,
        static_dispatch_backends = static_dispatch_backends,
    )
    check_ufunc_deps(plan, ufuncs, ufunc_deps)
    files = generate_aten(
        name = name,
        plan = plan,
        native_functions = native_functions,
        tags_yaml = tags_yaml,
        templates = templates,
        native_aot_ops = native_aot_ops,
        common = kwargs,
        selection = selection,
        force_schema_registration = force_schema_registration,
        skip_dispatcher_op_registration = skip_dispatcher_op_registration,
    )
    base = [torch_headers or torch("handwritten_headers")] + deps
    native.cxx_library(
        name = name + "_headers",
        exported_preprocessor_flags = _including(files, plan.public_headers),
        exported_deps = base,
        **kwargs
    )

    libraries = {source.library: None for source in plan.sources if cuda() or not needs_cuda(source.library)}
    for library in libraries:
        sources = [source for source in plan.sources if source.library == library]

        # Apart from the public library, whose headers would otherwise be inputs of every compile.
        objects = "%s/compile/%s" % (name, library)
        native.cxx_library(
            name = objects,
            srcs = _compiles(sources, files, copts, nvcc_opts),
            deps = base + (cuda() if needs_cuda(library) else []) + (ufunc_deps if _has_ufuncs(sources) else []),
            link_whole = True,
            preferred_linkage = "static",
            **for_inner_targets(kwargs)
        )
        others = [":%s_%s" % (name, each) for each in ["headers"] + sibling_libraries(library)]
        native.cxx_library(name = "%s_%s" % (name, library), exported_deps = [":" + objects] + others, **kwargs)
    native.cxx_library(name = name, exported_deps = [":%s_%s" % (name, library) for library in libraries], **kwargs)

    autograd = generate_autograd(
        name = name + "/autograd",
        aten = files,
        derivatives = derivatives,
        templates = autograd_templates,
        shards = autograd_shards,
        common = kwargs,
    )
    flags = STANDARD + ["-DAT_PER_OPERATOR_HEADERS"] + _including(files, plan.public_headers) + copts
    _autograd_library(name, autograd, flags, base, kwargs)

def _autograd_library(name, files, flags, base, common):
    including = {each: "-I$(location %s)" % root for each, root in files.roots.items()}
    objects = name + "_autograd/compile"
    native.cxx_library(
        name = objects,
        srcs = [(files.sources[each], [including[header] for header in read] + flags) for each, read in files.plan.sources.items()],
        deps = base,
        link_whole = True,
        preferred_linkage = "static",
        **for_inner_targets(common)
    )
    native.cxx_library(
        name = name + "_autograd",
        exported_preprocessor_flags = list(including.values()),
        exported_deps = [":" + objects, ":%s_headers" % name],
        **common
    )

def _has_ufuncs(sources):
    return any([source.kind != "dispatch" for source in sources])

def _including(files, header_sets):
    return ["-I$(location %s)" % files.header_sets[each] for each in header_sets]

def _compiles(sources, files, copts, nvcc_opts):
    """Each source has flags of its own, and so only its own header sets as inputs."""
    plain, kernels = [], []
    for source in sources:
        flags = STANDARD + ["-DAT_PER_OPERATOR_HEADERS"] + _including(files, source.header_sets)
        flags = flags + ([] if source.kind == "dispatch" else capability_flags())
        flags = flags + (NVCC_OPTS + nvcc_opts if source.kind == "cuda_kernel" else copts)
        (kernels if source.kind == "cpu_kernel" else plain).append((files.sources[source.slice], flags))
    return plain + for_each_capability(kernels)
