#include <ATen/Dispatch.h>
#include <ATen/MemoryOverlap.h>
#include <ATen/Parallel.h>
#include <ATen/WrapDimUtils.h>
#include <torchgen_lib/vmap.h>

#include "logmeanexp_kernel.h"
#include "logmeanexp_native.h"

using at::Tensor;
using BatchDim = std::optional<int64_t>;

namespace {

c10::SymDimVector reduced_sizes(const Tensor& self, int64_t dim, bool keepdim) {
  TORCH_CHECK(self.is_floating_point(), "logmeanexp: self must be floating-point");
  dim = c10::maybe_wrap_dim(dim, self.dim(), /*wrap_scalar=*/false);
  c10::SymDimVector sizes(self.sym_sizes());
  sizes[dim] = 1;
  if (!keepdim) sizes.erase(sizes.begin() + dim);
  return sizes;
}

}  // namespace

namespace myops::meta {

TORCH_META_FUNC(logmeanexp)(const Tensor& self, int64_t dim, bool keepdim) {
  set_output_contiguous(0, C10_AS_INTARRAYREF_SLOW(reduced_sizes(self, dim, keepdim)), self.options());
  at::assert_no_overlap(maybe_get_output(), self);
}

}  // namespace myops::meta

namespace myops::native {

// `out` has the right shape and is contiguous, whatever the caller passed.
TORCH_IMPL_FUNC(logmeanexp_cpu)(const Tensor& self, int64_t dim, bool, const Tensor& out) {
  const Tensor rows = self.movedim(dim, -1).contiguous();
  const int64_t width = rows.size(-1);
  AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, self.scalar_type(), "logmeanexp", [&] {
    const scalar_t* x = rows.const_data_ptr<scalar_t>();
    scalar_t* y = out.mutable_data_ptr<scalar_t>();
    at::parallel_for(0, out.numel(), 32768 / (width + 1) + 1, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) y[row] = reduce_row(x + row * width, width);
    });
  });
}

}  // namespace myops::native

Tensor myops::native::logmeanexp_meta(const Tensor& self, int64_t dim, bool keepdim) {
  return self.new_empty_symint(reduced_sizes(self, dim, keepdim));
}

std::tuple<Tensor, BatchDim> myops::native::logmeanexp_batched(const Tensor& self, BatchDim self_bdim, int64_t dim,
                                                               bool keepdim) {
  const auto batch = torchgen_lib::batch_first(self, self_bdim);
  return {myops::logmeanexp(batch, c10::maybe_wrap_dim(dim, batch.dim() - 1) + 1, keepdim), 0};
}
