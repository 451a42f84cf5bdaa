"""Generates, compiles and links a user's own operators."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_python//python:defs.bzl", "py_library")
load("//rules/private:attributes.bzl", "check_common_attributes", "for_inner_targets")
load("//rules/private:compilation.bzl", "op_cuda_objects", "op_objects")
load("//rules/private:cpu_capabilities.bzl", "CAPABILITY_DEFINES", "cpu_kernel_objects")
load("//rules/private:flags.bzl", "UFUNC_COPTS")
load("//rules/private:linking.bzl", "TORCH", "shared_library", "shared_library_import")
load(":plan.bzl", "plan_op_library", "sources_of_kind")
load(":sources.bzl", "generate_ops")

_CUDA_HEADERS = Label("//third_party/cuda:headers")
_CUDA_LIBRARIES = [Label("//third_party/cuda:runtime"), Label("//third_party/torch:cuda_libraries")]
_CUDA_LINKABLE = Label("//third_party/cuda:linkable")

def torch_op_library(
        *,
        name,
        namespace,
        ops,
        derivatives = None,
        hdrs = [],
        shards = 1,
        srcs = [],
        cuda_srcs = [],
        deps = [],
        cuda_deps = [],
        copts = [],
        nvcc_opts = [],
        linkopts = [],
        **kwargs):
    """Generates, compiles and links a user's own operators.

    `:<name>` is the C++ library, `:lib<name>.so` the file that PyTorch loads, and `:<name>_py` the Python module
    `<name>`. `:<name>_cuda` and `:lib<name>_cuda.so` add the CUDA kernels.

    Args:
      name: As for `torch_op_sources`.
      namespace: As for `torch_op_sources`.
      ops: As for `torch_op_sources`.
      derivatives: As for `torch_op_sources`.
      hdrs: As for `torch_op_sources`.
      shards: As for `torch_op_sources`.
      srcs: C++ files with the kernels, and headers that only they include.
      cuda_srcs: The same for the CUDA kernels. nvcc compiles the `.cu` files.
      deps: C++ libraries, and other operator libraries.
      cuda_deps: Further libraries for the CUDA half.
      copts: Options for the C++ compiler, one word each.
      nvcc_opts: Options for nvcc, one word each, such as the GPU architectures.
      linkopts: Options for linking the shared libraries, as in `cc_binary`.
      **kwargs: Common attributes, such as `visibility`, `tags` and `testonly`.
    """
    check_common_attributes("torch_op_library", kwargs)
    plan = plan_op_library(name = name, namespace = namespace, ops = ops, shards = shards)
    generate_ops(name = name, plan = plan, ops = ops, derivatives = derivatives, hdrs = hdrs, common = kwargs)

    # Targets of our own, so that `deps` and `cuda_deps` may name the same ones.
    private = for_inner_targets(kwargs)
    cc_library(name = name + "/torch", deps = TORCH, **private)
    cc_library(name = name + "/cuda_headers", deps = [_CUDA_HEADERS], **private)
    cc_library(name = name + "/cuda_libraries", deps = _CUDA_LIBRARIES, **private)
    deps = deps + [name + "/torch"]
    cuda_deps = cuda_deps + [name + "/cuda_headers"]

    headers = {"generated_hdrs": [plan.paths[file] for file in plan.headers], "hdrs": hdrs}
    compiles = headers | private | {"copts": copts, "local_defines": CAPABILITY_DEFINES}
    op_objects(name = name + "/compile/cpu", generated_srcs = sources_of_kind(plan, "cpu"), srcs = srcs, deps = deps, **compiles)
    kernels = cpu_kernel_objects(
        op_objects,
        name = name + "/compile/ufuncs",
        generated_srcs = sources_of_kind(plan, "cpu_kernel"),
        deps = deps,
        **(compiles | {"copts": copts + UFUNC_COPTS})
    )

    # As the last of `deps`, these are linked after all other code.
    cc_library(name = name + "/vectorized", srcs = kernels.vectorized, alwayslink = True, linkstatic = True, **private)
    library = "lib{}.so".format(name)
    shared_library(
        name = library,
        srcs = [name + "/compile/cpu"] + kernels.baseline,
        deps = deps + [name + "/vectorized"],
        linkopts = linkopts,
        **kwargs
    )
    shared_library_import(name = name, libraries = [library], deps = deps, **(headers | kwargs))

    op_cuda_objects(
        name = name + "/compile/cuda",
        generated_srcs = sources_of_kind(plan, "cuda"),
        srcs = cuda_srcs,
        deps = deps + cuda_deps,
        nvcc_opts = nvcc_opts,
        **compiles
    )
    cuda_library = "lib{}_cuda.so".format(name)
    shared_library(
        name = cuda_library,
        srcs = [name + "/compile/cuda"],
        deps = [name] + cuda_deps + [name + "/cuda_libraries"],
        linkopts = linkopts,
        **kwargs
    )
    shared_library_import(
        name = name + "_cuda",
        libraries = _if_cuda_links([cuda_library]),
        objects = [name + "/compile/cuda"],
        deps = [name] + cuda_deps + _if_cuda_links([name + "/cuda_libraries"]),
        **kwargs
    )

    py_library(
        name = name + "_py",
        srcs = [name + ".py"],
        data = [name + ".pyi", library] + _if_cuda_links([cuda_library]),
        imports = ["."],
        **kwargs
    )

def _if_cuda_links(labels):
    return select({_CUDA_LINKABLE: labels, "//conditions:default": []})
