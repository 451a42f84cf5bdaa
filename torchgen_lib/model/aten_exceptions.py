"""The ATen operators that the general rules do not describe."""

from __future__ import annotations

from collections.abc import Mapping

from torchgen_lib.model.operator import ATEN

# `bernoulli.p` is the functional form of `bernoulli_.float`, but with that form's default a call
# `bernoulli(x)` would be ambiguous.
DEFAULTS_FOR_GROUPING: Mapping[tuple[str, str, str], Mapping[str, str]] = {(ATEN, "bernoulli", "p"): {"p": "0.5"}}

# These are tagged `inplace_view` because they change sizes and strides, but are views of nothing.
NOT_VIEWS = frozenset((ATEN, name) for name in ("resize_", "resize_as_", "set_"))

# ATen has a Functionalize kernel of its own for each of these, or lets the whole group fall back.
FUNCTIONALIZED_BY_HAND = frozenset((ATEN, name) for name in ("lift", "lift_fresh", "resize_", "set_.source_Tensor"))

# With no dtype given, these accumulate in the dtype of `out`, which their functional form cannot see.
ACCUMULATE_IN_OUT_DTYPE = frozenset((ATEN, name) for name in ("cumprod.out", "cumsum.out"))

# The functional form pads its result's rows, while `out` keeps the strides that it has.
KEEP_OUT_STRIDES = frozenset([(ATEN, "_grouped_mm.out")])

# These decompose, but derivatives.yaml has a formula too, for the backends that have a kernel. It calls this operator.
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

# By root name. No result requires a gradient: it is discrete, or depends only on an input's shape.
_CONSTANT = """
    _nested_tensor_size _nested_tensor_storage_offsets _nested_tensor_strides allclose argmax argmin argsort bucketize
    empty_like full_like isin isinf isnan isneginf isposinf logical_and logical_not logical_or logical_xor new_empty
    new_empty_strided new_full new_ones new_zeros ones_like quantize_per_channel quantize_per_tensor rand_like
    randn_like searchsorted signbit zeros_like
"""
CONSTANT = frozenset(_CONSTANT.split())
