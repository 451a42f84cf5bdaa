#include <ATen/Dispatch.h>
#include <ATen/OpMathType.h>
#include <ATen/Parallel.h>
#include <ATen/TensorOperators.h>
#include <torchgen_lib/vmap.h>

#include <cmath>

#include "rmsnorm_kernel.h"
#include "rmsnorm_native.h"

using at::Tensor;
using OptionalTensor = std::optional<Tensor>;
using BatchDim = std::optional<int64_t>;

namespace {

void check_input(const Tensor& self, const OptionalTensor& weight) {
  TORCH_CHECK(self.dim() > 0 && self.is_floating_point(), "rms_norm: self must be floating-point, and not a scalar");
  if (weight) {
    TORCH_CHECK(weight->is_floating_point(), "rms_norm: weight must be floating-point");
    TORCH_CHECK(weight->dim() == 1 && weight->sym_size(0) == self.sym_size(-1),
                "rms_norm: weight must have the shape [", self.sym_size(-1), "], not ", weight->sym_sizes());
  }
}

c10::SymDimVector rstd_sizes(const Tensor& self) {
  c10::SymDimVector sizes(self.sym_sizes());
  sizes.back() = 1;
  return sizes;
}

template <class Body>
void for_each_row(int64_t rows, int64_t width, const Body& body) {
  at::parallel_for(0, rows, 32768 / (width + 1) + 1, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) body(row, row * width);
  });
}

// Gives a batched weight one row for each sample, in a shape that broadcasts against the batch.
Tensor weight_rows(const Tensor& weight, BatchDim weight_bdim, const Tensor& batch) {
  auto rows = torchgen_lib::batch_first(weight, weight_bdim);
  TORCH_CHECK(rows.dim() == 2 && rows.sym_size(1) == batch.sym_size(-1), "rms_norm: weight has the wrong shape");
  while (rows.dim() < batch.dim()) rows = rows.unsqueeze(1);
  return rows;
}

}  // namespace

// The Meta kernels check and allocate on any device, so the other kernels begin by calling them.

std::tuple<Tensor, Tensor> myops::native::rms_norm_meta(const Tensor& self, const OptionalTensor& weight, double) {
  check_input(self, weight);
  return {self.new_empty_symint(self.sym_sizes()),
          self.new_empty_symint(rstd_sizes(self), at::toOpMathType(self.scalar_type()))};
}

Tensor myops::native::rms_norm_backward_meta(const Tensor& grad_output, const Tensor& grad_rstd, const Tensor& self,
                                             const Tensor& rstd, const OptionalTensor& weight) {
  check_input(self, weight);
  TORCH_CHECK(grad_output.sym_sizes() == self.sym_sizes() && grad_rstd.sym_sizes() == rstd.sym_sizes() &&
                  rstd.sym_sizes() == c10::SymIntArrayRef(rstd_sizes(self)),
              "rms_norm_backward: the shapes are not those of rms_norm's outputs");
  return self.new_empty_symint(self.sym_sizes());
}

std::tuple<Tensor, Tensor> myops::native::rms_norm_cpu(const Tensor& self, const OptionalTensor& weight, double eps) {
  Tensor output, rstd;
  std::tie(output, rstd) = rms_norm_meta(self, weight, eps);
  const int64_t width = self.size(-1);
  const Tensor input = self.contiguous(), scale = dense_weight(weight, rstd, width);

  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, self.scalar_type(), "rms_norm", [&] {
    using T = at::opmath_type<scalar_t>;
    const scalar_t* x = input.const_data_ptr<scalar_t>();
    const T* w = scale.const_data_ptr<T>();
    scalar_t* y = output.mutable_data_ptr<scalar_t>();
    T* r = rstd.mutable_data_ptr<T>();
    for_each_row(rstd.numel(), width, [&](int64_t row, int64_t start) {
      T squares = 0;
      for (int64_t i = 0; i < width; ++i) squares += T(x[start + i]) * T(x[start + i]);
      r[row] = 1 / std::sqrt(squares / width + eps);
      for (int64_t i = 0; i < width; ++i) y[start + i] = T(x[start + i]) * r[row] * w[i];
    });
  });
  return {output, rstd};
}

Tensor myops::native::rms_norm_backward_cpu(const Tensor& grad_output, const Tensor& grad_rstd, const Tensor& self,
                                            const Tensor& rstd, const OptionalTensor& weight) {
  Tensor grad_self = rms_norm_backward_meta(grad_output, grad_rstd, self, rstd, weight);
  const int64_t width = self.size(-1);
  const auto opmath = at::toOpMathType(self.scalar_type());
  const Tensor input = self.contiguous(), grad = dense(grad_output, self.scalar_type());
  const Tensor factor = dense(rstd, opmath), grad_factor = dense(grad_rstd, opmath);
  const Tensor scale = dense_weight(weight, factor, width);

  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, self.scalar_type(), "rms_norm_backward", [&] {
    using T = at::opmath_type<scalar_t>;
    const scalar_t *x = input.const_data_ptr<scalar_t>(), *g = grad.const_data_ptr<scalar_t>();
    const T *r = factor.const_data_ptr<T>(), *gr = grad_factor.const_data_ptr<T>(), *w = scale.const_data_ptr<T>();
    scalar_t* gx = grad_self.mutable_data_ptr<scalar_t>();
    for_each_row(factor.numel(), width, [&](int64_t row, int64_t start) {
      T total = gr[row];
      for (int64_t i = 0; i < width; ++i) total += T(g[start + i]) * w[i] * T(x[start + i]);
      const T pull = total * r[row] * r[row] / width;
      for (int64_t i = 0; i < width; ++i) gx[start + i] = r[row] * (T(g[start + i]) * w[i] - T(x[start + i]) * pull);
    });
  });
  return grad_self;
}

// A batch is only more rows. The kernels take one weight, so a batch of weights is applied outside them.

std::tuple<Tensor, BatchDim, Tensor, BatchDim> myops::native::rms_norm_batched(
    const Tensor& self, BatchDim self_bdim, const OptionalTensor& weight, BatchDim weight_bdim, double eps) {
  const auto batch = torchgen_lib::batch_first(self, self_bdim);
  TORCH_CHECK(batch.dim() > 1, "rms_norm: self must not be a scalar");
  auto [output, rstd] = myops::rms_norm(batch, weight_bdim ? std::nullopt : weight, eps);
  if (weight_bdim) output = (output * weight_rows(*weight, weight_bdim, batch)).to(self.scalar_type());
  return {output, 0, rstd, 0};
}

std::tuple<Tensor, BatchDim> myops::native::rms_norm_backward_batched(
    const Tensor& grad_output, BatchDim grad_output_bdim, const Tensor& grad_rstd, BatchDim grad_rstd_bdim,
    const Tensor& self, BatchDim self_bdim, const Tensor& rstd, BatchDim rstd_bdim, const OptionalTensor& weight,
    BatchDim weight_bdim) {
  using torchgen_lib::batch_first;
  auto grad = batch_first(grad_output, grad_output_bdim);
  if (weight_bdim) grad = grad * weight_rows(*weight, weight_bdim, grad);
  return {myops::rms_norm_backward(grad, batch_first(grad_rstd, grad_rstd_bdim), batch_first(self, self_bdim),
                                   batch_first(rstd, rstd_bdim), weight_bdim ? std::nullopt : weight),
          0};
}
