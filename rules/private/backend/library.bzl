"""Generates, compiles and links an out-of-tree or lazy backend."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("//rules/private:attributes.bzl", "check_common_attributes", "for_inner_targets")
load("//rules/private:compilation.bzl", "op_objects")
load("//rules/private:linking.bzl", "TORCH", "shared_library", "shared_library_import")
load(":plan.bzl", "lazy_flags", "plan_backend")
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
    """Generates, compiles and links an out-of-tree backend.

    `:<name>` is the C++ library, and `:lib<name>.so` the file that PyTorch loads.

    Args:
      name: As for `torch_backend_sources`.
      yaml: As for `torch_backend_sources`.
      backend: As for `torch_backend_sources`.
      overlays: As for `torch_backend_sources`.
      dispatch_keys: As for `torch_backend_sources`.
      shards: As for `torch_backend_sources`.
      include_prefix: As for `torch_backend_sources`.
      skip_unknown: As for `torch_backend_sources`.
      srcs: C++ files with the kernels, and headers that only they include.
      check_kernels: Whether a kernel that neither `srcs` nor `hdrs` defines is a fault at its entry.
      hdrs: Headers that every source and every dependent may include, such as those of `extra_headers`.
      deps: C++ libraries.
      copts: Options for the C++ compiler, one word each.
      linkopts: Options for linking the shared library, as in `cc_binary`.
      **kwargs: Common attributes, such as `visibility`, `tags` and `testonly`.
    """
    check_common_attributes("torch_backend_library", kwargs)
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
    generate_backend(name = name, plan = plan, common = kwargs, **inputs)
    _library(name, plan, srcs, hdrs, deps, copts, linkopts, kwargs)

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
    """Generates, compiles and links a lazy backend.

    The targets are those of `torch_backend_library`.

    Args:
      name: As for `torch_backend_sources`.
      yaml: As for `torch_backend_sources`.
      backend: As for `torch_backend_sources`.
      overlays: As for `torch_backend_sources`.
      dispatch_keys: As for `torch_backend_sources`.
      shards: As for `torch_backend_sources`.
      include_prefix: As for `torch_backend_sources`.
      skip_unknown: As for `torch_backend_sources`.
      srcs: As for `torch_backend_library`.
      check_kernels: As for `torch_backend_library`.
      hdrs: As for `torch_backend_library`.
      deps: As for `torch_backend_library`.
      copts: As for `torch_backend_library`.
      linkopts: As for `torch_backend_library`.
      subclasses: As for `torch_lazy_sources`.
      shape_inference: As for `torch_lazy_sources`. It must also be in `hdrs`, or come with `deps`.
      backend_name: As for `torch_lazy_sources`.
      gen_ts_lowerings: As for `torch_lazy_sources`.
      node_base: As for `torch_lazy_sources`.
      node_base_hdr: As for `torch_lazy_sources`.
      options: As for `torch_lazy_sources`.
      **kwargs: Common attributes, such as `visibility`, `tags` and `testonly`.
    """
    check_common_attributes("torch_lazy_library", kwargs)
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
    generate_backend(name = name, plan = plan, subclasses = subclasses, shape_inference = shape_inference, common = kwargs, **inputs)
    _library(name, plan, srcs, hdrs, deps, copts, linkopts, kwargs)

def _library(name, plan, srcs, hdrs, deps, copts, linkopts, common):
    private = for_inner_targets(common)

    # A target of our own, so that `deps` may name the same ones.
    cc_library(name = name + "/torch", deps = TORCH, **private)
    deps = deps + [name + "/torch"]
    headers = {
        "generated_hdrs": [plan.paths[file] for file in plan.headers],
        "hdrs": hdrs,
        "hdrs_by_package_path": True,
        "include_prefix": plan.include_prefix,
    }
    generated = [plan.paths[file] for file in plan.sources]
    op_objects(name = name + "/compile", generated_srcs = generated, srcs = srcs, deps = deps, copts = copts, **(headers | private))
    library = "lib{}.so".format(name)
    shared_library(name = library, srcs = [name + "/compile"], deps = deps, linkopts = linkopts, **common)
    shared_library_import(name = name, libraries = [library], deps = deps, **(headers | common))
