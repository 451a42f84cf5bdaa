"""Generates, compiles and links an out-of-tree or lazy backend."""

load("//rules/buck/private:attributes.bzl", "check_common", "for_inner_targets", "named_files")
load("//rules/buck/private:compilation.bzl", "compile_generated", "compile_handwritten", "shared_library", "shared_library_import", "with_torch")
load("//rules/private/backend:plan.bzl", "lazy_flags", "plan_backend")
load(":sources.bzl", "generate_backend")

def torch_backend_library(
        *,
        name,
        yaml,
        backend,
        overlays = [],
        dispatch_keys = [],
        shards = 1,
        include_prefix = "",
        skip_unknown = False,
        srcs = [],
        check_kernels = True,
        hdrs = [],
        deps = [],
        copts = [],
        linkopts = [],
        **kwargs):
    # buildifier: disable=function-docstring-args
    """As under Bazel."""
    check_common("torch_backend_library", kwargs)
    plan = plan_backend(
        name = name,
        backend = backend,
        dispatch_keys = dispatch_keys,
        shards = shards,
        include_prefix = include_prefix,
        skip_unknown = skip_unknown,
        check_kernels = check_kernels,
    )
    inputs = {"hdrs": hdrs, "overlays": overlays, "srcs": srcs, "yaml": yaml}
    files = generate_backend(name = name, plan = plan, common = kwargs, **inputs)
    _library(name, plan, files, srcs, hdrs, deps, copts, linkopts, kwargs)

def torch_lazy_library(
        *,
        name,
        yaml,
        backend,
        overlays = [],
        dispatch_keys = [],
        shards = 1,
        include_prefix = "",
        skip_unknown = False,
        srcs = [],
        check_kernels = True,
        hdrs = [],
        deps = [],
        copts = [],
        linkopts = [],
        subclasses = None,
        shape_inference = None,
        backend_name = "TorchScript",
        gen_ts_lowerings = False,
        node_base = "Node",
        node_base_hdr = "",
        options = {},
        **kwargs):
    # buildifier: disable=function-docstring-args
    """As under Bazel."""
    check_common("torch_lazy_library", kwargs)
    plan = plan_backend(
        name = name,
        backend = backend,
        dispatch_keys = dispatch_keys,
        shards = shards,
        include_prefix = include_prefix,
        skip_unknown = skip_unknown,
        check_kernels = check_kernels,
        lazy = lazy_flags(
            backend_name = backend_name,
            gen_ts_lowerings = gen_ts_lowerings,
            node_base = node_base,
            node_base_hdr = node_base_hdr,
            options = options,
        ),
    )
    inputs = {"hdrs": hdrs, "overlays": overlays, "srcs": srcs, "yaml": yaml}
    files = generate_backend(name = name, plan = plan, subclasses = subclasses, shape_inference = shape_inference, common = kwargs, **inputs)
    _library(name, plan, files, srcs, hdrs, deps, copts, linkopts, kwargs)

def _library(name, plan, files, srcs, hdrs, deps, copts, linkopts, common):
    headers = {plan.include_prefix + file: files[file] for file in plan.headers} | named_files("hdrs", hdrs)
    library = struct(copts = copts, files = files, headers = headers, name = name, nvcc_opts = [], private = for_inner_targets(common))
    compiles = compile_generated(library, plan.sources) + compile_handwritten(library, "srcs", srcs)
    shared = shared_library(name, compiles, with_torch(name, deps, library.private), linkopts, common)
    shared_library_import(name, library, shared, common)
