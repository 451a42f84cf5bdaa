"""The operators in the namespace `aten` that native_functions.yaml does not declare.

A selective build's list of operators may name them, so they are not reported as unknown.
"""

from __future__ import annotations

# The operators that TorchScript registers itself, by their names in `torch._C._jit_get_all_schemas()`.
_TORCHSCRIPT = """\
    Bool.Tensor Bool.float Bool.int Complex.Scalar Complex.Tensor_Tensor Complex.Tensor_bool Complex.Tensor_float
    Complex.Tensor_int Complex.bool_Tensor Complex.bool_bool Complex.bool_float Complex.bool_int Complex.float_Tensor
    Complex.float_bool Complex.float_float Complex.float_int Complex.int_Tensor Complex.int_bool Complex.int_float
    Complex.int_int ComplexImplicit Delete.Dict_Tensor Delete.Dict_bool Delete.Dict_complex Delete.Dict_float
    Delete.Dict_int Delete.Dict_str Delete.t Float.Scalar Float.Tensor Float.bool Float.int Float.str FloatImplicit
    Generator Int.Scalar Int.Tensor Int.bool Int.float Int.str IntImplicit ScalarImplicit Size __and__.bool
    __and__.int __contains__.Tensor __contains__.bool __contains__.complex __contains__.float __contains__.float_list
    __contains__.int __contains__.int_list __contains__.str __contains__.str_list __derive_index
    __getitem__.Dict_Tensor __getitem__.Dict_bool __getitem__.Dict_complex __getitem__.Dict_float
    __getitem__.Dict_int __getitem__.Dict_str __getitem__.str __getitem__.t __interpolate __interpolate.scale_list
    __interpolate.size_list __interpolate.size_list_scale_list __is__ __isnot__ __lshift__.int __not__ __or__.bool
    __or__.int __range_length __round_to_zero_floordiv.int __rshift__.int __upsample __upsample.size_list
    __upsample_bilinear __upsample_bilinear.scale_list __upsample_bilinear.size_list
    __upsample_bilinear.size_list_scale_list __upsample_nearest __upsample_nearest.size_list __xor__.bool __xor__.int
    _get_cpu_capability _get_tracing_state _grad_sum_to_size _index_put_impl_.hacked_twin _infer_size _list_to_tensor
    _ncf_unsqueeze _ncf_view _no_grad_embedding_renorm_ _no_grad_fill_ _no_grad_normal_ _no_grad_uniform_
    _no_grad_zero_ _pack_sequence _set_item.Tensor _set_item.bool _set_item.complex _set_item.float _set_item.int
    _set_item.str _set_item.t _size_if_not_equal _tensor_to_list _unsafe_index.Tensor_hacked_twin
    _unsafe_index_put.hacked_twin _unwrap_optional acos.Scalar acos.complex acos.float acos.int acosh.Scalar
    acosh.complex acosh.float acosh.int add add.complex add.complex_float add.complex_int add.float add.float_complex
    add.float_int add.int add.int_complex add.int_float add.str add.t add_.t all.bool all.float all.int angle.Scalar
    angle.complex angle.float angle.int any.bool any.float any.int any.str append.t as_tensor as_tensor.bool
    as_tensor.complex as_tensor.float as_tensor.int as_tensor.list asin.Scalar asin.complex asin.float asin.int
    asinh.Scalar asinh.complex asinh.float asinh.int atan.Scalar atan.complex atan.float atan.int atan2.Scalar_Scalar
    atan2.float atan2.float_int atan2.int atan2.int_float atanh.Scalar atanh.complex atanh.float atanh.int backward
    backward.TensorList bin broadcast_shapes capitalize ceil.Scalar ceil.float ceil.int center chr clear.Tensor
    clear.bool clear.complex clear.float clear.int clear.str clear.t confirmed_by_owner copy.Dict_Tensor
    copy.Dict_bool copy.Dict_complex copy.Dict_float copy.Dict_int copy.Dict_str copy.t copy_.Tensor copy_.float
    copy_.int copysign copysign.float copysign.float_int copysign.int copysign.int_float cos.Scalar cos.complex
    cos.float cos.int cosh.Scalar cosh.complex cosh.float cosh.int count count.Tensor count.bool count.float
    count.int count.str cpu cuda degrees.Scalar degrees.float degrees.int dequantize.any dequantize.list
    dequantize.tensor device device.with_index dict dict.Dict_Tensor dict.Dict_bool dict.Dict_complex dict.Dict_float
    dict.Dict_int dict.Dict_str dict.Tensor dict.bool dict.complex dict.float dict.int dict.str dist_backward div
    div.complex div.float div.int divmod.float divmod.float_int divmod.int divmod.int_float einsum.sublist
    element_size endswith eq eq.Tensor_list eq.bool eq.bool_list eq.complex eq.complex_float eq.device eq.enum
    eq.float eq.float_complex eq.float_int eq.float_list eq.int eq.int_float eq.int_list eq.str eq.str_list
    erf.Scalar erf.float erf.int erfc.Scalar erfc.float erfc.int exp.Scalar exp.complex exp.float exp.int expandtabs
    expm1.Scalar expm1.float expm1.int extend.t fabs.Scalar fabs.float fabs.int factorial.int find floor.Scalar
    floor.float floor.int floordiv floordiv.float floordiv.float_int floordiv.int floordiv.int_float fmod fmod.float
    fmod.float_int fmod.int fmod.int_float format frexp gamma.Scalar gamma.float gamma.int gcd.int ge ge.float
    ge.float_int ge.int ge.int_float ge.str get.Tensor get.bool get.complex get.default_Tensor get.default_bool
    get.default_complex get.default_float get.default_int get.default_str get.float get.int get.str
    get_autocast_dtype get_gradients grad gt gt.float gt.float_int gt.int gt.int_float gt.str has_torch_function
    hash.generic hex index.Tensor_hacked_twin index.list_Tensor index.list_bool index.list_float index.list_int
    index.list_str index.str index_put.hacked_twin index_put_.hacked_twin initial_seed insert.t
    is_autocast_cpu_enabled is_autocast_enabled is_grad_enabled is_non_overlapping_and_dense is_owner is_scripting
    is_strides_like_format isalnum isalpha isdecimal isdigit isfinite.complex isfinite.float isidentifier
    isinf.complex isinf.float islower isnan.complex isnan.float isnumeric isprintable isspace istitle isupper
    items.Tensor items.bool items.complex items.float items.int items.str join keys.Tensor keys.bool keys.complex
    keys.float keys.int keys.str ldexp le le.float le.float_int le.int le.int_float le.str len.Dict_Tensor
    len.Dict_bool len.Dict_complex len.Dict_float len.Dict_int len.Dict_str len.Tensor len.any len.str len.t
    lgamma.Scalar lgamma.float lgamma.int list list.t ljust local_value log.Scalar log.Scalar_Scalar log.complex
    log.complex_complex log.complex_float log.complex_int log.float log.float_complex log.float_float log.float_int
    log.int log.int_complex log.int_float log.int_int log10.Scalar log10.complex log10.float log10.int log1p.Scalar
    log1p.float log1p.int lower lstrip lt lt.float lt.float_int lt.int lt.int_float lt.str mH.a mT.a manual_seed
    manual_seed.generator mathremainder mathremainder.float mathremainder.float_int mathremainder.int
    mathremainder.int_float matrix_H.a modf mul mul.complex mul.complex_float mul.complex_int mul.float
    mul.float_complex mul.float_int mul.int mul.int_complex mul.int_float mul.left_t mul.right_ mul_.t ne
    ne.Tensor_list ne.bool ne.bool_list ne.complex ne.complex_float ne.device ne.enum ne.float ne.float_complex
    ne.float_int ne.float_list ne.int ne.int_float ne.int_list ne.str ne.str_list neg.Scalar neg.complex neg.float
    neg.int numpy_T.a oct ord owner owner_name partition percentFormat polar.Scalar_Scalar polar.float
    polar.float_int polar.int polar.int_float pop.Dict_Tensor pop.Dict_bool pop.Dict_complex pop.Dict_default_Tensor
    pop.Dict_default_bool pop.Dict_default_complex pop.Dict_default_float pop.Dict_default_int pop.Dict_default_str
    pop.Dict_float pop.Dict_int pop.Dict_str pop.t popitem.Tensor popitem.bool popitem.complex popitem.float
    popitem.int popitem.str pow.Scalar_Scalar pow.complex pow.complex_float pow.float pow.float_complex pow.float_int
    pow.int pow.int_float pow.int_to_int quantized_gru.data quantized_gru.data_legacy quantized_gru.input
    quantized_gru.input_legacy quantized_lstm.data quantized_lstm.data_legacy quantized_lstm.input
    quantized_lstm.input_legacy radians.Scalar radians.float radians.int remainder remainder.float
    remainder.float_int remainder.int remainder.int_float remove.Tensor remove.bool remove.float remove.int
    remove.str replace reverse.t rfind rindex rjust round.Scalar round.float round.int rpartition rsplit rstrip save
    seed select.t set_grad_enabled setdefault.Tensor setdefault.bool setdefault.complex setdefault.float
    setdefault.int setdefault.str sin.Scalar sin.complex sin.float sin.int sinh.Scalar sinh.complex sinh.float
    sinh.int size slice.str slice.t sort.Tensor sort.any sort.bool sort.float sort.int sort.str sorted.Tensor
    sorted.any sorted.bool sorted.float sorted.int sorted.str split split.str splitlines sqrt.Scalar sqrt.complex
    sqrt.float sqrt.int startswith str stride strip sub sub.complex sub.complex_float sub.complex_int sub.float
    sub.float_complex sub.float_int sub.int sub.int_complex sub.int_float sum.bool sum.complex sum.float sum.int
    swapcase sym_size sym_stride tan.Scalar tan.complex tan.float tan.int tanh.Scalar tanh.complex tanh.float
    tanh.int tensor tensor.bool tensor.complex tensor.float tensor.int title to.prim_Device to.prim_dtype
    to.prim_other to_here update.Tensor update.bool update.complex update.float update.int update.str upper
    values.Tensor values.bool values.complex values.float values.int values.str wait warn zfill"""

# The custom operators of ExecuTorch's portable kernels, and those with which its programs compute sizes.
_EXECUTORCH = "allclose.Tensor allclose.out linear.scratch_example sym_max sym_min"

RUNTIME_OPERATORS = frozenset((*_TORCHSCRIPT.split(), *_EXECUTORCH.split()))
