"""Declares the actions of nvcc, for rules with `CC_ATTRS`, `NVCC_ATTRS` and a `local_defines` attribute."""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load(":compilers.bzl", "cc_toolchain", "configure_features")
load(":cuda_architectures.bzl", "gencode_options", "names_an_architecture")
load(":flags.bzl", "NVCC_OPTS", "OPTIMIZED")
load(":nvcc_paths.bzl", "run_nvcc")
load(":shell.bzl", "quote")

_CudaArchsInfo = provider(doc = "Holds the setting //rules/cuda:archs.", fields = {"options": "Its options for nvcc."})

def _cuda_archs_flag_impl(ctx):
    return [_CudaArchsInfo(options = gencode_options("--@rules_torchgen//rules/cuda:archs", ctx.build_setting_value))]

cuda_archs_flag = rule(
    implementation = _cuda_archs_flag_impl,
    build_setting = config.string(flag = True),
    doc = "A build setting with a list of GPU architectures.",
)

NVCC_ATTRS = {
    "_archs": attr.label(default = "//rules/cuda:archs"),
    "_compiler_files": attr.label(default = "@torchgen_cuda//:compiler_files", cfg = "exec"),
    "_default_architectures": attr.label(default = "//third_party/cuda:default_architectures", allow_single_file = True),
    "_nvcc": attr.label(default = "@torchgen_cuda//:nvcc", allow_single_file = True, cfg = "exec"),
}

_COMPILE_ACTION = "c++-compile"

# These features need files that only Bazel's own compiles have.
_UNSUPPORTED_FEATURES = ["fdo_optimize", "layering_check", "module_maps", "thin_lto", "use_module_maps"]

def compile_cuda(ctx, *, name, src, context, copts):
    """Compiles a CUDA file.

    Args:
      ctx: The rule's context.
      name: The object's name, without its extension.
      src: The file.
      context: Its compilation context.
      copts: The options for nvcc.

    Returns:
      The object, in a list.
    """

    # Bazel links a `.o` into anything. With a toolchain that knows nothing of PIC, it would leave out a `.pic.o`.
    output = ctx.actions.declare_file(name + ".o")
    host = _host_compiler(ctx)
    inputs = [src] + ctx.files._compiler_files + ctx.files._compiler_version

    args = ctx.actions.args()
    args.add("-ccbin", host.path)
    args.add_all(host.options + ["-fPIC"], map_each = _for_host_compiler)
    args.add_all(NVCC_OPTS)
    if ctx.var["COMPILATION_MODE"] == "opt":
        args.add_all(OPTIMIZED)
    if not names_an_architecture(copts):
        chosen = ctx.attr._archs[_CudaArchsInfo].options
        if chosen:
            args.add_all(chosen)
        else:
            args.add("--options-file", ctx.file._default_architectures)
            inputs.append(ctx.file._default_architectures)
    args.add_all(depset(ctx.attr.local_defines, transitive = [context.defines]), format_each = "-D%s")
    args.add_all(copts)
    run_nvcc(
        ctx.actions,
        nvcc = ctx.file._nvcc,
        options = args,
        context = context,
        src = src,
        output = output,
        inputs = depset(inputs, transitive = [context.headers, cc_toolchain(ctx).all_files]),
        env = host.environment,
        use_default_shell_env = True,
        mnemonic = "CudaCompile",
        progress_message = "Compiling %{label} with nvcc",
    )
    return [output]

def _host_compiler(ctx):
    """Returns the C++ compiler's `path`, and the `options` and the `environment` with which Bazel would run it."""
    features = configure_features(ctx, unsupported = _UNSUPPORTED_FEATURES)
    variables = cc_common.create_compile_variables(
        cc_toolchain = cc_toolchain(ctx),
        feature_configuration = features,
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts,
    )
    action = {"action_name": _COMPILE_ACTION, "feature_configuration": features}
    options = cc_common.get_memory_inefficient_command_line(variables = variables, **action)
    return struct(
        environment = cc_common.get_environment_variables(variables = variables, **action),
        options = [option for option in options if _suits_nvcc(option)],
        path = cc_common.get_tool_for_action(**action),
    )

def _suits_nvcc(option):
    """Returns whether nvcc's host compiler can have this option of the toolchain."""

    # nvcc passes on its own standard and level of optimisation. Link-time optimisation would merge its data of two files.
    if option == "-c" or option.startswith(("-std=", "-O", "-flto")):
        return False

    # The C++ that nvcc writes is full of warnings. `-Wa,` and `-Wp,` are options for the assembler and the preprocessor.
    asks_for_warnings = option.startswith(("-W", "-pedantic")) and not option.startswith(("-Wno-", "-Wa,", "-Wp,"))
    return not asks_for_warnings

def _for_host_compiler(option):
    """Returns nvcc's option that passes this one on. nvcc splits it at commas, and then gives it to a shell."""
    escaped = quote(option)
    for character in ["\\", ",", '"']:
        escaped = escaped.replace(character, "\\" + character)
    return "-Xcompiler=" + escaped
