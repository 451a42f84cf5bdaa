#include <ATen/Dispatch.h>
#include <ATen/native/cpu/Loops.h>
#include <torchgen_lib/vmap.h>

#include "rotary_kernel.h"
#include "rotary_native.h"

using at::Tensor;
using BatchDim = std::optional<int64_t>;

void myops::native::apply_rotary_cpu(Tensor& q, Tensor& k, const Tensor& cos, const Tensor& sin) {
  for (auto& pairs : pair_iterators(q, k, cos, sin)) {
    AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, pairs.dtype(), "apply_rotary", [&] {
      using T = at::opmath_type<scalar_t>;
      at::native::cpu_kernel_multiple_outputs(pairs, [](scalar_t a, scalar_t b, T c, T s) {
        return std::tuple<scalar_t, scalar_t>(T(a) * c - T(b) * s, T(b) * c + T(a) * s);
      });
    });
  }
}

void myops::native::apply_rotary_batched(Tensor& q, BatchDim q_bdim, Tensor& k, BatchDim k_bdim, const Tensor& cos,
                                         BatchDim cos_bdim, const Tensor& sin, BatchDim sin_bdim) {
  using torchgen_lib::batch_first;
  TORCH_CHECK(q_bdim && k_bdim, "apply_rotary: it writes q and k, so vmap must be over both");
  auto qs = batch_first(q, q_bdim), ks = batch_first(k, k_bdim);
  TORCH_CHECK(qs.dim() > 1 && qs.dim() == ks.dim(), "apply_rotary: vmap needs q and k of the same, non-zero rank");
  const auto aligned = [&](const Tensor& table, BatchDim bdim) {
    auto tables = batch_first(table, bdim);
    while (tables.dim() < qs.dim()) tables = tables.unsqueeze(1);
    return tables;
  };
  myops::apply_rotary(qs, ks, aligned(cos, cos_bdim), aligned(sin, sin_bdim));
}
