"""Declares the actions of the C++ compiler, for rules with `CC_ATTRS` and a `local_defines` attribute."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")

CC_TOOLCHAIN_TYPE = Label("@bazel_tools//tools/cpp:toolchain_type")

COMPILER_VERSION = Label("//rules/private/compiler:version")

CC_ATTRS = {"_compiler_version": attr.label(default = COMPILER_VERSION)}

def with_headers_of(context, deps):
    """Adds the headers of `deps` to a compilation context, whose own directories are still searched first."""
    return cc_common.merge_compilation_contexts(
        compilation_contexts = [context] + [dep[CcInfo].compilation_context for dep in deps],
    )

def cc_toolchain(ctx):
    """Returns the rule's `CcToolchainInfo`."""
    toolchain = ctx.toolchains[CC_TOOLCHAIN_TYPE]
    return getattr(toolchain, "cc", toolchain)

def configure_features(ctx, unsupported = []):
    """Returns the features of the toolchain that are on for this target."""
    return cc_common.configure_features(
        ctx = ctx,
        cc_toolchain = cc_toolchain(ctx),
        requested_features = ctx.features,
        unsupported_features = ctx.disabled_features + unsupported,
    )

def toolchain_arguments(ctx, unsupported = []):
    """Returns the arguments that most functions of `cc_common` take."""
    features = configure_features(ctx, unsupported)
    return {"actions": ctx.actions, "cc_toolchain": cc_toolchain(ctx), "feature_configuration": features}

def compile_cc(ctx, *, name, src, context, copts):
    """Compiles a C++ file to position-independent code, which links into anything.

    Args:
      ctx: The rule's context.
      name: The name of the folder for the object.
      src: The file.
      context: Its compilation context.
      copts: The compiler's options.

    Returns:
      The object, in a list.
    """

    # With this feature Bazel would expect a file of bitcode, which the compiler then does not write.
    arguments = toolchain_arguments(ctx, unsupported = ["thin_lto"] if "-fno-lto" in copts else [])

    # A toolchain without this feature, such as Apple's, makes only one kind of object.
    has_pic = cc_common.is_enabled(feature_configuration = arguments["feature_configuration"], feature_name = "supports_pic")
    _, outputs = cc_common.compile(
        name = name,
        srcs = [src],
        additional_inputs = ctx.files._compiler_version,
        compilation_contexts = [context],
        local_defines = ctx.attr.local_defines,
        user_compile_flags = copts if has_pic else ["-fPIC"] + copts,
        # `-c opt` would otherwise compile twice.
        disallow_nopic_outputs = has_pic,
        disallow_pic_outputs = not has_pic,
        **arguments
    )
    return outputs.pic_objects if has_pic else outputs.objects
