// Helpers of derivatives.yaml. They call only differentiable operators, so every higher derivative follows.
// x is the input, r its rstd, w the weight, and g and gr the gradients of the two outputs; _t marks a tangent.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/TensorOperators.h>

namespace myops {

inline at::Tensor weighted(const at::Tensor& tensor, const at::Tensor& w) {
  return w.defined() ? tensor * w : tensor;
}

// The gradient of rstd for x.
inline at::Tensor rstd_slope(const at::Tensor& x, const at::Tensor& r) {
  return x * r.pow(3) / -x.sym_size(-1);
}

inline at::Tensor row_dot(const at::Tensor& a, const at::Tensor& b) {
  return (a * b).sum(-1, /*keepdim=*/true);
}

inline std::tuple<at::Tensor, at::Tensor> rms_norm_jvp(const at::Tensor& x, const at::Tensor& x_t, const at::Tensor& w,
                                                       const at::Tensor& w_t, const at::Tensor& r) {
  const auto r_t = row_dot(rstd_slope(x, r), x_t);
  const auto y_t = weighted(x_t * r + x * r_t, w);
  return {w.defined() ? y_t + x * r * w_t : y_t, r_t};
}

// rms_norm_backward computes r g w + slope total, where total = gr + dot(g w, x).
inline auto rms_norm_double_backward(const at::Tensor& grad, const at::Tensor& g, const at::Tensor& gr,
                                     const at::Tensor& x, const at::Tensor& r, const at::Tensor& w) {
  const auto gw = weighted(g, w);
  const auto total = gr + row_dot(gw, x);
  const auto grad_total = row_dot(rstd_slope(x, r), grad);
  const auto grad_gw = grad * r + x * grad_total;
  return std::tuple(weighted(grad_gw, w), grad_total, gw * grad_total + rstd_slope(grad, r) * total,
                    row_dot(grad, gw) + 3 * grad_total * total / r, grad_gw * g);
}

inline at::Tensor rms_norm_backward_jvp(const at::Tensor& g, const at::Tensor& g_t, const at::Tensor& gr,
                                        const at::Tensor& gr_t, const at::Tensor& x, const at::Tensor& x_t,
                                        const at::Tensor& r, const at::Tensor& r_t, const at::Tensor& w,
                                        const at::Tensor& w_t) {
  const auto gw = weighted(g, w);
  const auto gw_t = w.defined() ? g_t * w + g * w_t : g_t;
  const auto total = gr + row_dot(gw, x);
  const auto total_t = gr_t + row_dot(gw_t, x) + row_dot(gw, x_t);
  return r_t * gw + r * gw_t + rstd_slope(x_t * total + x * (total_t + 3 * total * r_t / r), r);
}

}  // namespace myops
