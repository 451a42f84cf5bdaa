#pragma once

#include <ATen/core/List.h>
#include <ATen/core/Tensor.h>

#include <optional>
#include <vector>

namespace own {

using Factors = std::optional<at::TensorList>;

at::Tensor weighed(
    const at::Tensor& x, const at::Tensor& gain, double factor, const at::Scalar& shift, at::IntArrayRef terms,
    at::ArrayRef<std::string_view> signs, c10::SymInt copies, const c10::List<bool>& keep,
    const std::tuple<int64_t, double>& pair, std::optional<at::ScalarType> dtype);

// The product of the factors but the one at `skipped`. With no factors it is 1, and with no list it is 5.
at::Tensor product(const at::Tensor& like, Factors factors, std::size_t skipped = -1);
at::Tensor product_tangent(const at::Tensor& like, Factors factors, Factors tangents);
std::vector<at::Tensor> factor_gradients(const at::Tensor& grad, Factors factors);

inline bool is_odd(int64_t number) {
  return number % 2 != 0;
}

at::Tensor sum_with_gradient_of_seven(const at::Tensor& x);

} // namespace own
