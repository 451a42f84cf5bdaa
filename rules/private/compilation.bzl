"""Compiles one generated source against just the generated headers that it reads.

Each rule gives an object file and no `CcInfo`, so a shard's header set reaches no other compile.
"""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

_CC_TOOLCHAIN_TYPE = Label("@bazel_tools//tools/cpp:toolchain_type")

_HEADER_SETS = attr.label_list(doc = "Targets of `header_sets`. Each is an include root, searched before any of `deps`.")
_DEPS = attr.label_list(providers = [CcInfo], doc = "Libraries whose headers the source includes.")

_COMPILE_ATTRS = {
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
    return cc_common.merge_compilation_contexts(
        compilation_contexts = [own] + [dep[CcInfo].compilation_context for dep in ctx.attr.deps],
    )

def _cc_toolchain(ctx):
    toolchain = ctx.toolchains[_CC_TOOLCHAIN_TYPE]
    return getattr(toolchain, "cc", toolchain)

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

def _cc_object_impl(ctx):
    toolchain = _cc_toolchain(ctx)
    _, outputs = cc_common.compile(
        name = ctx.label.name,
        actions = ctx.actions,
        cc_toolchain = toolchain,
        feature_configuration = cc_common.configure_features(
            ctx = ctx,
            cc_toolchain = toolchain,
            requested_features = ctx.features,
            unsupported_features = ctx.disabled_features,
        ),
        srcs = [ctx.file.src],
        compilation_contexts = [_compilation_context(ctx)],
        local_defines = ctx.attr.local_defines,
        user_compile_flags = ctx.attr.copts,
        # Position-independent code links into anything, and `-c opt` would otherwise compile twice.
        disallow_nopic_outputs = True,
    )
    return [DefaultInfo(files = depset(outputs.pic_objects))]

cc_object = rule(
    implementation = _cc_object_impl,
    attrs = _COMPILE_ATTRS,
    fragments = ["cpp"],
    toolchains = [_CC_TOOLCHAIN_TYPE],
    doc = "Compiles a C++ file to an object, for the `srcs` of a `cc_library`.",
)

def _cuda_object_impl(ctx):
    toolchain = _cc_toolchain(ctx)
    context = _compilation_context(ctx)
    output = ctx.actions.declare_file(ctx.label.name + ".pic.o")

    args = ctx.actions.args()
    args.add("-ccbin", toolchain.compiler_executable)
    args.add_all(["-Xcompiler", "-fPIC", "--expt-relaxed-constexpr", "--extended-lambda"])

    # Otherwise nvcc writes a random seed and the names of its temporary files into the object.
    args.add("--objdir-as-tempdir").add(output, format = "--frandom-seed=%s")
    if ctx.var["COMPILATION_MODE"] == "opt":
        args.add_all(["-O2", "-DNDEBUG"])
    args.add_all(depset(ctx.attr.local_defines, transitive = [context.defines]), format_each = "-D%s")
    args.add_all(depset(transitive = [context.includes, context.quote_includes]), before_each = "-I")
    args.add_all(depset(transitive = [context.system_includes, context.external_includes]), before_each = "-isystem")
    args.add_all(ctx.attr.copts).add("-c", ctx.file.src).add("-o", output)
    ctx.actions.run(
        executable = ctx.file._nvcc,
        arguments = [args],
        inputs = depset([ctx.file.src] + ctx.files._compiler_files, transitive = [context.headers, toolchain.all_files]),
        outputs = [output],
        use_default_shell_env = True,
        mnemonic = "CudaCompile",
        progress_message = "Compiling %{label} with nvcc",
    )
    return [DefaultInfo(files = depset([output]))]

cuda_object = rule(
    implementation = _cuda_object_impl,
    attrs = _COMPILE_ATTRS | {
        "_compiler_files": attr.label(default = "@torchgen_cuda//:compiler_files", cfg = "exec"),
        "_nvcc": attr.label(default = "@torchgen_cuda//:nvcc", allow_single_file = True, cfg = "exec"),
    },
    toolchains = [_CC_TOOLCHAIN_TYPE],
    doc = "Compiles a CUDA file to an object, for the `srcs` of a `cc_library`.",
)
