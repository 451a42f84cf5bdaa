"""Compiles one source of ATen or of its autograd against just the generated headers that it reads.

These rules give an object file and no `CcInfo`, so one shard's header set reaches no other compile.
"""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":compilers.bzl", "CC_ATTRS", "CC_TOOLCHAIN_TYPE", "compile_cc", "with_headers_of")
load(":nvcc.bzl", "NVCC_ATTRS", "compile_cuda")

_HEADER_SETS = attr.label_list(doc = "Targets of `header_sets`. Each is an include root, searched before any of `deps`.")
_DEPS = attr.label_list(providers = [CcInfo], doc = "Libraries whose headers the source includes.")

_COMPILE_ATTRS = CC_ATTRS | {
    "copts": attr.string_list(doc = "The compiler's options, one word each."),
    "deps": _DEPS,
    "header_sets": _HEADER_SETS,
    "local_defines": attr.string_list(doc = "Macros to define."),
    "src": attr.label(allow_single_file = True, mandatory = True, doc = "The source file."),
}

def _compilation_context(ctx):
    own = cc_common.create_compilation_context(
        headers = depset(ctx.files.header_sets),
        includes = depset([directory.path for directory in ctx.files.header_sets]),
    )
    return with_headers_of(own, ctx.attr.deps)

def _generated_headers_impl(ctx):
    return [
        DefaultInfo(files = depset(ctx.files.header_sets)),
        CcInfo(compilation_context = _compilation_context(ctx)),
    ]

generated_headers = rule(
    implementation = _generated_headers_impl,
    attrs = {"deps": _DEPS, "header_sets": _HEADER_SETS},
    provides = [CcInfo],
    doc = "Offers header sets, and the headers of `deps`, to C++ rules.",
)

def _compile(ctx, compile):
    objects = compile(ctx, name = ctx.label.name, src = ctx.file.src, context = _compilation_context(ctx), copts = ctx.attr.copts)
    return [DefaultInfo(files = depset(objects))]

def _cc_object_impl(ctx):
    return _compile(ctx, compile_cc)

cc_object = rule(
    implementation = _cc_object_impl,
    attrs = _COMPILE_ATTRS,
    fragments = ["cpp"],
    toolchains = [CC_TOOLCHAIN_TYPE],
    doc = "Compiles a C++ file to an object, for the `srcs` of a `cc_library`.",
)

def _cuda_object_impl(ctx):
    return _compile(ctx, compile_cuda)

cuda_object = rule(
    implementation = _cuda_object_impl,
    attrs = _COMPILE_ATTRS | NVCC_ATTRS,
    fragments = ["cpp"],
    toolchains = [CC_TOOLCHAIN_TYPE],
    doc = "Compiles a CUDA file to an object, for the `srcs` of a `cc_library`.",
)
