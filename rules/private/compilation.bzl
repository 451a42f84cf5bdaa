"""Compiles an operator library's sources, each against just those of the library's headers that it includes.

Every declared header is part of a compile's cache key. So a step before each compile follows the source's includes,
and copies what they reach into a directory. Where that directory comes out the same, the compile is not repeated.
"""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private/generator:tool.bzl", "GeneratorInfo")
load("//rules/private/library:plan.bzl", "is_compiled")
load(":compilers.bzl", "CC_ATTRS", "CC_TOOLCHAIN_TYPE", "NVCC_ATTRS", "compile_cc", "compile_cuda", "with_headers_of")
load(":flags.bzl", "HANDWRITTEN_COPTS", "OPTIMIZED", "STANDARD", "UFUNC_NVCC_OPTS")
load(":headers.bzl", "HEADER_ATTRS", "generated_header_path", "package_directories")
load(":paths.bzl", "in_package", "path_in_repository")

def _header_subset(ctx, *, name, path, src, copied, read = [], src_copy = None):
    """Returns a directory, laid out like the repository, with what `src` includes of the generated and `copied` headers."""
    generator = ctx.attr._generator[GeneratorInfo]
    directory = ctx.actions.declare_directory(name + "/include")
    args = ctx.actions.args().add_all(generator.arguments)
    args.add_all(["header-subset", path, src, "--package=" + ctx.label.package])
    for file in ctx.files.generated_hdrs:
        args.add_all(["--copy", generated_header_path(ctx, file), file])
    for flag, files in [("--copy", copied), ("--read", read)]:
        for file in files:
            args.add_all([flag, path_in_repository(file), file])
    args.add_all("-d", [directory], expand_directories = False)
    args.add_all("-o", [src_copy] if src_copy else [])
    ctx.actions.run(
        executable = generator.interpreter,
        arguments = [args],
        inputs = depset([src] + ctx.files.generated_hdrs + copied + read, transitive = [generator.files]),
        outputs = [directory] + ([src_copy] if src_copy else []),
        mnemonic = "TorchgenHeaderSubset",
        progress_message = "Finding the headers of " + src.basename,
    )
    return directory

def _compile(ctx, *, name, src, subset, headers = [], directories = [], copts = [], nvcc_opts = []):
    # Only for includes in quotes, or `math.yaml` would hide <math.h>.
    roots = [subset.path + "/" + ctx.label.package, subset.path]
    own = cc_common.create_compilation_context(
        headers = depset([subset] + headers),
        quote_includes = depset([root.removesuffix("/") for root in roots] + directories + package_directories(ctx)),
    )
    context = with_headers_of(own, ctx.attr.deps)

    # Unoptimised kernels are of no use, and `-c opt` has a level of its own.
    flags = STANDARD + (OPTIMIZED if ctx.var["COMPILATION_MODE"] == "fastbuild" else [])
    if src.extension == "cu":
        return compile_cuda(ctx, name = name + "/object", src = src, context = context, copts = flags + nvcc_opts + ctx.attr.nvcc_opts)
    return compile_cc(ctx, name = name, src = src, context = context, copts = flags + copts + ctx.attr.copts)

def _compile_generated(ctx, src):
    name = ctx.label.name + "/generated/" + src.basename
    copy = ctx.actions.declare_file(name + "/" + src.basename)
    path = in_package(ctx.label, src.basename)
    subset = _header_subset(ctx, name = name, path = path, src = src, copied = ctx.files.hdrs, src_copy = copy)

    # A copied header may include one of `deps` that lies beside the original.
    directories = [file.dirname or "." for file in ctx.files.hdrs]

    # The only generated sources for nvcc are those of ufuncs.
    return _compile(ctx, name = name, src = copy, subset = subset, directories = directories, nvcc_opts = UFUNC_NVCC_OPTS)

def _compile_handwritten(ctx, src, headers):
    path = path_in_repository(src)
    name = ctx.label.name + "/handwritten/" + path.removeprefix(in_package(ctx.label, ""))
    subset = _header_subset(ctx, name = name, path = path, src = src, copied = [], read = headers)
    return _compile(ctx, name = name, src = src, subset = subset, headers = headers, copts = HANDWRITTEN_COPTS)

def _objects(ctx, attribute):
    sources = [file for file in ctx.files.srcs if is_compiled(attribute, file.basename)]
    headers = ctx.files.hdrs + [file for file in ctx.files.srcs if file not in sources]
    objects = [each for src in ctx.files.generated_srcs for each in _compile_generated(ctx, src)]
    objects += [each for src in sources for each in _compile_handwritten(ctx, src, headers)]
    return [DefaultInfo(files = depset(objects))]

_ATTRS = CC_ATTRS | HEADER_ATTRS | {
    "copts": attr.string_list(doc = "The C++ compiler's options, one word each."),
    "deps": attr.label_list(providers = [CcInfo], doc = "Libraries whose headers the sources include."),
    "generated_srcs": attr.label_list(allow_files = True, doc = "Generated sources to compile."),
    "local_defines": attr.string_list(doc = "Macros to define."),
    "srcs": attr.label_list(allow_files = True, doc = "Hand-written sources to compile, and their private headers."),
    "_generator": attr.label(default = "//rules/private/generator:emitter", providers = [GeneratorInfo]),
}

def _op_objects_impl(ctx):
    return _objects(ctx, "srcs")

op_objects = rule(
    implementation = _op_objects_impl,
    attrs = _ATTRS,
    fragments = ["cpp"],
    toolchains = [CC_TOOLCHAIN_TYPE],
    doc = "Compiles C++ files to objects.",
)

def _op_cuda_objects_impl(ctx):
    return _objects(ctx, "cuda_srcs")

op_cuda_objects = rule(
    implementation = _op_cuda_objects_impl,
    attrs = _ATTRS | NVCC_ATTRS | {"nvcc_opts": attr.string_list(doc = "The options of nvcc, one word each.")},
    fragments = ["cpp"],
    toolchains = [CC_TOOLCHAIN_TYPE],
    doc = "Compiles C++ and CUDA files to objects. Without a CUDA toolkit, it is incompatible.",
)
