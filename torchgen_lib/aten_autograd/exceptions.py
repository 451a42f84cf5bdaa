"""The ATen operators that autograd and the tracer treat specially. No other module of this product names one.

Each list says how its operators are given. For `add_.Tensor`, the name is `add_` and the root name is `add`.
"""

from __future__ import annotations


def _names(text: str) -> frozenset[str]:
    """Returns the words of a text."""
    return frozenset(text.split())


# Listed by name. PyTorch registers their Autograd, ADInplaceOrView and Tracer kernels by hand.
WRITTEN_BY_HAND = _names("""
    _backward _fw_primal _make_dual _version copy_ data detach detach_ is_leaf output_nr requires_grad_ resize_
    resize_as_ retain_grad set_data
""")

# Listed by name. These give a tensor other storage, so its gradient accumulator, which knows the old shape, is dropped.
RESETS_ACCUMULATOR = _names("set_")

# Listed by name and overload. They have no formula, but PyTorch's boxed kernel for such operators cannot serve them: in
# a debug build it asserts that results are new tensors and that inputs keep their storage.
SHARES_STORAGE = _names("""
    _cudnn_rnn_flatten_weight _embedding_bag_forward_only dequantize.self q_per_channel_scales q_per_channel_zero_points
""")

# An argument of this name may require a gradient although it has no formula. A `*_backward` operator receives it
# together with the input from which it was computed, and that input's formula covers both.
RECOMPUTABLE_ARGUMENT = "output"

# Listed by root name. Their schemas declare a view, but autograd does not tie the result to a base.
UNTRACKED_VIEWS = _names("_sparse_broadcast_to lift_fresh")

# Listed by root name. `as_strided` cannot make these views again, so they are always replayed.
NOT_STRIDED_VIEWS = _names("""
    _conj _neg_view _nested_get_values _nested_view_from_buffer _nested_view_from_jagged view_as_complex view_as_real
""")

# Listed by root name. The tracer does not record these, but only the operators that they call, if any.
NOT_TRACED = _names("""
    _coalesced conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d convolution gru_cell lstm_cell
    rnn_relu_cell rnn_tanh_cell
""")

# Listed by root name. A trace that must not write tensors records the factory in place of the operator.
TRACED_AS_FACTORY = {"fill": "full_like", "zero": "zeros_like"}

# Listed by root name. A trace takes the options of the out= tensor for every overload, even those with tensor inputs.
ALWAYS_FACTORY = _names("normal")

# Listed by root name. Their formulas are known to be right for a complex result. Any other operator raises an error if
# a complex result requires a gradient.
COMPLEX_GRADIENTS = _names("""
    _coalesce _conj _conj_physical _fft_c2c _fft_r2c _linalg_det _linalg_eigh _linalg_slogdet _linalg_solve_ex
    _linalg_svd _neg_view _reshape_alias _reshape_copy _sparse_addmm _sparse_coo_tensor_with_dims_and_tensors
    _sparse_sparse_matmul _to_copy _to_dense _unsafe_index _unsafe_index_put _unsafe_masked_index
    _unsafe_masked_index_put_accumulate _unsafe_view acos acosh add addbmm addcdiv addcmul addmm addmv addr alias
    alias_copy as_strided as_strided_copy as_strided_scatter asin asinh atan atanh baddbmm block_diag bmm cat
    channel_shuffle cholesky cholesky_inverse cholesky_solve clone col2im complex constant_pad_nd cos cosh cumprod
    cumsum diag_embed diagonal diagonal_backward diagonal_copy diagonal_scatter div dot exp exp2 expand expand_copy
    expm1 fill flip gather im2col index index_add index_copy index_fill index_put index_select ldexp lerp
    linalg_cholesky_ex linalg_cross linalg_eig linalg_householder_product linalg_inv_ex linalg_lstsq linalg_lu
    linalg_lu_factor_ex linalg_lu_solve linalg_matrix_exp linalg_matrix_sqrth linalg_pinv linalg_polar linalg_qr
    linalg_solve_triangular linalg_vector_norm linear log log10 log1p log2 logaddexp logcumsumexp logsumexp
    lu_unpack masked_fill masked_scatter masked_scatter_backward masked_select mean mm mul mv nansum narrow_copy neg
    ormqr permute permute_copy pixel_shuffle pixel_unshuffle polar pow prod put reciprocal reflection_pad1d
    reflection_pad1d_backward reflection_pad2d reflection_pad2d_backward reflection_pad3d reflection_pad3d_backward
    renorm repeat replication_pad1d replication_pad1d_backward replication_pad2d replication_pad2d_backward
    replication_pad3d replication_pad3d_backward roll rot90 rsqrt rsub scatter scatter_add select select_backward
    sgn sigmoid sigmoid_backward sin sinc sinh slice slice_backward sparse_mask sparse_sampled_addmm sqrt squeeze
    squeeze_copy stack std_mean sub sum t t_copy take tan tanh tanh_backward trace transpose transpose_copy
    triangular_solve tril triu unfold unfold_backward unfold_copy unsqueeze unsqueeze_copy values var_mean vdot view
    view_as_complex view_copy where
""")
