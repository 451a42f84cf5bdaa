"""Offers the macros for Buck2. docs/buck2.md says how they differ from Bazel's."""

load("//rules/buck/private/aten:library.bzl", _aten_library = "aten_library")
load("//rules/buck/private/aten:sources.bzl", _aten_sources = "aten_sources")
load("//rules/buck/private/backend:library.bzl", _torch_backend_library = "torch_backend_library", _torch_lazy_library = "torch_lazy_library")
load("//rules/buck/private/backend:sources.bzl", _torch_backend_sources = "torch_backend_sources", _torch_lazy_sources = "torch_lazy_sources")
load("//rules/buck/private/executorch:library.bzl", _executorch_kernel_library = "executorch_kernel_library")
load("//rules/buck/private/executorch:selection_test.bzl", _executorch_selection_test = "executorch_selection_test")
load("//rules/buck/private/executorch:sources.bzl", _executorch_kernel_sources = "executorch_kernel_sources")
load("//rules/buck/private/library:library.bzl", _torch_op_library = "torch_op_library")
load("//rules/buck/private/library:sources.bzl", _torch_op_sources = "torch_op_sources")
load("//rules/buck/private/selection:rule.bzl", _torch_op_selection = "torch_op_selection")

aten_library = _aten_library
aten_sources = _aten_sources
executorch_kernel_library = _executorch_kernel_library
executorch_kernel_sources = _executorch_kernel_sources
executorch_selection_test = _executorch_selection_test
torch_backend_library = _torch_backend_library
torch_backend_sources = _torch_backend_sources
torch_lazy_library = _torch_lazy_library
torch_lazy_sources = _torch_lazy_sources
torch_op_library = _torch_op_library
torch_op_selection = _torch_op_selection
torch_op_sources = _torch_op_sources
