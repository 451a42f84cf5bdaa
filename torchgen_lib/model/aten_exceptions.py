"""The ATen operators that are exceptions to the general rules. Most are listed as (namespace, name)."""

from __future__ import annotations

from collections.abc import Mapping

from torchgen_lib.model.operator import ATEN

# Defaults that are assumed only while forms are grouped into families. `bernoulli.p` is the functional form of
# `bernoulli_.float`, but lacks that form's default, because it would make the call `bernoulli(x)` ambiguous.
DEFAULTS_FOR_GROUPING: Mapping[tuple[str, str, str], Mapping[str, str]] = {(ATEN, "bernoulli", "p"): {"p": "0.5"}}

# These are tagged `inplace_view` because they change sizes and strides, but they are not views.
NOT_VIEWS = frozenset((ATEN, name) for name in ("resize_", "resize_as_", "set_"))

# No form of these gets a generated Functionalize kernel. ATen has its own, or leaves the operator to the fallback.
FUNCTIONALIZED_BY_HAND = frozenset((ATEN, name) for name in ("lift", "lift_fresh", "resize_", "set_.source_Tensor"))

# With no dtype given, these accumulate in the dtype of `out`, which their functional form cannot see.
ACCUMULATE_IN_OUT_DTYPE = frozenset((ATEN, name) for name in ("cumprod.out", "cumsum.out"))

# The functional form of these pads the rows of its result, but `out` must keep the strides that it has.
KEEP_OUT_STRIDES = frozenset([(ATEN, "_grouped_mm.out")])

# These operators decompose, but also have a formula in derivatives.yaml for the backends that have a kernel for them.
# Each maps to the operator that its formula calls.
BACKWARD_OF_COMPOSITE: Mapping[str, str] = {
    "_fused_rms_norm": "_fused_rms_norm_backward",
    "linear": "linear_backward",
    "matmul": "matmul_backward",
    "max_pool2d": "max_pool2d_backward",
}

# These write their arguments, but have no functional form, so a program that calls one cannot be functionalized.
NOT_FUNCTIONALIZED = frozenset(
    (ATEN, name)
    for name in (
        "_cudnn_attention_forward_no_dropout_inplace",
        "_cummax_helper",
        "_cummin_helper",
        "_fill_mem_eff_dropout_mask_",
        "_flash_attention_forward_no_dropout_inplace",
        "_slow_conv2d_backward.grad_input",
        "adaptive_avg_pool3d_backward.grad_input",
        "polygamma_",
        "record_stream",
        "resize_",
        "resize_as_",
    )
)

FOREACH_PREFIX = "_foreach_"

# The root names of the operators whose results never require a gradient, because they are discrete or depend only on
# an input's shape.
_CONSTANT = """
    _nested_tensor_size _nested_tensor_storage_offsets _nested_tensor_strides allclose argmax argmin argsort bucketize
    empty_like full_like isin isinf isnan isneginf isposinf logical_and logical_not logical_or logical_xor new_empty
    new_empty_strided new_full new_ones new_zeros ones_like quantize_per_channel quantize_per_tensor rand_like
    randn_like searchsorted signbit zeros_like
"""
CONSTANT = frozenset(_CONSTANT.split())
