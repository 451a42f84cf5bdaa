"""Generates ATen's dispatch code, and compiles it into a library for each dispatch key."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("//rules/private:attributes.bzl", "read_attributes")
load("//rules/private:cpu_capabilities.bzl", "CAPABILITY_DEFINES", "cpu_kernel_objects")
load("//rules/private:flags.bzl", "STANDARD")
load("//rules/private:instruction_sets.bzl", "ATEN_X86_64_SETS")
load("//rules/private:objects.bzl", "cc_object", "cuda_object", "generated_headers")
load("//rules/private/aten_autograd:library.bzl", "autograd_library")
load("//rules/private/aten_bindings:library.bzl", "bindings_library")
load("//rules/private/aten_bindings:sources.bzl", "generate_bindings")
load("//rules/private/aten_shims:library.bzl", "shim_libraries")
load("//rules/private/platforms:conditions.bzl", "only_on_supported_platforms")
load(":attributes.bzl", "ATEN_LIBRARY")
load(":plan.bzl", "check_ufunc_deps", "needs_cuda", "plan_aten", "sibling_libraries")
load(":sources.bzl", "generate_aten")

_CUDA_HEADERS = Label("//third_party/cuda:headers")
_WHEEL_HEADERS = Label("//third_party/torch:handwritten_headers")

def aten_library(*, name, **kwargs):
    """Builds ATen's dispatch code into a library for each dispatch key.

    ```starlark
    load("@rules_torchgen//rules:defs.bzl", "aten_library")

    aten_library(name = "aten", ufunc_deps = [":ufuncs"])
    ```

    It compiles the files of [`aten_sources`](#aten_sources). [`examples/aten`](../examples/aten/BUILD.bazel) links the
    result into a file that PyTorch can load.

    ### Targets

    | Target | What it holds |
    |---|---|
    | `:aten_<Key>`, such as `:aten_CPU` | That key's wrappers and registrations. `CPU` and `CUDA` have the ufuncs too. |
    | `:aten_functionalization` | The functionalization kernels, and the classes that replay views. |
    | `:aten_schema` | The operators' schemas. |
    | `:aten_operators` | The C++ entry points into the dispatcher, and the list of ATen's operators. |
    | `:aten_backend_select` | The `BackendSelect` kernels. |
    | `:aten_composite_kernels` | The kernels that are generated for view copies and `autogen`. |
    | `:aten_headers` | The public headers, for C++ rules. |
    | `:aten` | All of the above. |
    | `:aten_autograd` | [Autograd and the tracer](autograd.md). It is not part of `:aten`, and is tagged `manual`, since your own operators need not fit the default `derivatives`. |
    | `:aten_bindings` | With `python_bindings`: [the Python bindings](bindings.md), which belong into `libtorch_python.so`. It is not part of `:aten`. |
    | `:aten_shims_CPU`, `:aten_shims_CUDA`, `:aten_shims_aten` | With `aoti_shims`: AOTInductor's C shims for each device in `dispatch_keys`, and those that call the dispatcher. They are not part of `:aten`. |

    The libraries are `alwayslink` and position-independent. They call kernels that they do not define, so link them with
    your own kernels or with `@rules_torchgen//third_party/torch:libraries`.

    On x86-64, a ufunc's CPU kernel is compiled for two instruction sets: the baseline, which PyTorch calls DEFAULT, and
    AVX2. As in PyTorch, a processor with AVX-512 runs the AVX2 kernel.
    Elsewhere it is compiled for the baseline alone, and so does not link against the wheel for Linux on aarch64,
    whose `DispatchStub` expects SVE kernels.
    nvcc compiles only the ufuncs' `.cu` files. Without a CUDA toolkit, `:aten` and the libraries of the `*CUDA` keys are
    incompatible, so `bazel build //...` skips them.

    ### The actions

    These targets are not public. Their names help you to read a profile or an execution log.

    | Target | Mnemonic | Reads | Writes |
    |---|---|---|---|
    | `:aten/plan` | `Genrule` | the YAML files | a slice for each shard, with just what the shard's text depends on |
    | `:aten/generate/<batch>` | `Genrule` | a batch of slices | their sources |
    | `:aten/generate_headers/<batch>` | `TorchgenHeaders` | a batch of slices | their header sets, each a directory |
    | `:aten/compile/<slice>` | `CppCompile`, `CudaCompile` | one source, its header set, and the core header set | an object |
    | `:aten/compile/<slice>.<set>.isolated` | `TorchgenIsolate` | a ufunc's AVX object | a copy whose inline functions have names of their own |
    | `:aten/autograd/generate`, `:aten/bindings/generate`, `:aten/shims/generate` | `Genrule` | the YAML files, and their own inputs | every source, and a slice for the headers of each |
    | `:aten/autograd/generate_headers`, `:aten/bindings/generate_headers`, `:aten/shims/generate_headers` | `TorchgenHeaders` | those slices | their header sets |
    | `:aten_autograd/compile/<source>`, `:aten_bindings/compile/<source>`, `:aten_shims_<Key>/compile/<source>` | `CppCompile` | one source, its header set, and the core header set | an object |

    The steps that generate files also read the templates. They run `python -I -S` on one archive of the generator's
    bytecode, which the action `TorchgenArchive` makes. Only the steps that read the YAML files read third-party
    Python packages.

    `Functions.cpp` is compiled against all public headers except `<op>_native.h`. The ufuncs are compiled against no
    generated header.
    """

    # A torch of the user's own may be for any platform.
    if not kwargs.get("torch_headers"):
        kwargs = only_on_supported_platforms(kwargs)
    _aten_library(read_attributes(ATEN_LIBRARY, name, kwargs))

def _aten_library(attrs):
    name = attrs.name
    plan = plan_aten(attrs)
    check_ufunc_deps(attrs, plan)
    files = generate_aten(name, attrs, plan)

    # One target holds what every compile depends on. The alias lets `torch_headers` be a select().
    native.alias(name = name + "/torch_headers", actual = attrs.torch_headers or _WHEEL_HEADERS, **attrs.private)
    shared_deps = name + "/deps"
    cc_library(name = shared_deps, deps = [name + "/torch_headers"] + attrs.deps, **attrs.private)

    headers = name + "_headers"
    public_sets = [files.header_sets[slice] for slice in plan.public_headers]
    generated_headers(name = headers, header_sets = public_sets, deps = [shared_deps], **attrs.common)

    objects = {source.library: [] for source in plan.sources}
    for source in plan.sources:
        objects[source.library] += _compile(attrs, source, files, shared_deps)
    for library, srcs in objects.items():
        siblings = ["{}_{}".format(name, sibling) for sibling in sibling_libraries(library)]
        cc_library(
            name = "{}_{}".format(name, library),
            srcs = srcs,
            deps = [headers, shared_deps] + siblings,
            # Nothing refers to a registration, so the linker would drop it.
            alwayslink = True,
            linkstatic = True,
            **attrs.common
        )
    cc_library(name = name, deps = ["{}_{}".format(name, library) for library in objects], **attrs.common)
    autograd = autograd_library(name, attrs, files, shared_deps, headers)
    if attrs.python_bindings:
        bindings_library(name, attrs, generate_bindings(name, attrs, files, autograd), shared_deps, headers)
    if attrs.aoti_shims:
        shim_libraries(name, attrs, plan, files, shared_deps)

def _compile(attrs, source, files, shared_deps):
    """Declares the compiles of one source, and returns their targets."""
    deps = [shared_deps]
    if needs_cuda(source.library):
        deps = deps + [_CUDA_HEADERS]
    if source.kind in ["cpu_kernel", "cuda_kernel"]:
        deps = deps + attrs.ufunc_deps

    defines = ["AT_PER_OPERATOR_HEADERS"]
    if source.kind != "dispatch":
        defines = defines + CAPABILITY_DEFINES

    target = "{}/compile/{}".format(attrs.name, source.slice)
    arguments = {
        "deps": deps,
        "header_sets": [files.header_sets[slice] for slice in source.header_sets],
        "local_defines": defines,
        "src": files.sources[source.slice],
    }
    if source.kind == "cpu_kernel":
        return cpu_kernel_objects(
            cc_object,
            name = target,
            private = attrs.private,
            x86_64_sets = ATEN_X86_64_SETS,
            copts = STANDARD + attrs.copts,
            **arguments
        )
    if source.kind == "cuda_kernel":
        cuda_object(name = target, copts = STANDARD + attrs.nvcc_opts, **(arguments | attrs.private))
    else:
        cc_object(name = target, copts = STANDARD + attrs.copts, **(arguments | attrs.private))
    return [target]
