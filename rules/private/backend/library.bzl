"""Generates, compiles and links an out-of-tree or lazy backend."""

load("//rules/private:attributes.bzl", "read_attributes")
load("//rules/private:compilation.bzl", "op_objects")
load("//rules/private:linking.bzl", "shared_library", "shared_library_import", "with_torch")
load("//rules/private/platforms:conditions.bzl", "only_on_supported_platforms")
load(":attributes.bzl", "TORCH_BACKEND_LIBRARY", "TORCH_LAZY_LIBRARY")
load(":plan.bzl", "plan_backend")
load(":sources.bzl", "generate_backend")

def torch_backend_library(*, name, **kwargs):
    """Builds an out-of-tree backend into a C++ library and a shared library.

    ```starlark
    load("@rules_torchgen//rules:defs.bzl", "torch_backend_library")

    torch_backend_library(
        name = "my_device",
        yaml = "my_device.yaml",
        backend = "PrivateUse1",
        srcs = ["kernels.cpp"],
    )
    ```

    [Out-of-tree backends](backends.md) describes the YAML and the C++. If `backend` or `dispatch_keys` disagrees with the
    YAML, the error names the attribute to change.

    ### Targets

    | Target | What it is |
    |---|---|
    | `:my_device` | A C++ library with the headers and the registrations. |
    | `:libmy_device.so` | The file for `torch.ops.load_library`. |

    A backend is [compiled](#compiling) and [linked](#linking) like an operator library, so a program that depends on it
    always has its registrations, exactly once. The generated files include ATen's header for each operator, and not
    `<ATen/ATen.h>`.
    """
    _backend_library(read_attributes(TORCH_BACKEND_LIBRARY, name, only_on_supported_platforms(kwargs)), is_lazy = False)

def torch_lazy_library(*, name, **kwargs):
    """Builds a lazy backend into a C++ library and a shared library.

    ```starlark
    load("@rules_torchgen//rules:defs.bzl", "torch_lazy_library")

    torch_lazy_library(
        name = "my_lazy",
        yaml = "my_lazy.yaml",
        backend = "Lazy",
        backend_name = "Mine",
        gen_ts_lowerings = True,
        node_base = "TsNode",
        srcs = ["backend.cpp"],
    )
    ```

    [Lazy backends](lazy.md) describes the YAML and the C++. The macro has the targets and the attributes of
    [`torch_backend_library`](#torch_backend_library), and adds the attributes from `subclasses` on.
    """
    _backend_library(read_attributes(TORCH_LAZY_LIBRARY, name, only_on_supported_platforms(kwargs)), is_lazy = True)

def _backend_library(attrs, *, is_lazy):
    name = attrs.name
    plan = plan_backend(attrs, is_lazy = is_lazy, check_kernels = attrs.check_kernels)
    generate_backend(name, attrs, plan, attrs.hdrs)

    deps = with_torch(name, attrs, attrs.deps)
    headers = {
        "generated_hdrs": [plan.paths[file] for file in plan.headers],
        "hdrs": attrs.hdrs,
        "hdrs_by_package_path": True,
        "include_prefix": plan.include_prefix,
    }
    op_objects(
        name = name + "/compile",
        generated_srcs = [plan.paths[file] for file in plan.sources],
        srcs = attrs.srcs,
        deps = deps,
        copts = attrs.copts,
        **(headers | attrs.private)
    )
    library = "lib{}.so".format(name)
    shared_library(name = library, srcs = [name + "/compile"], deps = deps, linkopts = attrs.linkopts, **attrs.common)
    shared_library_import(name = name, libraries = [library], deps = deps, **(headers | attrs.common))
