#pragma once
// The helpers that derivative formulas may call. PyTorch has functions of these names, but does not export them.

#include <ATen/Functions.h>
#include <ATen/TensorOperators.h>
#include <ATen/WrapDimUtilsMulti.h>
#include <ATen/core/Tensor.h>

#include <vector>

namespace torchgen_lib::formulas {

inline at::Tensor not_implemented(const char* name, const char* reason = "") {
  TORCH_CHECK_NOT_IMPLEMENTED(false, "the derivative for '", name, "' is not implemented. ", reason);
}

inline std::vector<at::Tensor> not_implemented_list(const char* name, const char* reason = "") {
  return {not_implemented(name, reason)};
}

inline at::Tensor maybe_multiply(const at::Tensor& tensor, const at::Scalar& factor) {
  return !factor.isSymbolic() && factor.equal(1) ? tensor : tensor * factor;
}

inline at::Tensor handle_r_to_c(at::ScalarType input_dtype, const at::Tensor& grad) {
  return grad.is_complex() && !at::isComplexType(input_dtype) ? at::real(grad) : grad;
}

inline at::Tensor handle_r_to_c(const at::Tensor& input, const at::Tensor& grad) {
  return handle_r_to_c(input.scalar_type(), grad);
}

template <class TensorOrScalar>
at::Tensor mul_tensor_backward(const at::Tensor& grad, const TensorOrScalar& other, at::ScalarType input_dtype) {
  return handle_r_to_c(input_dtype, grad * other.conj());
}

// No `dims`, or an empty list, stands for every dimension.
inline at::Tensor unsqueeze_multiple(at::Tensor tensor, at::OptionalIntArrayRef dims, std::size_t ndim) {
  const bool all = !dims.has_value() || dims->empty();
  const auto reduced = at::dim_list_to_bitset(all ? at::OptionalIntArrayRef() : dims, ndim);
  for (std::size_t dim = 0; dim < ndim; ++dim) {
    tensor = reduced[dim] ? tensor.unsqueeze(static_cast<int64_t>(dim)) : tensor;
  }
  return tensor;
}

inline at::Tensor restore_reduced_dims(const at::Tensor& tensor, at::IntArrayRef dims, bool keepdim) {
  return keepdim || dims.empty() ? tensor : unsqueeze_multiple(tensor, dims, tensor.dim() + dims.size());
}

inline at::Tensor
sum_backward(const at::Tensor& grad, c10::SymIntArrayRef sizes, at::OptionalIntArrayRef dims, bool keepdim) {
  return (keepdim ? grad : unsqueeze_multiple(grad, dims, sizes.size())).expand_symint(sizes);
}

inline at::Tensor mean_backward(
    const at::Tensor& grad, c10::SymIntArrayRef sizes, at::OptionalIntArrayRef dims, c10::SymInt numel, bool keepdim) {
  if (dims.has_value() && !dims->empty() && !sizes.empty()) {
    numel = 1;
    for (const auto dim : *dims) {
      numel *= sizes[at::maybe_wrap_dim(dim, static_cast<int64_t>(sizes.size()))];
    }
  }
  return sum_backward(grad, sizes, dims, keepdim) / numel;
}

inline std::optional<at::Tensor> wrap_opt_if(const at::Tensor& tensor, bool condition) {
  return condition ? std::make_optional(tensor) : std::nullopt;
}

} // namespace torchgen_lib::formulas
