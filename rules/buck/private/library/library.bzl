"""Generates, compiles and links a user's own operators."""

load("//rules/buck/private:attributes.bzl", "check_common", "for_inner_targets", "named_files")
load("//rules/buck/private:compilation.bzl", "compile_generated", "compile_handwritten", "shared_library", "shared_library_import", "with_torch")
load("//rules/buck/private:cpu_capabilities.bzl", "for_each_capability")
load("//rules/buck/private:settings.bzl", "cuda", "torch")
load("//rules/private:flags.bzl", "UFUNC_COPTS")
load("//rules/private/library:plan.bzl", "plan_op_library")
load(":sources.bzl", "generate_ops")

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
    # buildifier: disable=function-docstring-args
    """As under Bazel. Without CUDA, the CUDA half has no targets."""
    check_common("torch_op_library", kwargs)
    plan = plan_op_library(name = name, namespace = namespace, ops = ops, shards = shards)
    files = generate_ops(name = name, plan = plan, ops = ops, derivatives = derivatives, hdrs = hdrs, common = kwargs)
    headers = {file: files[file] for file in plan.headers} | named_files("hdrs", hdrs)
    library = struct(copts = copts, files = files, headers = headers, name = name, nvcc_opts = nvcc_opts, plan = plan, private = for_inner_targets(kwargs))

    deps = with_torch(name, deps, library.private)
    compiles = _generated(library, "cpu") + compile_handwritten(library, "srcs", srcs)
    compiles += for_each_capability([(file, flags + UFUNC_COPTS) for file, flags in _generated(library, "cpu_kernel")])
    shared = [shared_library(name, compiles, deps, linkopts, kwargs)]
    shared_library_import(name, library, shared[0], kwargs)

    if cuda():
        compiles = _generated(library, "cuda") + compile_handwritten(library, "cuda_srcs", cuda_srcs)
        cuda_deps = [":" + shared[0], torch("cuda_libraries")] + cuda() + cuda_deps
        shared.append(shared_library(name + "_cuda", compiles, cuda_deps, linkopts, kwargs))
        native.cxx_library(name = name + "_cuda", exported_deps = [":" + name, ":" + shared[1]], **kwargs)

    native.python_library(
        name = name + "_py",
        srcs = {name + ".py": files[name + ".py"]},
        base_module = "",
        resources = {file: ":%s[shared]" % file for file in shared},
        type_stubs = {name + ".pyi": files[name + ".pyi"]},
        deps = deps,
        **kwargs
    )

def _generated(library, kind):
    return compile_generated(library, [source.file for source in library.plan.sources if source.kind == kind])
