"""Declares the actions of the C++ compiler and of nvcc, for rules with `CC_ATTRS` and a `local_defines` attribute."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load(":flags.bzl", "NVCC_OPTS", "OPTIMIZED")
load(":nvcc_paths.bzl", "run_nvcc")

CC_TOOLCHAIN_TYPE = Label("@bazel_tools//tools/cpp:toolchain_type")

COMPILER_VERSION = Label("//rules/private/compiler:version")

CC_ATTRS = {"_compiler_version": attr.label(default = COMPILER_VERSION)}

NVCC_ATTRS = {
    "_compiler_files": attr.label(default = "@torchgen_cuda//:compiler_files", cfg = "exec"),
    "_nvcc": attr.label(default = "@torchgen_cuda//:nvcc", allow_single_file = True, cfg = "exec"),
}

def with_headers_of(context, deps):
    """Adds the headers of `deps` to a compilation context, whose own directories are still searched first."""
    return cc_common.merge_compilation_contexts(
        compilation_contexts = [context] + [dep[CcInfo].compilation_context for dep in deps],
    )

def cc_toolchain(ctx):
    """Returns the rule's `CcToolchainInfo`."""
    toolchain = ctx.toolchains[CC_TOOLCHAIN_TYPE]
    return getattr(toolchain, "cc", toolchain)

def toolchain_arguments(ctx):
    """Returns the arguments that most functions of `cc_common` take."""
    toolchain = cc_toolchain(ctx)
    features = cc_common.configure_features(
        ctx = ctx,
        cc_toolchain = toolchain,
        requested_features = ctx.features,
        unsupported_features = ctx.disabled_features,
    )
    return {"actions": ctx.actions, "cc_toolchain": toolchain, "feature_configuration": features}

def compile_cc(ctx, *, name, src, context, copts):
    """Compiles a C++ file, and returns the object in a list."""
    _, outputs = cc_common.compile(
        name = name,
        srcs = [src],
        additional_inputs = ctx.files._compiler_version,
        compilation_contexts = [context],
        local_defines = ctx.attr.local_defines,
        user_compile_flags = copts,
        # Position-independent code links into anything, and `-c opt` would otherwise compile twice.
        disallow_nopic_outputs = True,
        **toolchain_arguments(ctx)
    )
    return outputs.pic_objects

def compile_cuda(ctx, *, name, src, context, copts):
    """Compiles a CUDA file.

    Args:
      ctx: The context of a rule with `NVCC_ATTRS`.
      name: The object's name, without its extension.
      src: The file.
      context: Its compilation context.
      copts: The options for nvcc.

    Returns:
      The object, in a list.
    """
    toolchain = cc_toolchain(ctx)
    output = ctx.actions.declare_file(name + ".pic.o")

    args = ctx.actions.args()
    args.add("-ccbin", toolchain.compiler_executable)
    args.add_all(["-Xcompiler", "-fPIC"] + NVCC_OPTS)
    if ctx.var["COMPILATION_MODE"] == "opt":
        args.add_all(OPTIMIZED)
    args.add_all(depset(ctx.attr.local_defines, transitive = [context.defines]), format_each = "-D%s")
    args.add_all(copts)
    tools = ctx.files._compiler_files + ctx.files._compiler_version
    run_nvcc(
        ctx.actions,
        nvcc = ctx.file._nvcc,
        options = args,
        context = context,
        src = src,
        output = output,
        inputs = depset([src] + tools, transitive = [context.headers, toolchain.all_files]),
        use_default_shell_env = True,
        mnemonic = "CudaCompile",
        progress_message = "Compiling %{label} with nvcc",
    )
    return [output]
