"""Generates, compiles and links a user's own operators."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("@rules_python//python:defs.bzl", "py_library")
load("//rules/private:attributes.bzl", "read_attributes")
load("//rules/private:compilation.bzl", "op_cuda_objects", "op_objects")
load("//rules/private:cpu_capabilities.bzl", "cpu_kernel_objects")
load("//rules/private:flags.bzl", "UFUNC_COPTS")
load("//rules/private:generation.bzl", "directory_genrule")
load("//rules/private:linking.bzl", "shared_library", "shared_library_import", "with_torch")
load("//rules/private/platforms:conditions.bzl", "only_on_supported_platforms")
load(":attributes.bzl", "TORCH_OP_LIBRARY")
load(":glue.bzl", "glue_libraries")
load(":plan.bzl", "plan_op_library", "sources_of_kind")
load(":sources.bzl", "generate_ops")
load(":stable_abi.bzl", "stable_defines")

_CUDA_HEADERS = Label("//third_party/cuda:headers")
_CUDA_LIBRARIES = [Label("//third_party/cuda:runtime"), Label("//third_party/torch:cuda_libraries")]
_CUDA_LINKABLE = Label("//third_party/cuda:linkable")
_VERSION_HEADER = Label("//third_party/torch:version_header")

def torch_op_library(*, name, **kwargs):
    """Builds your own operators into a C++ library, a shared library and a Python module.

    ```starlark
    load("@rules_torchgen//rules:defs.bzl", "torch_op_library")

    torch_op_library(
        name = "myops",
        namespace = "myops",
        ops = ["softclip.yaml", "rmsnorm.yaml"],
        derivatives = "derivatives.yaml",
        hdrs = ["softclip_math.h"],
        srcs = ["rmsnorm.cpp"],
        cuda_srcs = ["rmsnorm.cu"],
    )
    ```

    [Operator files](operators.md) and [Derivatives](derivatives.md) describe the YAML and the C++.

    ### Targets

    | Target | What it is |
    |---|---|
    | `:myops_py` | A `py_library` for `import myops`, with `myops.pyi` and the shared libraries beside it. It does not depend on the Python package `torch`. |
    | `:myops` | A C++ library with the headers and the registrations. |
    | `:libmyops.so` | The file that PyTorch loads. |
    | `:myops_cuda` | A C++ library: `:myops` and the CUDA kernels. |
    | `:libmyops_cuda.so` | The CUDA kernels, linked against `libmyops.so`. |
    | `:myops_wheel_files` | The module, its stub and the shared libraries, for the `deps` of a [`py_wheel`](packaging.md#bazel). |
    | `:myops_torch_requirement` | A file with the requirement of torch that those files have, for a `py_wheel`'s `requires_file`. |

    The CUDA targets depend on what the machine has. `//...` skips a target that is incompatible.

    | The machine has | `:myops_cuda` | `:libmyops_cuda.so` |
    |---|---|---|
    | a CUDA toolkit and a CUDA wheel of torch | links | is part of `:myops_py` |
    | a toolkit and a CPU wheel | compiles, and links nothing | is incompatible |
    | no toolkit | is incompatible | is incompatible |

    The tests compile and link the CUDA kernels, but do not run them.

    ### A module inside a package

    With `module = "mypackage._ops"`, `:myops_py` offers `import mypackage._ops`. The shared libraries are named after the
    module, and lie beside it. Add your own `py_library` for the package's other files.

    | If the BUILD file is in | The files are |
    |---|---|
    | the folder `mypackage` | `_ops.py`, `_ops.pyi` and `libmypackage._ops.so` |
    | any other folder | the same, in a folder `mypackage` under it. The library's target is `:mypackage/libmypackage._ops.so`. |

    ### The stable ABI

    With `stable_abi`, the kernels are compiled once, and run on that torch and every later one. Derivatives and batch
    rules need ATen's C++, so they go into a small [glue library](stable-abi.md) for each minor version of torch that you
    name. `:myops_py` and `:myops_wheel_files` hold them all, and the module loads the one that fits.

    ```starlark
    torch_op_library(
        name = "myops",
        namespace = "myops",
        ops = ["rmsnorm.yaml"],
        derivatives = "derivatives.yaml",
        srcs = ["rmsnorm.cpp"],
        stable_abi = "2.11",
        glue_torches = ["@rules_torchgen//third_party/torch", "@torch_2_14//"],
    )
    ```

    The first package is the torch of the build, and [`other_torches`](rules.md#choosing-torch) declares the second.

    | Target | What it is |
    |---|---|
    | `:myops` | The kernels alone, so that a dependent library does not become tied to one torch. |
    | `:myops_glue` | A C++ library: `:myops` and the glue for the torch of the build. C++ code needs it for derivatives, and to call the functions of `rmsnorm.h`. |
    | `:libmyops_glue.so`, `:libmyops_glue_torch_2_14.so` | The glue for the torch of the build, and for `@torch_2_14//`. |

    The glue is compiled against `deps` too, but they are built only once. So those that it uses must not use ATen.

    ### Compiling

    Your sources include a generated header as `"rmsnorm.h"`. Dependents can also write `"my/package/rmsnorm.h"`. Only an
    include in quotes finds it, so the header of a `math.yaml` does not hide `<math.h>`.

    | Files | Options |
    |---|---|
    | all | `-std=c++20 ${DROPPABLE_COPTS}`. In Bazel's default `fastbuild` mode, also `-O2 -DNDEBUG`. |
    | ufuncs, for the CPU | `${UFUNC_COPTS}`, after `copts`. These check integer division, and link no sanitizer. On x86-64, each file is compiled for the baseline instruction set, AVX2 and AVX512. |
    | all, for CUDA | `${NVCC_OPTS}`. nvcc's host compiler is the toolchain's, with its sysroot and options and with `--copt` and `--cxxopt`. Those for warnings, the standard and optimisation are left out. |
    | ufuncs, for CUDA | `${UFUNC_NVCC_OPTS}` |

    A compile's inputs hold only the generated headers that its source includes. So an edit of one YAML file recompiles
    only that file's sources and those that include its headers, locally or against a [cache](caching.md).

    A generated source gets copies of just those `hdrs` that it includes. The copies can include each other by a path from
    the header, from the package or from the workspace. A header that needs an include directory of its own belongs in a
    library of `deps`. `<torch/extension.h>` includes `Python.h`, so for that header add Python's to `deps`:
    `@rules_torchgen//third_party/python:headers` or `@rules_python//python/cc:current_py_cc_headers`. They are not there by
    default, since every compile would then depend on the version of Python. `<torch/all.h>` does without them.

    A C++ target that depends on `:myops` gets torch's headers as system headers. Bazel cannot give it options, so set
    `--cxxopt=-std=c++20` in `.bazelrc`. From torch 2.14, a compile without it stops with that advice.

    ### CUDA architectures

    nvcc compiles for the architectures of the first row that applies. Each one makes the compile longer, so name just your
    own GPU's while you develop.

    | If | The architectures are |
    |---|---|
    | `nvcc_opts` has `-arch`, `-gencode` or their like | those |
    | you set `--@rules_torchgen//rules/cuda:archs` | its list, in the syntax of rules_cuda, `sm_80;compute_90:sm_90,compute_90`, or of `TORCH_CUDA_ARCH_LIST`, `8.0;9.0+PTX` |
    | torch is a CUDA wheel | those that torch was built for |
    | otherwise | nvcc's default, which is one |

    ### Linking

    Building any of the targets reports a missing kernel by name, since the shared libraries are linked with `-z defs`.
    A kernel that is defined with a wrong signature is missing too. The objects of `srcs` are linked before the generated
    ones, so the custom classes that they register are known to the schemas.

    Registering an operator twice aborts the process. So the dependents of `:myops` link against `libmyops.so`, even if
    they name none of its symbols. A dependent operator library does too: when both Python modules are imported, the
    process has one copy. The SONAME holds the whole label, as in `libmy.package.myops.so`, so two packages' libraries of
    the same name can be loaded together. The SONAME of a module inside a package is its file's name.

    - To ship a module without Bazel, build `:myops_wheel_files` and copy those files into one folder. Import the modules
      of its `deps` before it.
    - A C++ program that is built against a CUDA wheel needs NVIDIA's libraries, as `libtorch_cpu.so` does.
      [A hub's torch](rules.md#the-torch-of-your-hub) brings them. Otherwise put them on the library path.
    - `deps` and `cuda_deps` may have a `cuda_library` of rules_cuda. In `deps`, it makes `libmyops.so` need CUDA's runtime.
    - The linker keeps only the first copy of an inline function. So the AVX objects' copies are renamed, and code for the
      baseline never calls one, whatever the order of the objects.
    """
    _op_library(read_attributes(TORCH_OP_LIBRARY, name, only_on_supported_platforms(kwargs)))

def _op_library(attrs):
    name = attrs.name
    plan = plan_op_library(attrs, native.package_name())
    deps = with_torch(name, attrs, attrs.deps)
    cpu_library = _cpu_library(attrs, plan, deps)
    cuda_library = _cuda_library(attrs, plan, deps)
    optional_libraries = glue_libraries(name, attrs, plan) + _if_cuda_links([cuda_library])

    # bazel-bin keeps the libraries of earlier builds, which would give the results of earlier code.
    generate_ops(name, attrs, plan, optional_libraries)

    source = plan.paths[plan.module.source]
    data = [plan.paths[plan.module.stub], cpu_library] + optional_libraries
    py_library(name = name + "_py", srcs = [source], data = data, imports = [plan.module.import_root], **attrs.common)

    # The runfiles of `:NAME_py` would bring torch's own libraries into a wheel.
    native.filegroup(name = name + "_wheel_files", srcs = [source] + data, **attrs.common)
    directory_genrule(
        name = name + "_torch_requirement",
        step = "torch-requirement",
        variables = [],
        arguments = ["--stable-abi", attrs.stable_abi] if attrs.stable_abi else [],
        inputs = {"--version-header": _VERSION_HEADER},
        outs = [name + "/requirements.txt"],
        message = "Writing the requirement of torch",
        **attrs.common
    )

def _cpu_library(attrs, plan, deps):
    """Declares `:NAME` and `:libNAME.so`, and returns the shared library's name."""
    name = attrs.name
    generated_hdrs = _paths(plan, plan.headers)
    op_objects(
        name = name + "/compile/cpu",
        generated_srcs = _paths(plan, sources_of_kind(plan, "cpu")),
        generated_hdrs = generated_hdrs,
        srcs = attrs.srcs,
        needs_declarations = False,
        hdrs = attrs.hdrs,
        deps = deps,
        copts = attrs.copts,
        local_defines = stable_defines(attrs, on_cuda = False),
        **attrs.private
    )
    library = plan.module.folder + plan.module.library
    shared_library(
        name = library,
        srcs = [name + "/compile/cpu"] + _ufuncs(attrs, plan, deps),
        deps = deps,
        linkopts = attrs.linkopts,
        **attrs.common
    )
    shared_library_import(
        name = name,
        libraries = [library],
        generated_hdrs = generated_hdrs,
        hdrs = attrs.hdrs,
        deps = deps,
        **attrs.common
    )
    return library

def _ufuncs(attrs, plan, deps):
    """Compiles the CPU loops, and returns the targets with their objects."""
    name = attrs.name
    sources = sources_of_kind(plan, "cpu_kernel")
    if not sources:  # The stable ABI has no ufuncs.
        return []
    return cpu_kernel_objects(
        op_objects,
        name = name + "/compile/ufuncs",
        generated_srcs = _paths(plan, sources),
        generated_hdrs = _paths(plan, plan.headers),
        hdrs = attrs.hdrs,
        deps = deps,
        copts = attrs.copts + UFUNC_COPTS,
        private = attrs.private,
    )

def _cuda_library(attrs, plan, deps):
    """Declares `:NAME_cuda` and `:libNAME_cuda.so`, and returns the shared library's name."""
    name = attrs.name

    # CUDA comes through targets of our own, so that `cuda_deps` may name it too.
    cc_library(name = name + "/cuda_headers", deps = [_CUDA_HEADERS], **attrs.private)
    cc_library(name = name + "/cuda_libraries", deps = _CUDA_LIBRARIES, **attrs.private)
    cuda_deps = attrs.cuda_deps + [name + "/cuda_headers"]

    op_cuda_objects(
        name = name + "/compile/cuda",
        generated_srcs = _paths(plan, sources_of_kind(plan, "cuda")),
        generated_hdrs = _paths(plan, plan.headers),
        srcs = attrs.cuda_srcs,
        needs_declarations = False,
        hdrs = attrs.hdrs,
        deps = deps + cuda_deps,
        copts = attrs.copts,
        nvcc_opts = attrs.nvcc_opts,
        local_defines = stable_defines(attrs, on_cuda = True),
        **attrs.private
    )
    library = plan.module.folder + plan.module.cuda_library
    shared_library(
        name = library,
        srcs = [name + "/compile/cuda"],
        deps = [name] + cuda_deps + [name + "/cuda_libraries"],
        linkopts = attrs.linkopts,
        **attrs.common
    )
    shared_library_import(
        name = name + "_cuda",
        libraries = _if_cuda_links([library]),
        objects = [name + "/compile/cuda"],
        deps = [name] + cuda_deps + _if_cuda_links([name + "/cuda_libraries"]),
        **attrs.common
    )
    return library

def _paths(plan, files):
    return [plan.paths[file] for file in files]

def _if_cuda_links(labels):
    return select({_CUDA_LINKABLE: labels, "//conditions:default": []})
