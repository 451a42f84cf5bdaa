"""Generates the declarations and registrations of an out-of-tree backend, and the nodes and kernels of a lazy one."""

load("//rules/private:attributes.bzl", "check_common_attributes", "for_inner_targets")
load("//rules/private:generation.bzl", "backend_genrule")
load("//rules/private:paths.bzl", "in_package", "path_in_repository")
load("//rules/private:shell.bzl", "make_variable")
load("//rules/private/library:plan.bzl", "as_list", "check_header", "is_compiled")
load(":plan.bzl", "input_flags", "lazy_flags", "plan_backend")

_WHEEL_SHAPES = Label("//third_party/torch:shape_inference")

def torch_backend_sources(
        *,
        name,
        yaml,
        backend,
        overlays = [],
        dispatch_keys = [],
        shards = 1,
        include_prefix = "",
        skip_unknown = False,
        srcs = [],
        **kwargs):
    """Generates an out-of-tree backend's declarations and registrations, without compiling them.

    `:<name>` is every file. One of them is `:<name>/src/<file>` or `:<name>/include/<include_prefix>/<file>`.

    Args:
      name: The target's name, and the directory of the outputs.
      yaml: The backend's file, or an overlay.
      backend: Its dispatch key.
      overlays: Files in the dialect of `native_functions.yaml` with more of its kernels.
      dispatch_keys: The keys that overlays use, besides `backend` and its autograd key.
      shards: Into how many parts to split each source.
      include_prefix: The path by which the generated headers are included.
      skip_unknown: Whether to warn of operators that this torch lacks, and leave them out.
      srcs: C++ files. If there are any, a kernel that none defines is a fault at its entry.
      **kwargs: Common attributes, such as `visibility`, `tags` and `testonly`.
    """
    check_common_attributes("torch_backend_sources", kwargs)
    plan = plan_backend(
        name = name,
        backend = backend,
        dispatch_keys = dispatch_keys,
        shards = shards,
        include_prefix = include_prefix,
        skip_unknown = skip_unknown,
    )
    generate_backend(name = name, plan = plan, yaml = yaml, overlays = overlays, srcs = srcs, common = kwargs)
    native.filegroup(name = name, srcs = plan.paths.values(), **kwargs)

def torch_lazy_sources(
        *,
        name,
        yaml,
        backend,
        overlays = [],
        dispatch_keys = [],
        shards = 1,
        include_prefix = "",
        skip_unknown = False,
        srcs = [],
        subclasses = None,
        shape_inference = None,
        backend_name = "TorchScript",
        gen_ts_lowerings = False,
        node_base = "Node",
        node_base_hdr = "",
        options = {},
        **kwargs):
    """Generates a lazy backend's nodes, kernels and registrations, without compiling them.

    The targets are those of `torch_backend_sources`.

    Args:
      name: As for `torch_backend_sources`.
      yaml: As for `torch_backend_sources`.
      backend: As for `torch_backend_sources`.
      overlays: As for `torch_backend_sources`.
      dispatch_keys: As for `torch_backend_sources`.
      shards: As for `torch_backend_sources`.
      include_prefix: As for `torch_backend_sources`.
      skip_unknown: As for `torch_backend_sources`.
      srcs: As for `torch_backend_sources`.
      subclasses: A Python file with subclasses of the generators.
      shape_inference: A header that declares shape functions, and includes PyTorch's if it needs them.
      backend_name: Part of the name of the function that registers the kernels.
      gen_ts_lowerings: Whether the nodes lower to TorchScript.
      node_base: The nodes' parent class.
      node_base_hdr: Its header, as it is included.
      options: The other flags of `torchgen-lib lazy`, by their names with underscores.
      **kwargs: Common attributes, such as `visibility`, `tags` and `testonly`.
    """
    check_common_attributes("torch_lazy_sources", kwargs)
    plan = plan_backend(
        name = name,
        backend = backend,
        dispatch_keys = dispatch_keys,
        shards = shards,
        include_prefix = include_prefix,
        skip_unknown = skip_unknown,
        lazy = lazy_flags(
            backend_name = backend_name,
            gen_ts_lowerings = gen_ts_lowerings,
            node_base = node_base,
            node_base_hdr = node_base_hdr,
            options = options,
        ),
    )
    inputs = {"overlays": overlays, "shape_inference": shape_inference, "srcs": srcs, "subclasses": subclasses, "yaml": yaml}
    generate_backend(name = name, plan = plan, common = kwargs, **inputs)
    native.filegroup(name = name, srcs = plan.paths.values(), **kwargs)

