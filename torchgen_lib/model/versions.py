"""Everything that differs between the versions of PyTorch."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

SUPPORTED_VERSIONS = "this generator reads the files of torch 2.13 to 2.16"


class TorchVersion(NamedTuple):
    """One version of PyTorch, and how the files generated for it differ from other versions'."""

    name: str
    marker: tuple[str, str] | None
    """A template's file name and a text in it, by which this version is recognised.

    It is None for the version that is assumed if no marker is found.
    """
    named_tensors: bool = False
    """True if the version still has named tensors, and so the type `Dimname`."""
    has_out_tag: bool = True
    """True if PyTorch's own tags include `out`, which an extension's tags file may lack."""
    opt_in_exceptions: tuple[str, ...] = ()
    """The dispatch keys that are generated even if the build does not ask for their platform."""
    structured_exports: Mapping[str, str] = {}
    """The export macro of structured kernels, by accelerator, where it is not `TORCH_API`."""
    exports: Mapping[str, str] = {}
    """The export macro of plain kernels and of functions such as `at::cuda::add`, in the same form."""
    views_own_tensors: bool = False
    """True if the record of a view stores its tensor and scalar arguments by value, and not by reference."""
    replays_one_output: bool = False
    """True if functionalization replays one part of a `split` or an `unbind` without making the other parts."""
    native_aot_stubs: bool = False
    """True if the version has stubs for kernels that are compiled ahead of time. See `aot_stub.py`."""
    complex_gradients: tuple[str, ...] = ()
    """The operators that are differentiable with complex results in this version, but were not in older ones."""
    string_type: str = "c10::string_view"
    """The spelling of `std::string_view` in the listings of operators that other tools read as text."""
    shims_always_resolve_bits: bool = True
    """True if every C shim copies an input with the conjugate or the negative bit, even the shim of a view."""


_ACCELERATOR_EXPORTS = {"CUDA": "TORCH_CUDA_CPP_API", "XPU": "TORCH_XPU_API"}
# These kernels are named under a CUDA key, but are compiled into the CPU library, so their export macro is `TORCH_API`.
CUDA_KERNELS_IN_CPU_LIBRARY = frozenset(
    (
        "NestedTensor_softmax_dropout_cuda",
        "_index_put_impl_quantized_cuda_",
        "count_nonzero_cuda",
        "log_sigmoid_backward_cuda",
        "log_sigmoid_backward_cuda_out",
        "masked_fill__quantized_cuda",
        "triton_multi_head_attention",
    )
)

_2_13 = TorchVersion(
    name="2.13",
    marker=None,
    opt_in_exceptions=("SparseXPU", "SparseCsrXPU", "NestedTensorXPU"),
    structured_exports={"XPU": "TORCH_XPU_API"},
)
_2_12 = _2_13._replace(name="2.12", marker=("TensorBody.h", "NamedTensor.h"), named_tensors=True, has_out_tag=False)
_2_14 = TorchVersion(name="2.14", marker=("TensorMethods.cpp", "Dispatch_v2.h"), views_own_tensors=True)
_2_15 = _2_14._replace(
    name="2.15",
    marker=("NativeAotStubs.h", "native_aot_stub_declarations"),
    structured_exports=_ACCELERATOR_EXPORTS,
    exports=_ACCELERATOR_EXPORTS,
    replays_one_output=True,
    native_aot_stubs=True,
    complex_gradients=("nan_to_num",),
)
_2_16 = _2_15._replace(
    name="2.16",
    marker=("RegisterDispatchKey.cpp", "<string_view>"),
    string_type="::std::string_view",
    shims_always_resolve_bits=False,
)

VERSIONS: Mapping[str, TorchVersion] = {version.name: version for version in (_2_16, _2_15, _2_14, _2_12, _2_13)}
"""The versions by name, in the order in which their markers are tried."""

LIBRARY_VERSION = _2_13
"""The version that is assumed for an operator library, whose C++ is the same for every version."""
