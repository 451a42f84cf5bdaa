"""Generates and compiles an ExecuTorch kernel library."""

load("@rules_cc//cc:cc_library.bzl", "cc_library")
load("//rules/private:attributes.bzl", "read_attributes")
load("//rules/private:compilation.bzl", "op_objects")
load("//rules/private:linking.bzl", "TORCH", "shared_library", "with_torch")
load("//rules/private/platforms:conditions.bzl", "by_linker", "only_on_supported_platforms")
load(":attributes.bzl", "EXECUTORCH_KERNEL_LIBRARY")
load(":plan.bzl", "ATEN_MODE_DEFINE", "MACOS_SECTION_LINKOPTS", "SECTION_COPTS", "SECTION_LINKOPTS", "export_sources", "plan_executorch")
load(":sources.bzl", "generate_executorch")

_RUNTIME = Label("//third_party/executorch:runtime")
_ATEN_MODE_HEADERS = Label("//third_party/executorch:aten_mode_headers")

def executorch_kernel_library(*, name, **kwargs):
    """Builds ExecuTorch kernels and their registration into a C++ library.

    ```starlark
    load("@rules_torchgen//rules:defs.bzl", "executorch_kernel_library", "torch_op_selection")

    torch_op_selection(name = "model_ops", ops = ["aten::add.out"], srcs = ["traced.yaml"], deps = [":encoder_ops"])

    executorch_kernel_library(
        name = "kernels",
        functions_yaml = "functions.yaml",
        selection = ":model_ops",
        srcs = ["kernels.cpp"],
    )
    ```

    [ExecuTorch](executorch.md) describes the YAML and the C++.

    ### Targets

    | Target | What it is |
    |---|---|
    | `:kernels` | A static C++ library. Its sources and dependents include `"NativeFunctions.h"`. Dependents can also write `"my/package/kernels/NativeFunctions.h"`. |
    | `:libkernels_export.so` | The file for `torch.ops.load_library`, if there is a `custom_ops_yaml`. It has every custom operator, selected or not. |

    ### What is linked

    - The registrations are always linked, even into a program, a test or a shared library that names none of their symbols.
    - A kernel that is not selected is not linked, and need not be defined. That also holds if it shares a file with a
      selected kernel, because `srcs` get `-ffunction-sections` and dependents get `--gc-sections`.
    - A shared library keeps every kernel that it exports. To drop the unselected kernels from one, add
      `-fvisibility=hidden` to `copts`.
    - Two libraries that register the same kernel at start-up [fail to link](executorch.md#one-kernel-in-two-libraries).
    """

    # A runtime of the user's may be for any platform, such as a phone.
    if not kwargs.get("runtime"):
        kwargs = only_on_supported_platforms(kwargs)
    _executorch_library(read_attributes(EXECUTORCH_KERNEL_LIBRARY, name, kwargs))

def _executorch_library(attrs):
    plan = plan_executorch(attrs)
    paths = generate_executorch(attrs.name, attrs, plan)
    _kernel_library(attrs, plan, paths)
    _export_library(attrs, plan, paths)

def _runtime(attrs):
    """Declares the runtime as a target of our own, so that `deps` may name it too. Returns that target."""
    if attrs.aten_mode:
        defines = [ATEN_MODE_DEFINE]
        deps = [attrs.runtime or _ATEN_MODE_HEADERS] + TORCH
    else:
        defines = []
        deps = [attrs.runtime or _RUNTIME]
    cc_library(name = attrs.name + "/runtime", defines = defines, deps = deps, **attrs.private)
    return attrs.name + "/runtime"

def _kernel_library(attrs, plan, paths):
    """Declares `:NAME`, which holds the registrations and depends on the kernels."""
    name = attrs.name
    generated_hdrs = [paths[file] for file in plan.headers]
    deps = attrs.deps + [_runtime(attrs)]
    op_objects(
        name = name + "/compile",
        generated_srcs = [paths[file] for file in plan.registrations],
        generated_hdrs = generated_hdrs,
        hdrs = attrs.hdrs,
        deps = deps,
        copts = attrs.copts,
        **attrs.private
    )
    op_objects(
        name = name + "/compile_kernels",
        generated_hdrs = generated_hdrs,
        srcs = attrs.srcs,
        hdrs = attrs.hdrs,
        deps = deps,
        copts = SECTION_COPTS + attrs.copts,
        **attrs.private
    )

    # `cc_library` refuses a target with no files, and all kernels may come from `deps`. So a header is added.
    native.filegroup(
        name = name + "/kernel_objects",
        srcs = [name + "/compile_kernels", paths["NativeFunctions.h"]],
        **attrs.private
    )

    # The linker takes all of the registrations, but only the kernels that they call. Both libraries are static: a shared
    # library would keep every kernel, and would hide a second registration from the linker.
    cc_library(name = name + "/kernels", srcs = [name + "/kernel_objects"], deps = deps, linkstatic = True, **attrs.private)
    cc_library(
        name = name,
        srcs = [name + "/compile"],
        hdrs = generated_hdrs + attrs.hdrs,
        deps = [name + "/kernels"],
        includes = [name],
        linkopts = by_linker(elf = SECTION_LINKOPTS, macos = MACOS_SECTION_LINKOPTS) + attrs.linkopts,
        alwayslink = True,
        linkstatic = True,
        **attrs.common
    )

def _export_library(attrs, plan, paths):
    """Declares `:libNAME_export.so`, if there are custom operators to register with PyTorch."""
    name = attrs.name
    sources = export_sources(attrs)
    if not sources:
        return
    objects = name + "/compile_export"
    deps = with_torch(name, attrs, attrs.export_deps)
    op_objects(
        name = objects,
        generated_srcs = [paths[file] for file in sources],
        generated_hdrs = [paths[file] for file in plan.headers],
        srcs = attrs.export_srcs,
        hdrs = attrs.hdrs,
        deps = deps,
        copts = attrs.copts,
        **only_on_supported_platforms(attrs.private)
    )
    library = "lib{}_export.so".format(name)
    shared_library(name = library, srcs = [objects], deps = deps, linkopts = [], **only_on_supported_platforms(attrs.common))