def generate_backend(*, name, plan, overlays, common, **inputs):
    """Declares the generation of everything in `plan`.

    Args:
      name: The prefix of the targets.
      plan: From `plan_backend`.
      overlays: As for `torch_backend_sources`.
      common: The common attributes. Only the named files get its `visibility`.
      **inputs: The other attributes of `_backend_inputs`.
    """
    _backend_inputs(
        name = name + "/inputs",
        check_kernels = plan.check_kernels,
        wheel_shape_inference = _WHEEL_SHAPES if plan.is_lazy else None,
        generated_headers = [plan.include_prefix + file for file in plan.headers],
        overlays = as_list(overlays),
        **(inputs | for_inner_targets(common))
    )
    backend_genrule(
        name = name + "/generate",
        step = plan.step,
        inputs = name + "/inputs",
        arguments = plan.arguments,
        outs = plan.paths.values(),
        **common
    )

def _spelling(ctx, file):
    return path_in_repository(file).removeprefix(in_package(ctx.label, ""))

def _backend_inputs_impl(ctx):
    for file in ctx.files.hdrs:
        check_header(_spelling(ctx, file), ctx.attr.generated_headers, "the backend")
    for file in ctx.files.srcs:
        is_compiled("srcs", file.basename, has_cuda_srcs = False)
    shapes = ctx.files.shape_inference + ctx.files.wheel_shape_inference

    # A kernel may be defined in a header.
    checked = ctx.files.srcs + ctx.files.hdrs if ctx.files.srcs and ctx.attr.check_kernels else []
    words = input_flags(
        yaml = ctx.file.yaml.path,
        overlays = [file.path for file in ctx.files.overlays],
        impl_paths = [file.path for file in checked],
        subclasses = ctx.file.subclasses and ctx.file.subclasses.path,
        shape_files = [file.path for file in shapes],
        shape_inference_hdr = ctx.file.shape_inference and _spelling(ctx, shapes[0]),
    )
    words.append("--aten=" + ctx.file._operators.dirname.removesuffix("/native"))
    files = [ctx.file._operators, ctx.file._tags, ctx.file.yaml] + ctx.files.overlays + ctx.files.subclasses + checked
    return [
        DefaultInfo(files = depset(files + shapes)),
        platform_common.TemplateVariableInfo({"INPUTS": make_variable(words)}),
    ]

_backend_inputs = rule(
    implementation = _backend_inputs_impl,
    attrs = {
        "check_kernels": attr.bool(doc = "As for `torch_backend_library`."),
        "wheel_shape_inference": attr.label(allow_single_file = True, doc = "For a lazy backend, the wheel's."),
        "generated_headers": attr.string_list(doc = "The names that `hdrs` must leave free."),
        "hdrs": attr.label_list(allow_files = True, doc = "As for `torch_backend_library`."),
        "overlays": attr.label_list(allow_files = True, doc = "As for `torch_backend_sources`."),
        "shape_inference": attr.label(allow_single_file = True, doc = "As for `torch_lazy_sources`."),
        "srcs": attr.label_list(allow_files = True, doc = "As for `torch_backend_sources`."),
        "subclasses": attr.label(allow_single_file = [".py"], doc = "As for `torch_lazy_sources`."),
        "yaml": attr.label(allow_single_file = True, mandatory = True, doc = "As for `torch_backend_sources`."),
        "_operators": attr.label(default = "//third_party/torch:native_functions", allow_single_file = True),
        "_tags": attr.label(default = "//third_party/torch:tags_yaml", allow_single_file = True),
    },
    doc = "In a genrule's `toolchains`, brings what the generator reads, and its flags for that as `$(INPUTS)`.",
)
