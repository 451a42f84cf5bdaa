// The kernels that compute. None calls a CPU kernel.
#include <ATen/TensorIterator.h>
#include <ATen/core/Reduction.h>
#include <ATen/native/ReduceOpsUtils.h>
#include <ATen/native/UnaryOps.h>
#include <ATen/ops/addmm.h>
#include <ATen/ops/threshold_backward.h>
#include <c10/core/DynamicCast.h>

#include "PrivateUse1NativeFunctions.h"

namespace toy {

using at::Scalar;
using at::Tensor;

// Sets each output element to f(x), where x(0) is its old value and x(1), x(2) are the inputs', all as doubles.
template <class Function>
static void launch(at::TensorIteratorBase& iter, Function f) {
  check_launch(iter.device());
  TORCH_CHECK(!c10::isComplexType(iter.dtype()), "this device has no complex numbers");
  const auto loop = [&](char** data, const int64_t* strides, int64_t size) {
    for (int64_t i = 0; i < size; ++i) {
      const auto x = [&](int k) { return c10::fetch_and_cast<double>(iter.dtype(k), data[k] + i * strides[k]); };
      c10::cast_and_store<double>(iter.dtype(), data[0] + i * strides[0], f(x));
    }
  };
  iter.serial_for_each(loop, {0, iter.numel()});
}

// `structured`: ATen's meta function has checked the arguments and sized `out`. Here `*this` is its TensorIterator.
TORCH_IMPL_FUNC(add_out)(const Tensor&, const Tensor&, const Scalar& alpha, const Tensor&) {
  launch(*this, [&](auto x) { return x(1) + alpha.toDouble() * x(2); });
}

// ATen gives this iterator `self` first, and then the gradient.
TORCH_IMPL_FUNC(threshold_backward_grad_input)(const Tensor&, const Tensor&, const Scalar& threshold, const Tensor&) {
  launch(*this, [&](auto x) { return x(1) <= threshold.toDouble() ? 0 : x(2); });
}

TORCH_IMPL_FUNC(sum_IntList_out)
(const Tensor& self, at::OptionalIntArrayRef dim, bool keepdim, std::optional<at::ScalarType>, const Tensor& out) {
  auto iter = at::meta::make_reduction(self, out.fill_(0), dim, keepdim, out.scalar_type());
  launch(iter, [](auto x) { return x(0) + x(1); });
}

TORCH_IMPL_FUNC(addmm_out)
(const Tensor& self, const Tensor& mat1, const Tensor& mat2, const Scalar& beta, const Scalar& alpha,
 const Tensor& out) {
  check_launch(out.device());
  const auto expanded = self.expand_as(out);
  const auto bias = expanded.accessor<float, 2>(), a = mat1.accessor<float, 2>(), b = mat2.accessor<float, 2>();
  auto result = out.accessor<float, 2>();
  for (const auto i : c10::irange(a.size(0))) {
    for (const auto j : c10::irange(b.size(1))) {
      double sum = 0;
      for (const auto k : c10::irange(a.size(1))) {
        sum += a[i][k] * b[k][j];
      }
      result[i][j] = alpha.toDouble() * sum + (beta.equal(0) ? 0 : beta.toDouble() * bias[i][j]);
    }
  }
}

// `supported`: the kernel makes its own result.
Tensor Kernels::relu(const Tensor& self) {
  return at::threshold_backward(self, self, 0);
}

Tensor Kernels::mm(const Tensor& self, const Tensor& mat2) {
  return at::addmm(self.new_empty({}), self, mat2, /*beta=*/0);
}

Tensor Kernels::negative(const Tensor& self) {
  auto result = self.new_empty(self.sizes());
  auto iter = at::TensorIterator::unary_op(result, self);
  launch(iter, [](auto x) { return -x(1); });
  return result;
}

// `autograd`: it runs in place of ATen's derivative, so autograd records the calls that it makes.
Tensor Kernels::mse_loss(const Tensor& self, const Tensor& target, int64_t reduction) {
  const auto error = self.add(target, -1);
  const auto squares = error.mul(error);
  if (reduction == at::Reduction::None) {
    return squares;
  }
  return squares.sum().mul(reduction == at::Reduction::Mean ? 1.0 / squares.numel() : 1.0);
}

// overlay.yaml: as in ATen, `toy::mul_out` is in `toy::native`.
namespace native {

TORCH_IMPL_FUNC(mul_out)(const Tensor&, const Tensor&, const Tensor&) {
  launch(*this, [](auto x) { return x(1) * x(2); });
}

Tensor& fill_(Tensor& self, const Scalar& value) {
  auto iter = at::TensorIteratorConfig().check_all_same_dtype(false).resize_outputs(false).add_output(self).build();
  launch(iter, [&](auto) { return value.toDouble(); });
  return self;
}

} // namespace native
} // namespace toy

namespace at::native {

static void neg_loop(TensorIteratorBase& iter) {
  toy::launch(iter, [](auto x) { return -x(1); });
}

REGISTER_PRIVATEUSE1_DISPATCH(neg_stub, &neg_loop)

} // namespace at::native
