"""Generates an operator library's sources, headers and Python module."""

load("//rules/private:attributes.bzl", "as_list", "read_attributes")
load("//rules/private:checks.bzl", "check_header")
load("//rules/private:generation.bzl", "directory_genrule", "files_and_variable", "source_genrule")
load("//rules/private:paths.bzl", "path_in_package")
load(":attributes.bzl", "TORCH_OP_SOURCES")
load(":plan.bzl", "plan_op_library")

def torch_op_sources(*, name, **kwargs):
    """Generates the files of `torch_op_library`, for you to compile.

    ```starlark
    load("@rules_torchgen//rules:generate.bzl", "torch_op_sources")

    torch_op_sources(name = "myops", namespace = "myops", ops = ["rmsnorm.yaml"])
    ```

    ### Files

    `:myops` is all of these files, and each is a target too.

    | File | How to compile it |
    |---|---|
    | `myops/include/rmsnorm.h`, `rmsnorm_native.h` | |
    | `myops/src/rmsnorm_ops.cpp`, `rmsnorm_adapters.cpp`, `rmsnorm_autograd.cpp` | as C++20 |
    | `myops/src/rmsnorm_ufunc.cpp` | once for each instruction set, like PyTorch's own CPU kernels, and with [the options of ufuncs](#compiling) |
    | `myops/src/rmsnorm_cuda.cpp` | with the CUDA headers |
    | `myops/src/rmsnorm_ufunc_cuda.cu` | with nvcc and `${UFUNC_NVCC_OPTS}` |
    | `myops.py`, `myops.pyi`, or with `module` [the files that it names](#a-module-inside-a-package) | |

    The sources include the headers of `@rules_torchgen//rules/support:headers`. With several shards, the sources are
    `rmsnorm_0_ops.cpp` and so on, and each shard has a header such as `rmsnorm_0.h`. If no operator needs a source, that
    file holds only a comment.

    With `stable_abi`, the sources are these:

    | File | How to compile it |
    |---|---|
    | `rmsnorm_stable.cpp` | with `TORCH_TARGET_VERSION`, into `libmyops.so` |
    | `rmsnorm_cuda.cpp` | with `TORCH_TARGET_VERSION`, `USE_CUDA` and the CUDA headers, into `libmyops_cuda.so` |
    | `rmsnorm_ops.cpp`, `rmsnorm_autograd.cpp` | once for each torch that gets glue, into a `libmyops_glue*.so` |
    """
    _op_sources(read_attributes(TORCH_OP_SOURCES, name, kwargs))

def _op_sources(attrs):
    name = attrs.name
    plan = plan_op_library(attrs, native.package_name())
    generate_ops(name, attrs, plan)
    native.filegroup(name = name, srcs = plan.paths.values(), **attrs.common)

def generate_ops(name, attrs, plan, optional_libraries = None):
    """Declares the steps that write every file of the plan.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      plan: The result of `plan_op_library`.
      optional_libraries: The only CUDA half and glue that the module may load. By default it loads whichever it finds.
    """
    _op_inputs(
        name = name + "/inputs",
        ops = attrs.ops,
        stems = plan.stems,
        derivatives = as_list(attrs.derivatives),
        hdrs = attrs.hdrs,
        generated_headers = plan.headers,
        lists_libraries = optional_libraries != None,
        optional_libraries = optional_libraries,
        **attrs.private
    )
    slices = {file: "{}/slices/{}.json".format(name, file) for file in plan.paths}
    directory_genrule(
        name = name + "/plan",
        step = "plan-library $(INPUTS)",
        variables = [name + "/inputs"],
        arguments = plan.arguments,
        outs = slices.values(),
        message = "Planning the shards",
        **attrs.private
    )
    for batch, files in plan.batches.items():
        outs = {slices[file]: plan.paths[file] for file in files}
        source_genrule(name = "{}/generate/{}".format(name, batch), outs = outs, **attrs.common)

def _op_inputs_impl(ctx):
    words = ["--tags", ctx.file._tags.path]
    for stem, target in zip(ctx.attr.stems, ctx.attr.ops):
        files = target.files.to_list()
        if len(files) != 1:
            fail("each label of `ops` must be one file, but {} has {}".format(target.label, len(files)))
        words += ["--ops", stem, files[0].path]
    for file in ctx.files.derivatives:
        words += ["--derivatives", file.path]
    for file in ctx.files.hdrs:
        spelling = path_in_package(ctx.label, file)
        check_header(spelling, ctx.attr.generated_headers, "a file of `ops`")
        words += ["--header", spelling, file.path]
    if ctx.attr.lists_libraries:
        words += ["--optional-libraries"] + [path.rpartition("/")[2] for path in ctx.attr.optional_libraries]
    return files_and_variable([ctx.file._tags] + ctx.files.ops + ctx.files.derivatives + ctx.files.hdrs, "INPUTS", words)

_op_inputs = rule(
    implementation = _op_inputs_impl,
    attrs = {
        "derivatives": attr.label_list(allow_files = True, doc = "The macro's `derivatives`."),
        "generated_headers": attr.string_list(doc = "The names that `hdrs` must leave free."),
        "hdrs": attr.label_list(allow_files = True, doc = "The macro's `hdrs`."),
        "lists_libraries": attr.bool(doc = "Whether the module may load only `optional_libraries`."),
        "ops": attr.label_list(allow_files = True, doc = "The macro's `ops`."),
        "optional_libraries": attr.string_list(doc = "The paths of the CUDA half and the glue."),
        "stems": attr.string_list(doc = "For each file of `ops`, the start of its outputs' names."),
        "_tags": attr.label(default = "//third_party/torch:tags_yaml", allow_single_file = True),
    },
    doc = "Gives the plan step its input files, and the flags for them as `$(INPUTS)`. List it in `toolchains`.",
)
