"""Offers the macros that generate and compile. docs/rules-reference.md describes them."""

load("//rules/private/aten:library.bzl", _aten_library = "aten_library")
load("//rules/private/backend:library.bzl", _torch_backend_library = "torch_backend_library", _torch_lazy_library = "torch_lazy_library")
load("//rules/private/executorch:library.bzl", _executorch_kernel_library = "executorch_kernel_library")
load("//rules/private/executorch:selection_test.bzl", _executorch_selection_test = "executorch_selection_test")
load("//rules/private/library:library.bzl", _torch_op_library = "torch_op_library")
load("//rules/private/selection:rule.bzl", _torch_op_selection = "torch_op_selection")

aten_library = _aten_library
executorch_kernel_library = _executorch_kernel_library
executorch_selection_test = _executorch_selection_test
torch_backend_library = _torch_backend_library
torch_lazy_library = _torch_lazy_library
torch_op_library = _torch_op_library
torch_op_selection = _torch_op_selection
