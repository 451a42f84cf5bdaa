"""Offers the macros that only generate files, and loads no C++ rules. docs/rules-reference.md describes them."""

load("//rules/private/aten:sources.bzl", _aten_sources = "aten_sources")
load("//rules/private/backend:sources.bzl", _torch_backend_sources = "torch_backend_sources", _torch_lazy_sources = "torch_lazy_sources")
load("//rules/private/executorch:sources.bzl", _executorch_kernel_sources = "executorch_kernel_sources")
load("//rules/private/library:sources.bzl", _torch_op_sources = "torch_op_sources")
load("//rules/private/selection:rule.bzl", _torch_op_selection = "torch_op_selection")

aten_sources = _aten_sources
executorch_kernel_sources = _executorch_kernel_sources
torch_backend_sources = _torch_backend_sources
torch_lazy_sources = _torch_lazy_sources
torch_op_selection = _torch_op_selection
torch_op_sources = _torch_op_sources
