"""The ATen operators that the Python bindings treat specially. No other module of this product names one.

A C++ name is `add`, `add_` or `add_out`: unlike the operator's name, it tells the out= form apart.
"""

from __future__ import annotations

# Listed by C++ name. Python has these as attributes, or as functions that PyTorch writes by hand.
_WRITTEN_BY_HAND = """
    _version contiguous copy_ data dim get_device is_contiguous is_cuda is_leaf is_sparse is_sparse_csr item itemsize
    mH mT matrix_H nbytes nonzero nonzero_numpy nonzero_out numel numpy_T output_nr requires_grad_ retains_grad set_
    set_data size storage_offset stride tensor to
"""
# Listed by C++ name. They serve indexing, autograd, functionalization or other operators. Only `torch.ops` has them.
_INTERNAL = """
    _batch_norm_no_update _batch_norm_with_update _batch_norm_with_update_out _foreach_copy _fw_primal
    _has_same_storage_numel _local_scalar_dense _new_zeros_with_same_feature_meta _reshape_alias _reshape_copy
    _reshape_copy_out _sparse_add_out _sparse_dense_add_out _to_copy _to_copy_out _unsafe_view alias copy
    copy_sparse_to_sparse_ fake_quantize_per_channel_affine_cachemask fake_quantize_per_tensor_affine_cachemask index
    index_out normal_functional replace_ slice sym_is_contiguous sym_numel sym_size sym_storage_offset sym_stride
    unique_dim_consecutive
"""
UNBOUND_NAMES = frozenset((_WRITTEN_BY_HAND + _INTERNAL).split())

# An operator gets no binding either if its C++ name starts or ends with one of these.
_PREFIXES = """
    _cholesky _cumprod _cumsum _inverse _prod _qr _range _solve _sparse_bsc_tensor _sparse_bsr_tensor
    _sparse_compressed_tensor _sparse_coo_tensor _sparse_csc_tensor _sparse_csr_tensor _sparse_div _sparse_mul
    _sparse_sub _sum _svd _th_ _thnn_ _triangular_solve lift range sparse_bsc_tensor sparse_bsr_tensor
    sparse_compressed_tensor sparse_coo_tensor sparse_csc_tensor sparse_csr_tensor
"""
_SUFFIXES = """
    _backward _backward_bias _backward_input _backward_out _backward_weight _forward _forward_out _jvp _overrideable
"""
UNBOUND_PREFIXES = tuple(_PREFIXES.split())
UNBOUND_SUFFIXES = tuple(_SUFFIXES.split())

# Listed by root name. The parser turns a number into a tensor for these, so their `Scalar` overload gets no signature.
TAKES_NUMBERS_AS_TENSORS = frozenset(("add", "div", "mul", "sub"))

# Listed by name. PyTorch's tests cannot make up values for their keyword arguments, so `annotated_args` has none.
KEYWORDS_NOT_ANNOTATED = frozenset(("diagonal", "round", "round_", "scatter_"))
