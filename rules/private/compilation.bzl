"""Compiles the sources of an operator library, a backend or an ExecuTorch kernel library.

Every header that a compile declares is part of its cache key. So a step before each compile follows the source's
includes, and copies just the headers that they reach into a directory. If that directory comes out as before, the
compile is not repeated.
"""

load("@rules_cc//cc/common:cc_common.bzl", "cc_common")
load("@rules_cc//cc/common:cc_info.bzl", "CcInfo")
load("//rules/private/generator:tool.bzl", "GeneratorInfo")
load(":checks.bzl", "is_compiled")
load(":compilers.bzl", "CC_ATTRS", "CC_TOOLCHAIN_TYPE", "compile_cc", "with_headers_of")
load(":flags.bzl", "DROPPABLE_COPTS", "DROPPABLE_NVCC_OPTS", "HANDWRITTEN_COPTS", "OPTIMIZED", "STANDARD", "UFUNC_NVCC_OPTS")
load(":headers.bzl", "HEADER_ATTRS", "generated_header_path", "package_directories")
load(":nvcc.bzl", "NVCC_ATTRS", "compile_cuda")
load(":paths.bzl", "in_package", "path_in_package", "path_in_repository")

def _header_subset(ctx, *, name, path, src, copied = [], read = [], src_copy = None):
    """Declares the step that copies the headers which one source includes.

    Args:
      ctx: The rule's context. Its `generated_hdrs` are copied if the source includes them.
      name: The directory for the step's outputs.
      path: The path in the repository from which the source's includes are resolved.
      src: The source.
      copied: Further headers that are copied if the source includes them.
      read: Headers whose includes are followed, but which are not copied.
      src_copy: A file into which to copy the source.

    Returns:
      The directory with the copies, which is laid out like the repository.
    """
    generator = ctx.attr._generator[GeneratorInfo]
    directory = ctx.actions.declare_directory(name + "/include")
    outputs = [directory]
    args = ctx.actions.args().add_all(generator.arguments)
    args.add_all(["header-subset", path, src, "--package=" + ctx.label.package])
    for file in ctx.files.generated_hdrs:
        args.add_all(["--copy", generated_header_path(ctx, file), file])
    for file in copied:
        args.add_all(["--copy", path_in_repository(file), file])
    for file in read:
        args.add_all(["--read", path_in_repository(file), file])
    args.add_all("-d", [directory], expand_directories = False)
    if src_copy:
        args.add("-o", src_copy)
        outputs.append(src_copy)
    ctx.actions.run(
        executable = generator.interpreter,
        arguments = [args],
        inputs = depset([src] + ctx.files.generated_hdrs + copied + read, transitive = [generator.files]),
        outputs = outputs,
        mnemonic = "TorchgenHeaderSubset",
        progress_message = "Finding the headers of " + src.basename,
    )
    return directory

def _compile(ctx, *, name, src, subset, headers = [], directories = [], copts = [], nvcc_opts = []):
    """Compiles a source against its header subset, and returns the object in a list."""
    package_in_subset = (subset.path + "/" + ctx.label.package).removesuffix("/")
    own = cc_common.create_compilation_context(
        headers = depset([subset] + headers),
        # Only includes in quotes search these. Otherwise the header of a `math.yaml` would hide <math.h>.
        quote_includes = depset([package_in_subset, subset.path] + directories + package_directories(ctx)),
    )
    context = with_headers_of(own, ctx.attr.deps)

    # Unoptimised kernels are of no use, so Bazel's default mode optimises too. `-c opt` has a level of its own.
    flags = STANDARD
    if ctx.var["COMPILATION_MODE"] == "fastbuild":
        flags = STANDARD + OPTIMIZED

    if src.extension == "cu":
        options = flags + DROPPABLE_NVCC_OPTS + nvcc_opts + ctx.attr.nvcc_opts
        return compile_cuda(ctx, name = name + "/object", src = src, context = context, copts = options)
    return compile_cc(ctx, name = name, src = src, context = context, copts = flags + DROPPABLE_COPTS + copts + ctx.attr.copts)

def _compile_generated(ctx, src):
    """Compiles a copy of a generated source, against copies of the generated headers and `hdrs` that it includes."""
    name = ctx.label.name + "/generated/" + src.basename
    copy = ctx.actions.declare_file(name + "/" + src.basename)
    path = in_package(ctx.label, src.basename)
    subset = _header_subset(ctx, name = name, path = path, src = src, copied = ctx.files.hdrs, src_copy = copy)

    # A copied header may include a header of `deps` that lies beside the original.
    directories = [file.dirname or "." for file in ctx.files.hdrs]

    # The only generated sources for nvcc are those of ufuncs.
    return _compile(ctx, name = name, src = copy, subset = subset, directories = directories, nvcc_opts = UFUNC_NVCC_OPTS)

def _compile_handwritten(ctx, src, headers):
    """Compiles a user's source in place, against all of the user's headers and the generated ones that it includes."""
    name = ctx.label.name + "/handwritten/" + path_in_package(ctx.label, src)
    subset = _header_subset(ctx, name = name, path = path_in_repository(src), src = src, read = headers)
    copts = HANDWRITTEN_COPTS if ctx.attr.needs_declarations else []
    return _compile(ctx, name = name, src = src, subset = subset, headers = headers, copts = copts)

def _objects(ctx, attribute):
    """Compiles every source. `attribute` is the macro's name for the rule's `srcs`, and is used in messages."""
    sources = [file for file in ctx.files.srcs if is_compiled(attribute, file.basename)]
    headers = ctx.files.hdrs + [file for file in ctx.files.srcs if file not in sources]

    # The user's objects come first, so that their custom classes and kernels are registered before ours.
    objects = []
    for src in sources:
        objects += _compile_handwritten(ctx, src, headers)
    for src in ctx.files.generated_srcs:
        objects += _compile_generated(ctx, src)
    return [DefaultInfo(files = depset(objects))]

_ATTRS = CC_ATTRS | HEADER_ATTRS | {
    "copts": attr.string_list(doc = "The C++ compiler's options, one word each."),
    "deps": attr.label_list(providers = [CcInfo], doc = "Libraries whose headers the sources include."),
    "generated_srcs": attr.label_list(allow_files = True, doc = "Generated sources to compile."),
    "local_defines": attr.string_list(doc = "Macros to define."),
    "needs_declarations": attr.bool(default = True, doc = "Whether `srcs` must declare a function before they define it."),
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
