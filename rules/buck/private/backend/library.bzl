"""Generates, compiles and links an out-of-tree or lazy backend."""

load("//rules/buck/private:attributes.bzl", "named_files", "read_attributes")
load("//rules/buck/private:compilation.bzl", "compile_context", "compile_generated", "compile_handwritten")
load("//rules/buck/private:linking.bzl", "shared_library", "shared_library_import", "with_torch")
load("//rules/buck/private/platforms:conditions.bzl", "only_on_supported_platforms")
load("//rules/private/backend:attributes.bzl", "TORCH_BACKEND_LIBRARY", "TORCH_LAZY_LIBRARY")
load("//rules/private/backend:plan.bzl", "plan_backend")
load(":sources.bzl", "generate_backend")

def torch_backend_library(*, name, **kwargs):
    """Builds an out-of-tree backend into a C++ library and a shared library."""
    _backend_library(read_attributes(TORCH_BACKEND_LIBRARY, name, only_on_supported_platforms(kwargs)), is_lazy = False)

def torch_lazy_library(*, name, **kwargs):
    """Builds a lazy backend into a C++ library and a shared library."""
    _backend_library(read_attributes(TORCH_LAZY_LIBRARY, name, only_on_supported_platforms(kwargs)), is_lazy = True)

def _backend_library(attrs, *, is_lazy):
    name = attrs.name
    plan = plan_backend(attrs, is_lazy = is_lazy, check_kernels = attrs.check_kernels)
    hdrs = named_files("hdrs", attrs.hdrs)
    files = generate_backend(name, attrs, plan, hdrs)
    headers = {plan.include_prefix + file: files[file] for file in plan.headers} | hdrs
    context = compile_context(attrs, files = files, headers = headers, copts = attrs.copts)

    library = "lib%s.so" % name
    shared_library(
        name = library,
        srcs = compile_generated(context, plan.sources) + compile_handwritten(context, "srcs", attrs.srcs),
        deps = with_torch(name, attrs, attrs.deps),
        linkopts = attrs.linkopts,
        **attrs.common
    )
    shared_library_import(name, attrs, library, headers)
