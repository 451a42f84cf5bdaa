"""All that differs between the versions of PyTorch."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

SUPPORTED_VERSIONS = "this generator reads the files of torch 2.13 to 2.16"


class TorchVersion(NamedTuple):
    name: str
    marker: tuple[str, str] | None
    """A template, and text that it has in this version but not in the one before. None where the rest fail."""
    named_tensors: bool = False
    has_out_tag: bool = True
    """Whether PyTorch's own tags have `out`, which an extension's tags file may lack."""
    opt_in_exceptions: tuple[str, ...] = ()
    """Keys of a platform that are generated even if that platform is not asked for."""
    structured_exports: Mapping[str, str] = {}
    """The export macro of structured kernels, by accelerator, where it is not `TORCH_API`."""
    exports: Mapping[str, str] = {}
    """The same for plain kernels and the direct API."""
    views_own_tensors: bool = False
    """Whether a recorded view keeps its tensor and scalar arguments alive."""
    replays_one_output: bool = False
    """Whether one part of a `split` or `unbind` is replayed without making the others."""
    native_aot_stubs: bool = False
    complex_gradients: tuple[str, ...] = ()
    """Older operators that have become differentiable with complex results."""
    string_type: str = "c10::string_view"
    """How the listings of operators, which other tools read as text, spell `std::string_view`."""


_ACCELERATOR_EXPORTS = {"CUDA": "TORCH_CUDA_CPP_API", "XPU": "TORCH_XPU_API"}
# Named under a CUDA key, but compiled into the CPU library.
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
    "2.13",
    None,
    opt_in_exceptions=("SparseXPU", "SparseCsrXPU", "NestedTensorXPU"),
    structured_exports={"XPU": "TORCH_XPU_API"},
)
_2_12 = _2_13._replace(name="2.12", marker=("TensorBody.h", "NamedTensor.h"), named_tensors=True, has_out_tag=False)
_2_14 = TorchVersion("2.14", ("TensorMethods.cpp", "Dispatch_v2.h"), views_own_tensors=True)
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
    name="2.16", marker=("RegisterDispatchKey.cpp", "<string_view>"), string_type="::std::string_view"
)

VERSIONS: Mapping[str, TorchVersion] = {version.name: version for version in (_2_16, _2_15, _2_14, _2_12, _2_13)}
"""In the order in which their markers are tried."""

LIBRARY_VERSION = _2_13
"""An operator library reads none of ATen's templates, and its C++ is the same for every version."""
