"""Generates ATen's dispatch code, and compiles it into a library for each dispatch key."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("//rules/private:attributes.bzl", "check_common_attributes", "for_inner_targets")
load("//rules/private:cpu_capabilities.bzl", "CAPABILITY_DEFINES", "cpu_kernel_objects")
load("//rules/private:flags.bzl", "STANDARD")
load("//rules/private/aten_autograd:sources.bzl", "generate_autograd", "on_request")
load(":compilation.bzl", "cc_object", "cuda_object", "generated_headers")
load(":plan.bzl", "plan_aten")
load(":sources.bzl", "generate_aten")
load(":targets.bzl", "check_ufunc_deps", "needs_cuda", "sibling_libraries")

_CUDA_HEADERS = Label("//third_party/cuda:headers")
_WHEEL_HEADERS = Label("//third_party/torch:handwritten_headers")

def aten_library(
        *,
        name,
        native_functions = None,
        tags_yaml = None,
        templates = None,
        native_aot_ops = None,
        dispatch_keys = None,
        shards = {},
        ufuncs = ["add"],
        selection = None,
        force_schema_registration = False,
        skip_dispatcher_op_registration = False,
        static_dispatch_backends = [],
        derivatives = None,
        autograd_templates = None,
        autograd_shards = {},
        ufunc_deps = [],
        torch_headers = None,
        deps = [],
        copts = [],
        nvcc_opts = [],
        **kwargs):
    """Generates ATen's dispatch code, and compiles it into a library for each dispatch key.

    The libraries are `:<name>_<Key>`, `:<name>_functionalization`, `:<name>_schema`, `:<name>_operators`,
    `:<name>_backend_select` and `:<name>_composite_kernels`; `:<name>` depends on them all. `:<name>_headers` is the
    public headers. `:<name>_autograd` is apart from these, and is built only on request.

    Args:
      name: The target's name, and the directory of the outputs.
      native_functions: As for `aten_sources`.
      tags_yaml: As for `aten_sources`.
      templates: As for `aten_sources`.
      native_aot_ops: As for `aten_sources`.
      dispatch_keys: As for `aten_sources`.
      shards: As for `aten_sources`.
      ufuncs: As for `aten_sources`.
      selection: As for `aten_sources`.
      force_schema_registration: As for `aten_sources`.
      skip_dispatcher_op_registration: As for `aten_sources`.
      static_dispatch_backends: As for `aten_sources`.
      derivatives: As for `aten_sources`.
      autograd_templates: As for `aten_sources`.
      autograd_shards: As for `aten_sources`.
      ufunc_deps: Libraries that offer each ufunc's `<ATen/native/ufunc/NAME.h>`. Only the ufuncs' kernels see them.
      torch_headers: A library of PyTorch's hand-written headers. By default the torch wheel's.
      deps: Further libraries, for every compile and link.
      copts: Options for the C++ compiler, one word each.
      nvcc_opts: Options for nvcc, one word each, such as the GPU architectures.
      **kwargs: Common attributes, such as `visibility`, `tags` and `testonly`.
    """
    check_common_attributes("aten_library", kwargs)
    plan = plan_aten(
        dispatch_keys = dispatch_keys,
        shards = shards,
        ufuncs = ufuncs,
        static_dispatch_backends = static_dispatch_backends,
    )
    check_ufunc_deps(plan, ufuncs, ufunc_deps)
    files = generate_aten(
        name = name,
        plan = plan,
        native_functions = native_functions,
        tags_yaml = tags_yaml,
        templates = templates,
        native_aot_ops = native_aot_ops,
        common = kwargs,
        selection = selection,
        force_schema_registration = force_schema_registration,
        skip_dispatcher_op_registration = skip_dispatcher_op_registration,
    )

    # One target for what all compiles share, which also lets `torch_headers` be a select().
    private = for_inner_targets(kwargs)
    native.alias(name = name + "/torch_headers", actual = torch_headers or _WHEEL_HEADERS, **private)
    base = name + "/deps"
    cc_library(name = base, deps = [name + "/torch_headers"] + deps, **private)

    headers = name + "_headers"
    generated_headers(name = headers, header_sets = [files.header_sets[each] for each in plan.public_headers], deps = [base], **kwargs)

    objects = {}
    for source in plan.sources:
        objects[source.library] = objects.get(source.library, []) + _compile(
            source,
            name = "{}/compile/{}".format(name, source.slice),
            src = files.sources[source.slice],
            header_sets = [files.header_sets[each] for each in source.header_sets],
            deps = [base] + ([_CUDA_HEADERS] if needs_cuda(source.library) else []) + (ufunc_deps if source.kind.endswith("kernel") else []),
            copts = STANDARD + (nvcc_opts if source.kind == "cuda_kernel" else copts),
            **private
        )
    for library, srcs in objects.items():
        cc_library(
            name = "{}_{}".format(name, library),
            srcs = srcs,
            deps = [headers, base] + ["{}_{}".format(name, each) for each in sibling_libraries(library)],
            # Nothing refers to a registration, so the linker would drop it.
            alwayslink = True,
            linkstatic = True,
            **kwargs
        )
    cc_library(name = name, deps = ["{}_{}".format(name, library) for library in objects], **kwargs)

    autograd = generate_autograd(
        name = name + "/autograd",
        aten = files,
        derivatives = derivatives,
        templates = autograd_templates,
        shards = autograd_shards,
        common = kwargs,
    )
    _autograd_library(name + "_autograd", autograd, headers, STANDARD + copts, on_request(kwargs))

def _autograd_library(name, files, aten_headers, copts, common):
    """Each compile gets all of ATen's headers, which PyTorch's formula helpers include, and just its own of autograd's."""
    private = for_inner_targets(common)
    headers = {each: "{}/headers/{}".format(name, each) for each in files.headers}
    for each, library in headers.items():
        cc_library(name = library, hdrs = [files.headers[each]], strip_include_prefix = files.roots[each], **private)
    objects = {each: "{}/compile/{}".format(name, each) for each in files.sources}
    for each, target in objects.items():
        cc_object(
            name = target,
            src = files.sources[each],
            deps = [headers[header] for header in files.plan.sources[each]] + [aten_headers],
            local_defines = ["AT_PER_OPERATOR_HEADERS"],
            copts = copts,
            **private
        )
    deps = headers.values() + [aten_headers]
    cc_library(name = name, srcs = objects.values(), deps = deps, alwayslink = True, linkstatic = True, **common)

def _compile(source, **attributes):
    """Declares the compiles of one source, and returns their labels."""
    defines = ["AT_PER_OPERATOR_HEADERS"]
    if source.kind != "dispatch":
        defines += CAPABILITY_DEFINES
    if source.kind == "cpu_kernel":
        objects = cpu_kernel_objects(cc_object, local_defines = defines, **attributes)
        return objects.baseline + objects.vectorized
    compile_rule = cuda_object if source.kind == "cuda_kernel" else cc_object
    compile_rule(local_defines = defines, **attributes)
    return [attributes["name"]]
