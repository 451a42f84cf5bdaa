"""Generates the declarations and registrations of an out-of-tree backend, and the nodes and kernels of a lazy one."""

load("//rules/private:attributes.bzl", "as_list", "read_attributes")
load("//rules/private:checks.bzl", "check_header", "is_compiled")
load("//rules/private:generation.bzl", "backend_genrule", "files_and_variable")
load("//rules/private:paths.bzl", "path_in_package")
load(":attributes.bzl", "TORCH_BACKEND_SOURCES", "TORCH_LAZY_SOURCES")
load(":plan.bzl", "input_flags", "plan_backend")

_WHEEL_SHAPES = Label("//third_party/torch:shape_inference")

def torch_backend_sources(*, name, **kwargs):
    """Generates the files of `torch_backend_library`, for you to compile.

    ```starlark
    load("@rules_torchgen//rules:generate.bzl", "torch_backend_sources")

    torch_backend_sources(name = "my_device", yaml = "my_device.yaml", backend = "PrivateUse1")
    ```

    ### Files

    `:my_device` is all of these files, and each is a target too.

    | File | What it holds |
    |---|---|
    | `my_device/include/<include_prefix>/<backend>NativeFunctions.h` | The kernels' declarations. |
    | `my_device/src/Register<Key>.cpp` | One key's registrations. The keys are `backend`, its autograd key, and `dispatch_keys`. |

    With several shards, the sources are `Register<Key>_0.cpp` and so on. If a key has no kernels, its source file holds
    only a comment.
    """
    _backend_sources(read_attributes(TORCH_BACKEND_SOURCES, name, kwargs), is_lazy = False)

def torch_lazy_sources(*, name, **kwargs):
    """Generates the files of `torch_lazy_library`, for you to compile.

    ```starlark
    load("@rules_torchgen//rules:generate.bzl", "torch_lazy_sources")

    torch_lazy_sources(name = "my_lazy", yaml = "my_lazy.yaml", backend = "Lazy")
    ```

    It gives the files of [`torch_backend_sources`](#torch_backend_sources), the headers `LazyIr.h` and `LazyNonNativeIr.h`,
    and the source `<backend>NativeFunctions.cpp`, which is sharded like the other sources.
    """
    _backend_sources(read_attributes(TORCH_LAZY_SOURCES, name, kwargs), is_lazy = True)

def _backend_sources(attrs, *, is_lazy):
    name = attrs.name
    plan = plan_backend(attrs, is_lazy = is_lazy)
    generate_backend(name, attrs, plan)
    native.filegroup(name = name, srcs = plan.paths.values(), **attrs.common)

def generate_backend(name, attrs, plan, hdrs = None):
    """Declares the step that writes every file of the plan.

    Args:
      name: The macro's `name`, with which the targets' names begin.
      attrs: The macro's attributes.
      plan: The result of `plan_backend`.
      hdrs: The macro's `hdrs`, if it has that attribute.
    """
    lazy_inputs = {}
    if plan.is_lazy:
        lazy_inputs = {
            "shape_inference": attrs.shape_inference,
            "subclasses": attrs.subclasses,
            "wheel_shape_inference": _WHEEL_SHAPES,
        }
    _backend_inputs(
        name = name + "/inputs",
        yaml = attrs.yaml,
        overlays = as_list(attrs.overlays),
        srcs = attrs.srcs,
        hdrs = hdrs,
        check_kernels = plan.check_kernels,
        generated_headers = [plan.include_prefix + file for file in plan.headers],
        **(lazy_inputs | attrs.private)
    )
    backend_genrule(
        name = name + "/generate",
        step = plan.step,
        inputs = name + "/inputs",
        arguments = plan.arguments,
        outs = plan.paths.values(),
        **attrs.common
    )

def _backend_inputs_impl(ctx):
    for file in ctx.files.hdrs:
        check_header(path_in_package(ctx.label, file), ctx.attr.generated_headers, "the backend")
    for file in ctx.files.srcs:
        is_compiled("srcs", file.basename, has_cuda_srcs = False)

    kernel_files = []
    if ctx.files.srcs and ctx.attr.check_kernels:
        # A kernel may be defined in a header.
        kernel_files = ctx.files.srcs + ctx.files.hdrs

    shape_files = ctx.files.shape_inference + ctx.files.wheel_shape_inference
    words = input_flags(
        yaml = ctx.file.yaml.path,
        overlays = [file.path for file in ctx.files.overlays],
        impl_paths = [file.path for file in kernel_files],
        subclasses = ctx.file.subclasses.path if ctx.file.subclasses else None,
        shape_files = [file.path for file in shape_files],
        shape_inference_hdr = path_in_package(ctx.label, ctx.file.shape_inference) if ctx.file.shape_inference else None,
    )
    words.append("--aten=" + ctx.file._operators.dirname.removesuffix("/native"))
    yaml_files = [ctx.file._operators, ctx.file._tags, ctx.file.yaml] + ctx.files.overlays
    return files_and_variable(yaml_files + ctx.files.subclasses + kernel_files + shape_files, "INPUTS", words)

_backend_inputs = rule(
    implementation = _backend_inputs_impl,
    attrs = {
        "check_kernels": attr.bool(doc = "Whether to look for every kernel in `srcs` and `hdrs`."),
        "generated_headers": attr.string_list(doc = "The names that `hdrs` must leave free."),
        "hdrs": attr.label_list(allow_files = True, doc = "The macro's `hdrs`."),
        "overlays": attr.label_list(allow_files = True, doc = "The macro's `overlays`."),
        "shape_inference": attr.label(allow_single_file = True, doc = "The macro's `shape_inference`."),
        "srcs": attr.label_list(allow_files = True, doc = "The macro's `srcs`."),
        "subclasses": attr.label(allow_single_file = [".py"], doc = "The macro's `subclasses`."),
        "wheel_shape_inference": attr.label(allow_single_file = True, doc = "PyTorch's shape functions, for a lazy backend."),
        "yaml": attr.label(allow_single_file = True, mandatory = True, doc = "The macro's `yaml`."),
        "_operators": attr.label(default = "//third_party/torch:native_functions", allow_single_file = True),
        "_tags": attr.label(default = "//third_party/torch:tags_yaml", allow_single_file = True),
    },
    doc = "Gives the generator its input files, and the flags for them as `$(INPUTS)`. List it in `toolchains`.",
)
